/* select.h: gives functions to a recorder. Under the command lock. */
#ifndef CW_SYMBOL_SELECT_H
#define CW_SYMBOL_SELECT_H

#include <callwake/hook.h>

#include "format/span.h"
#include "record/recorder.h"

/* For a selection that was made from `patterns`, which are remembered for modules to come. */
int cw_select_chosen(struct cw_recorder_change *change, struct cw_span patterns);

#endif
