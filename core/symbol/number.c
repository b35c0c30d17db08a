/* number.c: the smallest way to choose sites. `callwake sites` turns names into numbers for it. */
#include "base/error.h"
#include "base/image.h"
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
static const char *apply(const char *next, size_t site, int *verdict)
{
	const size_t count = cw_site_counts.usable;
	bool selects = *next != '!';
	size_t first = 0; /* of a range whose end comes next */

	next += !selects;
	if (*next == '*' && count) {
		*verdict = selects;
		return next + 1;
	}
	if (*next != '#')
		return NULL;
	do {
		size_t number = 0;

		for (next++; is_digit(*next) && number <= count; next++)
			number = number * 10 + (size_t)(*next - '0');
		if (!number || number < first || number > count)
			return NULL;
		if (!first && *next == '-') {
			first = number;
			continue;
		}
		if (site >= (first ?: number) && site <= number)
			*verdict = selects;
		first = 0;
	} while (first || (*next == ',' && is_digit(next[1])));
	return next;
}

int cw_numbers_choose(const char *next, size_t site)
{
	bool has_words = false;
	int verdict = 0;

	while (next && *next) {
		if (ends_word(*next)) {
			next++;
			continue;
		}
		next = apply(next, site, &verdict);
		if (!next || !ends_word(*next))
			return cw_fail(CW_ENOMATCH,
				       "without names, patterns are '*' or site numbers");
		has_words = true;
	}
	return has_words ? verdict : cw_fail(CW_EINVAL, "a pattern is needed, such as '*'");
}
