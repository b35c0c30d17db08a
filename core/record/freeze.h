/* freeze.h: stops the trace for good. */
#ifndef CW_RECORD_FREEZE_H
#define CW_RECORD_FREEZE_H

#include <callwake/base.h>

/* Any context. The first says whether it froze just now; then call the second. */
bool cw_freeze_after(uint64_t ticks);
void cw_write_back_frozen_trace(void);
bool cw_is_frozen(void); /* this one under the command lock */

#endif
