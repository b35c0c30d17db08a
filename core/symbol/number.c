/* number.c: the smallest way to choose sites. `callwake sites` turns names into numbers for it. */
#include "base/error.h"
#include "patch/text.h"
#include "symbol/number.h"

static bool ends_word(char c)
{
	return (unsigned char)c <= ' ';
}

/* Skips the character before the number. Gives 0, which is no site, for one that is too large. */
static size_t take_number(const char **next, size_t limit)
{
	size_t number = 0;
	unsigned digit;

	while ((digit = (unsigned)(*++*next - '0')) < 10) {
		number = number * 10 + digit;
		if (number > limit)
			return 0;
	}
	return number;
}

/* Applies one word, and returns what follows it, or NULL if it names no sites. */
static const char *apply(const char *next, struct cw_selection *selection)
{
	const struct cw_range *image = &cw_ranges[0];
	bool removes = *next == '!';
	bool is_list = next[removes] == '#';

	next += removes;
	if (!is_list && *next++ != '*')
		return NULL;
	do {
		size_t first = 1;
		size_t last = image->site_count;

		if (is_list) {
			first = take_number(&next, last);
			last = *next == '-' ? take_number(&next, last) : first;
		}
		if (!first || last < first)
			return NULL;
		cw_selection_set(selection, &image->sites[first - 1], last - first + 1, !removes);
	} while (is_list && *next == ',');
	return ends_word(*next) ? next : NULL;
}

int cw_choose_by_number(const char *patterns, struct cw_selection *selection)
{
	const char *next = patterns;
	bool has_words = false;

	while (next && *next) {
		has_words |= !ends_word(*next);
		next = ends_word(*next) ? next + 1 : apply(next, selection);
	}
	if (!next || !has_words)
		return cw_fail(CW_ENOMATCH, "without names, a pattern is '*' or a list of sites");
	return 0;
}
