/* budget.h: which functions `graph` can afford. The library and the host tool both ask this. */
#ifndef CW_FORMAT_BUDGET_H
#define CW_FORMAT_BUDGET_H

#include <callwake/base.h>

#define CW_WHOLE_BUDGET 1000000u /* 100%, in the parts per million that a budget is given in */

/* From a profile: the calls of all functions that were each called at most `limit` times. */
typedef uint64_t cw_calls_within(uint64_t limit, const void *context);

struct cw_budget {
	unsigned ppm;
	uint64_t program_ticks;
	uint32_t call_cost; /* in ticks << CW_COST_SHIFT; not 0 */
	cw_calls_within *calls_within;
	const void *context;
};

/* Returns the most calls that a function may have had, if it is to be traced. */
uint64_t cw_budget_limit(const struct cw_budget *budget);

#endif
