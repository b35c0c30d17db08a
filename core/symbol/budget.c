/* budget.c: leaves out the functions that the profile shows to be too hot for a budget. */
#include <callwake.h>

#include "base/error.h"
#include "base/print.h"
#include "base/system.h"
#include "format/budget.h"
#include "format/printf.h"
#include "format/span.h"
#include "record/tallies.h"
#include "symbol/budget.h"

#define LINE_WIDTH 100
#define NAME_SIZE  64

static struct cw_tally tally_of(const struct cw_site *site)
{
	struct cw_tally sum;

	cw_profile_sum(cw_site_resume(site), &sum, false);
	return sum;
}

static uint64_t calls_within(uint64_t limit, const void *selection)
{
	uint64_t calls = 0;

	cw_for_each_selected(selection, site) {
		uint64_t own = tally_of(site).timed;

		calls += own <= limit ? own : 0;
	}
	return calls;
}

static uint64_t program_ticks(void)
{
	int64_t ticks = 0;

	cw_for_each_site(site)
		ticks += cw_tally_busy_ticks(tally_of(site));
	return ticks > 0 ? (uint64_t)ticks : 0;
}

static bool has_timed_calls(void)
{
	cw_for_each_site(site) {
		if (tally_of(site).timed)
			return true;
	}
	return false;
}

int cw_budget_check(void)
{
	if (!cw_system.header->rings->tallies || !has_timed_calls())
		return cw_fail(
			CW_EINVAL,
			"--budget needs a profile: say `profile *`, and run the program first");
	return 0;
}

void cw_budget_apply(struct cw_selection *selection, unsigned ppm, uint32_t call_cost)
{
	const struct cw_budget budget = { ppm, program_ticks(), call_cost ?: 1, calls_within,
					  selection };
	uint64_t limit = cw_budget_limit(&budget);
	size_t chosen = cw_selection_count(selection);
	char line[LINE_WIDTH + NAME_SIZE];
	size_t length = 0;

	cw_for_each_selected(selection, site) {
		size_t offset;
		const char *name = cw_symbol(cw_site_function(site), &offset);

		if (tally_of(site).timed <= limit)
			continue;
		cw_selection_remove(selection, site);
		if (name)
			length += cw_format(line + length, NAME_SIZE, " !%s", name);
		else
			length += cw_format(line + length, NAME_SIZE, " !#%zu",
					    cw_sites_below(site->offset) + 1);
		if (length >= LINE_WIDTH - NAME_SIZE / 2) {
			cw_print_line("budget:%s", line);
			length = 0;
		}
	}
	if (length)
		cw_print_line("budget:%s", line);
	cw_print_line("budget: left out %zu of %zu functions, for over %" CW_PRIu64 " calls each",
		      chosen - cw_selection_count(selection), chosen, limit);
}
