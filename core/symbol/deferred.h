/* deferred.h: patterns that wait for modules. Under the command lock. */
#ifndef CW_SYMBOL_DEFERRED_H
#define CW_SYMBOL_DEFERRED_H

#include "format/span.h"
#include "hook/set.h"
#include "patch/text.h"

int cw_deferred_check(const struct cw_hook *hook, struct cw_span patterns);
void cw_deferred_remember(struct cw_hook *hook, struct cw_span patterns);
void cw_deferred_forget(const struct cw_hook *hook);
int cw_deferred_apply(const struct cw_range *range);
const struct cw_hook *cw_deferred_hook(cw_hook_test *test, const void *context);
void cw_deferred_follow_move(uintptr_t distance);

#endif
