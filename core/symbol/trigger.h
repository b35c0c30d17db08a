/* trigger.h: triggers by pattern. Under the command lock. */
#ifndef CW_SYMBOL_TRIGGER_H
#define CW_SYMBOL_TRIGGER_H

#include "format/span.h"
#include "record/trigger.h"

int cw_trigger_set(struct cw_span patterns,
		   const struct cw_trigger *trigger);		       /* returns its number */
const char *cw_trigger_patterns(const struct cw_trigger_state *state); /* as they were given */

#endif
