/* calibrate.h: measures what the trampolines cost. Under the command lock. */
#ifndef CW_RECORD_CALIBRATE_H
#define CW_RECORD_CALIBRATE_H

#include "base/header.h"
#include "record/filter.h"

/* What a slow path costs beyond what it measures itself. These are read in any context. */
extern struct cw_slow_costs {
	int32_t entry;
	int32_t returned;
	int32_t stack;	/* of the way there from the trampoline of `function --stack` */
	int32_t nested; /* of a profiled call's return, beyond that of an outermost one */

	/* Of a fast return after an entry in C, beyond what its own recorder counts for it. */
	struct cw_return_cost {
		int32_t unknown_to_trace;
		int32_t more_to_profile;
	} frames[CW_FRAME_KINDS];
} cw_slow_costs;

/*
 * These put the costs in the header. Those of a plain recorder are measured only once, until they
 * are forgotten. `filter` is NULL for one of those.
 */
struct cw_hidden_costs cw_calibrate(unsigned recorder, const struct cw_filter *filter);
const struct cw_profile_costs *cw_calibrate_profile(void);
void cw_calibration_forget(void);

#endif
