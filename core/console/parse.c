/* parse.c: the numbers, sizes, times and choices in commands. */
#include "base/error.h"
#include "base/system.h"
#include "console/parse.h"
#include "format/budget.h"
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

/* A number with a fraction, and a unit that may be a word of its own. */
struct quantity {
	struct cw_span text; /* all of it */
	uint64_t whole;
	struct cw_span fraction;
	uint64_t scale; /* of its unit; 0 if it is no such quantity */
};

struct unit {
	char name[6];
	uint32_t scale;
};

static uint64_t scale_of(struct cw_span word, const struct unit *units)
{
	while (units->scale && !cw_word_is(word, units->name))
		units++;
	return units->scale;
}

static struct quantity take_quantity(struct cw_span *rest, const struct unit *units)
{
	struct quantity quantity = { .scale = 0 };
	struct cw_span after;
	struct cw_span unit;
	uint64_t digits;

	cw_next_word(rest, &quantity.text);
	unit = quantity.text;
	if (!cw_take_digits(&unit, &quantity.whole))
		return quantity;
	if (cw_take_prefix(&unit, ".")) {
		quantity.fraction.start = unit.start;
		if (!cw_take_digits(&unit, &digits))
			return quantity;
		quantity.fraction.end = unit.start;
	}
	quantity.scale = scale_of(unit, units);

	after = *rest;
	if (!cw_span_size(unit) && cw_next_word(&after, &unit) && scale_of(unit, units)) {
		quantity.scale = scale_of(unit, units);
		quantity.text.end = unit.end;
		*rest = after;
	}
	return quantity;
}

/* The caller has seen that this does not overflow. */
static uint64_t value_of(struct quantity quantity)
{
	uint64_t part = 0;

	for (const char *digit = quantity.fraction.end; digit != quantity.fraction.start;)
		part = (part + (uint64_t)(*--digit - '0') * quantity.scale) / 10;
	return quantity.whole * quantity.scale + part;
}

int cw_take_size(struct cw_span *rest, size_t *bytes)
{
	static const struct unit units[] = {
		{ "", 1 },	    { "b", 1 },	       { "k", 1 << 10 },   { "kb", 1 << 10 },
		{ "kib", 1 << 10 }, { "m", 1 << 20 },  { "mb", 1 << 20 },  { "mib", 1 << 20 },
		{ "g", 1 << 30 },   { "gb", 1 << 30 }, { "gib", 1 << 30 }, { "", 0 },
	};
	struct quantity size = take_quantity(rest, units);

	if (!size.scale || size.whole >= SIZE_MAX / size.scale)
		return cw_reject(size.text, "'%.*s' is not a size, such as 512K or 4M",
				 CW_SPAN(size.text));
	*bytes = (size_t)value_of(size);
	return 0;
}

int cw_take_time(struct cw_span *rest, uint64_t *ns)
{
	/* Unicode has a micro sign, and a Greek mu that looks the same. */
	static const struct unit units[] = {
		{ "ns", 1 },	   { "us", 1000 },	{ "\u00b5s", 1000 }, { "\u03bcs", 1000 },
		{ "ms", 1000000 }, { "s", 1000000000 }, { "", 0 },
	};
	struct quantity time = take_quantity(rest, units);

	if (!time.scale)
		return cw_reject(time.text, "'%.*s' is not a time, such as 200us, 1.5ms or 2s",
				 CW_SPAN(time.text));
	if (time.whole >= MAX_TIME_NS / time.scale)
		return cw_reject(time.text, "'%.*s' is over a year", CW_SPAN(time.text));
	*ns = value_of(time);
	return 0;
}

int cw_take_percentage(struct cw_span *rest, unsigned *ppm)
{
	static const struct unit units[] = { { "", 10000 }, { "%", 10000 }, { "", 0 } };
	struct quantity part = take_quantity(rest, units);

	if (!part.scale || part.whole > 100 || !value_of(part) || value_of(part) > CW_WHOLE_BUDGET)
		return cw_reject(part.text, "'%.*s' is not a percentage up to 100, such as 5%%",
				 CW_SPAN(part.text));
	*ppm = (unsigned)value_of(part);
	return 0;
}

/* `text` starts just after the opening quote. */
static struct cw_span take_quoted(struct cw_span *text)
{
	struct cw_span quoted = { text->start, text->start };

	while (cw_span_size(*text) && !cw_take_quote(text))
		quoted.end = ++text->start;
	return quoted;
}

struct cw_span cw_take_list(struct cw_span *rest)
{
	struct cw_span after;
	struct cw_span list;
	struct cw_span word;

	while (cw_take_prefix(rest, " "))
		continue;
	if (cw_take_quote(rest))
		return take_quoted(rest);
	cw_next_word(rest, &list);
	after = *rest;
	while (cw_span_size(list) && list.end[-1] == ',' && cw_next_word(&after, &word) &&
	       *word.start != '-') {
		list.end = word.end;
		*rest = after;
	}
	return list;
}

/* Returns the index of `word` among the choices, or an error that lists them. */
int cw_parse_choice(struct cw_span word, const char *const *choices)
{
	char list[80];
	size_t length = 0;

	for (int i = 0; choices[i]; i++) {
		if (cw_word_is(word, choices[i]))
			return i;
		length += cw_format(list + length, sizeof(list) - length, " %s", choices[i]);
	}
	return cw_reject(word, "'%.*s' is not one of:%s", CW_SPAN(word), list);
}

static bool take_hexadecimal(struct cw_span word, uint64_t *number)
{
	struct cw_span digits = cw_span_of("0123456789abcdef");

	if (word.end - word.start < 3 || word.end - word.start > 18 || word.start[0] != '0' ||
	    (word.start[1] != 'x' && word.start[1] != 'X'))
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
