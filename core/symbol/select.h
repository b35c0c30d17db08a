/* select.h: gives functions to a recorder. Under the command lock. */
#ifndef CW_SYMBOL_SELECT_H
#define CW_SYMBOL_SELECT_H

#include <callwake/hook.h>

#include "format/span.h"

/* `commit` may be NULL, and runs as in cw_recorder_select(). */
int cw_select_chosen(struct cw_hook *hook, struct cw_span patterns, void (*commit)(void));

int cw_select_profile(struct cw_span patterns);

#endif
