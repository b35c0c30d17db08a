/* choose.h: chooses sites by pattern. Under the command lock. */
#ifndef CW_SYMBOL_CHOOSE_H
#define CW_SYMBOL_CHOOSE_H

#include "format/span.h"
#include "site/selection.h"

/* The first two add to `selection`, and take from it, as the patterns say. */
int cw_choose(struct cw_span patterns, struct cw_selection *selection);
int cw_choose_in(struct cw_span patterns, struct cw_selection *selection,
		 const struct cw_range *only);
int cw_find_function(struct cw_span pattern, uintptr_t *function);
bool cw_patterns_name_modules(struct cw_span patterns);

#endif
