/* span.h: pieces of strings, their words, and globs. */
#ifndef CW_FORMAT_SPAN_H
#define CW_FORMAT_SPAN_H

#include <callwake/base.h>

struct cw_span {
	const char *start;
	const char *end;
};

/* For "%.*s". */
#define CW_SPAN(text) (int)cw_span_size(text), (text).start

static inline size_t cw_span_size(struct cw_span text)
{
	return (size_t)(text.end - text.start);
}

struct cw_span cw_span_of(const char *string); /* NULL gives an empty one */
bool cw_span_is(struct cw_span text, const char *string);
bool cw_spans_equal(struct cw_span a, struct cw_span b);
const char *cw_span_find(struct cw_span text, char c);	   /* text.end if it is not there */
bool cw_word_is(struct cw_span word, const char *keyword); /* in either case */

/* Words end at blanks and quotes, and an option's also at '='. */
bool cw_next_word(struct cw_span *rest, struct cw_span *word);
/* Items end at commas, other than those in brackets. */
bool cw_next_item(struct cw_span *list, struct cw_span *item);

bool cw_glob_matches_span(struct cw_span glob, struct cw_span text);
bool cw_glob_matches(struct cw_span glob, const char *name);

/* Take from the front of `text`, if it is there. */
bool cw_take_prefix(struct cw_span *text, const char *prefix);
bool cw_take_quote(struct cw_span *text);
bool cw_take_digits(struct cw_span *text, uint64_t *number);
bool cw_take_range(struct cw_span *text, uint64_t *first, uint64_t *last); /* N or N-M */

#endif
