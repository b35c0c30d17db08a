/*
 * open_call.h: what a profile's reader must add to its tables.
 * This names no variable of the library, so the host tool runs it too, on a copy of RAM.
 */
#ifndef CW_RECORD_OPEN_CALL_H
#define CW_RECORD_OPEN_CALL_H

#include "base/system.h"
#include "hook/return.h"

/* What a profiled call keeps. Its times are on its thread's clock, without `profile_overhead`. */
enum cw_profiled_value {
	CW_PROFILED_ENTERED,
	CW_PROFILED_ACCOUNTED,
	CW_PROFILED_FILTER,
	CW_PROFILED_IS_NESTED,
	CW_PROFILED_OVERHEAD,
	CW_PROFILED_VALUES,
};

#define CW_PROFILED_FRAMES CW_VALUE_FRAMES(CW_PROFILED_VALUES)

static inline uint64_t cw_profiled_entered(const struct cw_frame *frame)
{
	return cw_call_value(frame, CW_PROFILED_ENTERED) -
	       (cw_call_value(frame, CW_PROFILED_IS_NESTED) << CW_NESTED_BIT);
}

/*
 * If `frame` is a call that the profile has yet to count, gives it as an untimed one, with its
 * times up to `now`, or up to the cut that its thread has yet to notice. 0 stands for no known
 * time.
 */
bool cw_tally_open_call(const struct cw_system *system, const struct cw_thread *thread,
			const struct cw_frame *frame, uint64_t now, struct cw_tally *open);

/* A copy of a table's entry, whose `overhead` is just what was taken out of its `total`. */
struct cw_tally cw_tally_finished(const struct cw_tallies *table, const struct cw_tally *tally);

#endif
