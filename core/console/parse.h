/* parse.h: the arguments of commands. Each error quotes the word. */
#ifndef CW_CONSOLE_PARSE_H
#define CW_CONSOLE_PARSE_H

#include "format/span.h"

int cw_expect_end(struct cw_span rest);
int cw_unknown_option(struct cw_span word);
int cw_parse_number(struct cw_span word, uint64_t limit, uint64_t *number); /* from 1 */
int cw_parse_integer(struct cw_span word, int64_t *integer);
int cw_parse_choice(struct cw_span word, const char *const *choices); /* returns the index */

/* These may take several words, as in `200 us`, or `a, b`. */
int cw_take_size(struct cw_span *rest, size_t *bytes);
int cw_take_time(struct cw_span *rest, uint64_t *ns);
int cw_take_percentage(struct cw_span *rest, unsigned *ppm);
struct cw_span cw_take_list(struct cw_span *rest);

#endif
