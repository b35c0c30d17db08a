/* top.c: `profile` and `top`. */
#include <callwake.h>

#include "base/atomic.h"
#include "base/error.h"
#include "base/header.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "console/command.h"
#include "format/line.h"
#include "format/printf.h"
#include "format/span.h"
#include "format/isa.h"
#include "record/profile.h"
#include "site/selection.h"
#include "symbol/select.h"

#define TIME_SIZE 28

int cw_run_profile(struct cw_span patterns)
{
	return cw_lock() ?: cw_unlock(cw_select_profile(patterns));
}

static uintptr_t resume_address(const struct cw_site *site)
{
	return cw_site_call(site) + cw_isa.insn_size;
}

static void select_called(struct cw_selection *selection)
{
	cw_for_each_site(site) {
		struct cw_tally sum;

		cw_profile_sum(resume_address(site), &sum, true);
		if (sum.timed || sum.untimed)
			cw_selection_add(selection, site);
	}
}

static struct cw_site *find_busiest(const struct cw_selection *selection)
{
	struct cw_site *busiest = NULL;
	uint64_t most = 0;

	cw_for_each_selected(selection, site) {
		struct cw_tally sum;

		cw_profile_sum(resume_address(site), &sum, false);
		if (!busiest || sum.self > most) {
			busiest = site;
			most = sum.self;
		}
	}
	return busiest;
}

static void print_row(const struct cw_site *site)
{
	const char *name;
	struct cw_tally sum;
	char times[5][TIME_SIZE];
	char number[TIME_SIZE];
	size_t offset;

	cw_profile_sum(resume_address(site), &sum, true);
	for (size_t i = 0; i < CW_COUNT(times); i++) {
		const uint64_t ticks[] = { sum.total > sum.self ? sum.total : sum.self, sum.self,
					   sum.absence.interrupted, sum.absence.switched_out,
					   sum.longest };
		uint64_t ns = cw_ticks_to_ns(ticks[i], cw_system.port->clock_hz);

		cw_format(times[i], TIME_SIZE, "%" CW_PRIu64 ".%03u", ns / 1000,
			  (unsigned)(ns % 1000));
	}
	cw_format(number, sizeof(number), "#%zu", cw_sites_below(site->offset) + 1);
	name = cw_symbol(cw_site_function(site), &offset) ?: number;
	cw_print_line("%9" CW_PRIu64 " %12s %12s %10s %12s %12s  %s", sum.timed + sum.untimed,
		      times[0], times[1], times[2], times[3], times[4], name);
}

static int top(unsigned functions)
{
	struct cw_selection unlisted = CW_EMPTY_SELECTION(CW_SITE_SELECTED);
	struct cw_site *site;
	uint64_t lost = 0;

	if (!cw_system.header->rings->tallies)
		return cw_fail(CW_EINVAL, "there is no profile; start one with `profile PATTERN`");
	cw_for_each_ring(cw_system.header, ring)
		lost += cw_load(&ring->tallies->lost);
	if (lost)
		cw_print_line("# %" CW_PRIu64 " calls found no room in the profile", lost);

	cw_print_line("%9s %12s %12s %10s %12s %12s  %s", "calls", "total us", "self us", "irq us",
		      "switched us", "max us", "function");
	select_called(&unlisted);
	for (; functions && (site = find_busiest(&unlisted)); functions--) {
		print_row(site);
		cw_selection_remove(&unlisted, site);
	}
	return 0;
}

int cw_top(unsigned functions)
{
	return cw_lock() ?: cw_unlock(top(functions));
}
