/* choose.h: chooses sites by pattern. Under the command lock. */
#ifndef CW_SYMBOL_CHOOSE_H
#define CW_SYMBOL_CHOOSE_H

#include "format/span.h"
#include "patch/text.h"

/* The first two set `chosen` in sites. */
int cw_choose(struct cw_span patterns);
int cw_choose_in(struct cw_span patterns, const struct cw_range *only);
int cw_find_function(struct cw_span pattern, uintptr_t *function);
bool cw_patterns_name_modules(struct cw_span patterns);

#endif
