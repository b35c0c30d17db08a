/* clock.h: notices a clock that changes rate, or differs between CPUs. Under the command lock. */
#ifndef CW_RECORD_CLOCK_H
#define CW_RECORD_CLOCK_H

#include <callwake/base.h>

/* For a firmware that has changed port.clock_hz without calling cw_clock_changed(). */
void cw_clock_check_rate(void);

/* Sets each CPU's `skew`, if any has an `answered_at` that is not between these two times. */
void cw_clocks_compare(uint64_t asked_at, uint64_t done_at);

#endif
