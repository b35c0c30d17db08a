/* counter.h: makes a clock of a microcontroller's counter, which wraps within seconds. */
#ifndef CW_RECORD_COUNTER_H
#define CW_RECORD_COUNTER_H

#include "base/system.h"

/* What cw_clock() was when a recent record got its time. */
static inline uint64_t cw_clock_at(uint64_t time)
{
	uint64_t now;

	if (!CW_MICROCONTROLLER)
		return time;
	now = cw_clock();
	return now + (uint64_t)cw_ticks_apart(now, time, cw_system.header->clock_bits);
}

/* The value of a CW_NOTE_WRAPS, as of the last cw_clock(). */
uint32_t cw_counter_wraps(void);

#endif
