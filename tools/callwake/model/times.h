/* times.h: lengths of time, once the tracer's cost has been taken out. */
#ifndef MODEL_TIMES_H
#define MODEL_TIMES_H

#include "capture/dump.h"

/*
 * Ticks << CW_COST_SHIFT, since a call costs a fraction of a tick. One call's can be negative: it
 * may cost a fifth of a tick, and seem to last none four times in five. Only sums are rounded.
 */
typedef __int128 fine_ticks;

static inline fine_ticks fine(uint64_t ticks)
{
	return (fine_ticks)ticks << CW_COST_SHIFT;
}

static inline uint64_t fine_ns(const struct dump *dump, fine_ticks ticks)
{
	fine_ticks ns = MIN(ticks, fine(UINT64_MAX)) * 1000000000 / dump->clock_hz >> CW_COST_SHIFT;

	return ns < 0 ? 0 : (uint64_t)MIN(ns, UINT64_MAX);
}

/* What a call's time went to. */
struct times {
	fine_ticks self;
	fine_ticks interrupted; /* these two while it was the innermost call */
	fine_ticks switched_out;
	fine_ticks callees;
	fine_ticks
		recursive; /* the part of the total that is in inner calls of the same function */
};

static inline fine_ticks times_total(const struct times *times)
{
	return times->self + times->interrupted + times->switched_out + times->callees;
}

#endif
