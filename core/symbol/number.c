/* number.c: the smallest way to choose sites. `callwake sites` turns names into numbers for it. */
#include "base/error.h"
#include "patch/text.h"
#include "symbol/number.h"

static bool ends_word(char c)
{
	return (unsigned char)c <= ' ' || c == ',';
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Applies one word, and returns what follows it, or NULL if it names no sites. */
static const char *apply(const char *next, struct cw_selection *selection)
{
	const struct cw_range *image = &cw_ranges[0];
	bool selects = *next != '!';
	size_t first = 0; /* of a range whose end comes next */

	next += !selects;
	if (*next == '*' && image->site_count) {
		cw_selection_set(selection, image->sites, image->site_count, selects);
		return next + 1;
	}
	if (*next != '#')
		return NULL;
	do {
		size_t number = 0;

		for (next++; is_digit(*next) && number <= image->site_count; next++)
			number = number * 10 + (size_t)(*next - '0');
		if (!number || number < first || number > image->site_count)
			return NULL;
		if (!first && *next == '-') {
			first = number;
			continue;
		}
		first = first ?: number;
		cw_selection_set(selection, &image->sites[first - 1], number - first + 1, selects);
		first = 0;
	} while (first || (*next == ',' && is_digit(next[1])));
	return next;
}

int cw_choose_by_number(const char *next, struct cw_selection *selection)
{
	int error = CW_EINVAL;

	while (next && *next) {
		if (ends_word(*next)) {
			next++;
			continue;
		}
		next = apply(next, selection);
		if (!next || !ends_word(*next))
			return cw_fail(CW_ENOMATCH,
				       "without names, patterns are '*' or site numbers");
		error = 0;
	}
	return error ? cw_fail(error, "a pattern is needed, such as '*'") : 0;
}
