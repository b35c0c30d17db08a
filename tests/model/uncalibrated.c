/* uncalibrated.c: stands in for calibrate.c and rig.c where there are no trampolines to time. */
#include "record/calibrate.h"
#include "record/rig.h"

struct cw_slow_costs cw_slow_costs;
bool cw_rig_is_running;

bool cw_is_sample(uintptr_t resume)
{
	(void)resume;
	return false;
}

void cw_enter_sample(struct cw_regs *regs)
{
	(void)regs;
}

struct cw_hidden_costs cw_calibrate(unsigned recorder, const struct cw_filter *filter)
{
	(void)recorder;
	(void)filter;
	return (struct cw_hidden_costs){ 0, 0 };
}

const struct cw_profile_costs *cw_calibrate_profile(void)
{
	static const struct cw_profile_costs none;

	return &none;
}

void cw_calibration_forget(void)
{
}
