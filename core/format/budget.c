/* budget.c: leaves out the most called functions, which keeps as many as can be. */
#include <callwake/layout.h>

#include "format/budget.h"

/* A tenth is left for interrupts, switches, the ring's wraps, and a run that is not quite alike. */
static uint64_t affordable_calls(const struct cw_budget *budget)
{
	uint64_t ticks = budget->program_ticks / CW_WHOLE_BUDGET * budget->ppm +
			 budget->program_ticks % CW_WHOLE_BUDGET * budget->ppm / CW_WHOLE_BUDGET;

	ticks -= ticks / 10;
	if (ticks > UINT64_MAX >> (CW_COST_SHIFT + 1))
		ticks = UINT64_MAX >> (CW_COST_SHIFT + 1);
	return (ticks << CW_COST_SHIFT) / budget->call_cost;
}

uint64_t cw_budget_limit(const struct cw_budget *budget)
{
	uint64_t affordable = affordable_calls(budget);
	uint64_t low = 0;
	uint64_t high = affordable;

	while (low < high) {
		uint64_t middle = high - (high - low) / 2;

		if (budget->calls_within(middle, budget->context) <= affordable)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}
