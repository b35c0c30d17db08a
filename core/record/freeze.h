/* freeze.h: stops the trace for good. */
#ifndef CW_RECORD_FREEZE_H
#define CW_RECORD_FREEZE_H

#include <callwake/base.h>

/* Any context. The first says whether it froze just now; then call the second. */
bool cw_freeze_after(uint64_t ticks);
void cw_write_back_frozen_trace(void);

/* For an event that has seen CW_STOP_SOON. Says whether the time has come. */
bool cw_freeze_if_due(void);

/* Under the command lock. */
bool cw_is_frozen(void);

#endif
