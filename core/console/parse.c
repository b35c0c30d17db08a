/* parse.c: the numbers, sizes, times and choices in commands. */
#include "base/error.h"
#include "base/system.h"
#include "console/parse.h"
#include "format/printf.h"
#include "format/span.h"

#define MAX_TIME_NS (UINT64_C(1000000000) * 3600 * 24 * 366)

int cw_expect_end(struct cw_span rest)
{
	struct cw_span word;

	if (cw_next_word(&rest, &word))
		return cw_reject(word, "unexpected '%.*s'", CW_SPAN(word));
	return 0;
}

int cw_unknown_option(struct cw_span word)
{
	return cw_reject(word, "unknown option '%.*s'", CW_SPAN(word));
}

int cw_parse_number(struct cw_span word, uint64_t limit, uint64_t *number)
{
	struct cw_span rest = word;

	if (cw_take_digits(&rest, number) && rest.start == rest.end && *number && *number <= limit)
		return 0;
	return cw_reject(word, "'%.*s' is not a number from 1 to %" CW_PRIu64, CW_SPAN(word),
			 limit);
}

int cw_parse_size(struct cw_span word, size_t *bytes)
{
	static const char *const units[][2] = {
		{ "", "" }, { "K", "k" }, { "M", "m" }, { "G", "g" }
	};
	struct cw_span unit = word;
	uint64_t number;
	bool has_number = cw_take_digits(&unit, &number);

	for (size_t i = 0; has_number && i < CW_COUNT(units); i++) {
		if (!cw_span_is(unit, units[i][0]) && !cw_span_is(unit, units[i][1]))
			continue;
		if (number > SIZE_MAX >> (10 * i))
			break;
		*bytes = (size_t)number << 10 * i;
		return 0;
	}
	return cw_reject(word, "'%.*s' is not a size, such as 512K or 4M", CW_SPAN(word));
}

int cw_parse_time(struct cw_span word, uint64_t *ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct cw_span unit = word;
	struct cw_span fraction = { word.start, word.start };
	uint64_t scale = 1;
	uint64_t digits;
	bool is_number = cw_take_digits(&unit, ns);

	if (cw_take_prefix(&unit, ".")) {
		fraction.start = unit.start;
		is_number &= cw_take_digits(&unit, &digits);
		fraction.end = unit.start;
	}
	for (size_t i = 0; is_number && i < CW_COUNT(units); i++, scale *= 1000) {
		if (!cw_span_is(unit, units[i]))
			continue;
		if (*ns >= MAX_TIME_NS / scale)
			return cw_reject(word, "'%.*s' is over a year", CW_SPAN(word));
		for (*ns *= scale; fraction.start < fraction.end; fraction.start++) {
			scale /= 10;
			*ns += (uint64_t)(*fraction.start - '0') * scale;
		}
		return 0;
	}
	return cw_reject(word, "'%.*s' is not a time, such as 200us, 1.5ms or 2s", CW_SPAN(word));
}

/* Returns the index of `word` among the choices, or an error that lists them. */
int cw_parse_choice(struct cw_span word, const char *const *choices)
{
	char list[80];
	size_t length = 0;

	for (int i = 0; choices[i]; i++) {
		if (cw_span_is(word, choices[i]))
			return i;
		length += cw_format(list + length, sizeof(list) - length, " %s", choices[i]);
	}
	return cw_reject(word, "'%.*s' is not one of:%s", CW_SPAN(word), list);
}

static bool take_hexadecimal(struct cw_span word, uint64_t *number)
{
	struct cw_span digits = cw_span_of("0123456789abcdef");

	if (word.end - word.start < 3 || word.end - word.start > 18 || word.start[0] != '0' ||
	    word.start[1] != 'x')
		return false;
	*number = 0;
	for (word.start += 2; word.start < word.end; word.start++) {
		char c = *word.start >= 'A' && *word.start <= 'F' ? (char)(*word.start - 'A' + 'a')
								  : *word.start;
		const char *digit = cw_span_find(digits, c);

		if (digit == digits.end)
			return false;
		*number = *number << 4 | (uint64_t)(digit - digits.start);
	}
	return true;
}

int cw_parse_integer(struct cw_span word, int64_t *integer)
{
	bool negative = word.start < word.end && *word.start == '-';
	struct cw_span digits = { word.start + negative, word.end };
	uint64_t magnitude;

	if (!take_hexadecimal(digits, &magnitude) &&
	    (!cw_take_digits(&digits, &magnitude) || digits.start < digits.end))
		return cw_reject(word, "'%.*s' is not an integer, such as -5 or 0x10",
				 CW_SPAN(word));
	if (negative && magnitude > UINT64_C(1) << 63)
		return cw_reject(word, "'%.*s' does not fit in 64 bits", CW_SPAN(word));
	*integer = (int64_t)(negative ? 0 - magnitude : magnitude);
	return 0;
}
