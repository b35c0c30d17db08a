/*
 * stops.h: the reasons why nothing is being recorded.
 *
 * Whoever stops recording sets a bit in cw_stops and clears every ring's limit. That sends each
 * CPU's next event to C, where its ring notes the gap. So a hook can stop or start all CPUs without
 * waiting for them.
 */
#ifndef CW_RECORD_STOPS_H
#define CW_RECORD_STOPS_H

#include <callwake/format.h>

/* CW_STOP_ bits. */
extern unsigned cw_stops;

/* These work in any context, and return the bits as they were. */
unsigned cw_stops_add(unsigned stops);
unsigned cw_stops_remove(unsigned stops);

/*
 * Ends the timing of every profiled call that is open, at `time`, or at no known time if that is 0.
 * It works in the same way, and in any context: each thread's next call or return goes to C.
 */
void cw_profile_cut(uint64_t time);

/* What a dump's header says of these stops. */
static inline unsigned cw_flags_for(unsigned stops)
{
	_Static_assert(CW_DUMP_WAS_PAUSED == CW_STOP_PAUSED << 2, "one shift turns stops to flags");
	_Static_assert(CW_DUMP_WAS_FROZEN == CW_STOP_FROZEN << 2, "one shift turns stops to flags");
	return (stops & CW_STOPS_BY_USER) << 2;
}

#endif
