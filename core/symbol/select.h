/* select.h: gives functions to a recorder. Under the command lock. */
#ifndef CW_SYMBOL_SELECT_H
#define CW_SYMBOL_SELECT_H

#include <callwake/hook.h>

#include "format/span.h"
#include "record/recorder.h"

/* Gives a recorder's hook the sites that match, and remembers the patterns for modules to come. */
int cw_select_matching(struct cw_hook *hook, struct cw_span patterns);

/* The same for a change whose selection the caller has made from `patterns`. */
int cw_select_chosen(struct cw_recorder_change *change, struct cw_span patterns);

int cw_select_profile(struct cw_span patterns);

#endif
