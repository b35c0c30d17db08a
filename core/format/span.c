/* span.c: words and globs. */
#include "format/span.h"

struct cw_span cw_span_of(const char *string)
{
	struct cw_span text = { string ?: "", string ?: "" };

	while (*text.end)
		text.end++;
	return text;
}

bool cw_spans_equal(struct cw_span a, struct cw_span b)
{
	while (a.start < a.end && b.start < b.end && *a.start == *b.start) {
		a.start++;
		b.start++;
	}
	return a.start == a.end && b.start == b.end;
}

bool cw_span_is(struct cw_span text, const char *string)
{
	return cw_spans_equal(text, cw_span_of(string));
}

const char *cw_span_find(struct cw_span text, char c)
{
	while (text.start < text.end && *text.start != c)
		text.start++;
	return text.start;
}

bool cw_word_is(struct cw_span word, const char *keyword)
{
	for (; word.start < word.end && *keyword; word.start++, keyword++) {
		bool is_upper = *word.start >= 'A' && *word.start <= 'Z';

		if (*word.start + is_upper * ('a' - 'A') != *keyword)
			return false;
	}
	return word.start == word.end && !*keyword;
}

bool cw_take_quote(struct cw_span *text)
{
	static const char quotes[][4] = { "'", "\"", "\u2018", "\u2019", "\u201c", "\u201d" };

	for (size_t i = 0; i < sizeof(quotes) / sizeof(quotes[0]); i++) {
		if (cw_take_prefix(text, quotes[i]))
			return true;
	}
	return false;
}

/* No name holds a quote, so one that was typed out of a shell's habit only parts words. */
static bool take_blank(struct cw_span *text)
{
	unsigned char c = (unsigned char)*text->start;

	if (c == ' ' || c == '\t' || c == '\r' || c == '\n') {
		text->start++;
		return true;
	}
	if (c > '\'' && c < 0x80)
		return false;
	return cw_take_quote(text) || cw_take_prefix(text, "\u00a0");
}

bool cw_next_word(struct cw_span *rest, struct cw_span *word)
{
	bool is_option;

	while (rest->start < rest->end && take_blank(rest))
		continue;
	*word = (struct cw_span){ rest->start, rest->start };
	is_option = cw_span_size(*rest) > 2 && word->start[0] == '-' && word->start[1] == '-';
	for (; word->end < rest->end; word->end++) {
		struct cw_span ahead = { word->end, rest->end };

		if (take_blank(&ahead) || (is_option && *word->end == '='))
			break;
	}
	rest->start = word->end;
	if (is_option)
		cw_take_prefix(rest, "=");
	return word->start < word->end;
}

bool cw_next_item(struct cw_span *list, struct cw_span *item)
{
	unsigned depth = 0;

	while (cw_take_prefix(list, ",") || cw_take_prefix(list, " ") || cw_take_quote(list))
		continue;
	*item = (struct cw_span){ list->start, list->start };
	for (; item->end < list->end && (depth || *item->end != ','); item->end++) {
		char c = *item->end;

		depth += c == '[' || c == '(' || c == '<';
		depth -= depth && (c == ']' || c == ')' || c == '>');
	}
	list->start = item->end;
	while (item->end > item->start &&
	       (item->end[-1] == ' ' || item->end[-1] == '\'' || item->end[-1] == '"'))
		item->end--;
	return item->start < item->end;
}

bool cw_take_prefix(struct cw_span *text, const char *prefix)
{
	const char *next = text->start;

	for (; *prefix; prefix++, next++) {
		if (next == text->end || *next != *prefix)
			return false;
	}
	text->start = next;
	return true;
}

bool cw_take_digits(struct cw_span *text, uint64_t *number)
{
	const char *first = text->start;

	for (*number = 0; text->start < text->end; text->start++) {
		unsigned digit = (unsigned)(*text->start - '0');

		if (digit > 9)
			break;
		if (*number > (UINT64_MAX - digit) / 10)
			return false;
		*number = *number * 10 + digit;
	}
	return text->start > first;
}

bool cw_take_range(struct cw_span *text, uint64_t *first, uint64_t *last)
{
	if (!cw_take_digits(text, first))
		return false;
	*last = *first;
	return !cw_take_prefix(text, "-") || (cw_take_digits(text, last) && *last >= *first);
}

/* `glob` starts after the '['. Returns what follows the ']', or NULL if `c` is not in the set. */
static const char *match_set(struct cw_span glob, char c)
{
	bool negated = glob.start < glob.end && (*glob.start == '!' || *glob.start == '^');
	bool found = false;

	for (const char *at = glob.start + negated; at < glob.end; at++) {
		if (*at == ']')
			return found != negated ? at + 1 : NULL;
		if (glob.end - at > 2 && at[1] == '-' && at[2] != ']') {
			found |= c >= at[0] && c <= at[2];
			at += 2;
		} else {
			found |= c == *at;
		}
	}
	return NULL;
}

/* Returns what follows the glob's first element, or NULL if that does not match `c`. */
static const char *match_one(struct cw_span glob, char c)
{
	if (glob.start == glob.end)
		return NULL;
	/* An empty set could match nothing, so it stands for itself, as in operator[]. */
	if (*glob.start == '[' && cw_span_size(glob) > 1 && glob.start[1] != ']')
		return match_set((struct cw_span){ glob.start + 1, glob.end }, c);
	return *glob.start == '?' || *glob.start == c ? glob.start + 1 : NULL;
}

/* On a mismatch only the last star needs to take more, so no glob takes exponential time. */
bool cw_glob_matches_span(struct cw_span glob, struct cw_span text)
{
	const char *name = text.start;
	const char *after_star = NULL;
	const char *starred = NULL;

	for (;;) {
		const char *next;

		if (glob.start < glob.end && *glob.start == '*') {
			after_star = ++glob.start;
			starred = name;
			if (glob.start == glob.end)
				return true;
			continue;
		}
		if (name == text.end)
			return glob.start == glob.end;

		next = match_one(glob, *name++);
		if (next) {
			glob.start = next;
		} else if (after_star) {
			glob.start = after_star;
			name = ++starred;
		} else {
			return false;
		}
	}
}

bool cw_glob_matches(struct cw_span glob, const char *name)
{
	return cw_glob_matches_span(glob, cw_span_of(name));
}
