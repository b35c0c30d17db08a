/* top.c: prints the profile. */
#include <callwake.h>

#include "base/atomic.h"
#include "base/error.h"
#include "base/header.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "format/line.h"
#include "format/printf.h"
#include "format/tally.h"
#include "record/clock.h"
#include "record/tallies.h"
#include "site/selection.h"

#define TIME_SIZE 28

/* Returns how many calls were timed. */
static uint64_t select_called(struct cw_selection *called, struct cw_selection *with_open_calls)
{
	uint64_t timed = 0;

	cw_for_each_site(site) {
		struct cw_tally ended;
		struct cw_tally all;

		cw_profile_sum(cw_site_resume(site), &ended, false);
		cw_profile_sum(cw_site_resume(site), &all, true);
		if (all.timed || all.untimed)
			cw_selection_add(called, site);
		if (all.untimed != ended.untimed)
			cw_selection_add(with_open_calls, site);
		timed += all.timed;
	}
	return timed;
}

/* The times of open calls are dear to find, so only a function that has any is asked for them. */
static struct cw_site *find_busiest(const struct cw_selection *selection,
				    const struct cw_selection *with_open_calls)
{
	struct cw_site *busiest = NULL;
	int64_t most = 0;

	cw_for_each_selected(selection, site) {
		struct cw_tally sum;

		cw_profile_sum(cw_site_resume(site), &sum, cw_selection_has(with_open_calls, site));
		if (!busiest || sum.self > most) {
			busiest = site;
			most = sum.self;
		}
	}
	return busiest;
}

static void format_time(char text[TIME_SIZE], int64_t ticks)
{
	uint64_t ns = cw_ticks_to_ns((uint64_t)ticks, cw_system.header->is.clock_hz);

	if (ticks == CW_NOT_KNOWN)
		cw_format(text, TIME_SIZE, "-");
	else
		cw_format(text, TIME_SIZE, "%" CW_PRIu64 ".%03u", ns / 1000, (unsigned)(ns % 1000));
}

static void print_row(const struct cw_site *site, bool is_raw)
{
	const char *name;
	struct cw_tally sum;
	char times[5][TIME_SIZE];
	char number[TIME_SIZE];
	size_t offset;

	cw_profile_sum(cw_site_resume(site), &sum, true);
	cw_tally_present(&sum, is_raw);
	for (size_t i = 0; i < CW_COUNT(times); i++) {
		const int64_t ticks[] = { sum.total, sum.self, (int64_t)sum.absence.interrupted,
					  (int64_t)sum.absence.switched_out, sum.longest };

		format_time(times[i], ticks[i]);
	}
	cw_format(number, sizeof(number), "#%zu", cw_sites_below(site->offset) + 1);
	name = cw_symbol(cw_site_function(site), &offset) ?: number;
	cw_print_line("%9" CW_PRIu64 " %12s %12s %10s %12s %12s  %s", sum.timed + sum.untimed,
		      times[0], times[1], times[2], times[3], times[4], name);
}

static void print_remarks(uint64_t calls, bool is_raw)
{
	uint64_t cost = cw_system.header->rings->tallies->costs.call;
	uint64_t unhooked = 0;
	uint64_t lost = 0;
	char time[TIME_SIZE];

	cw_for_each_ring(cw_system.header, ring) {
		lost += cw_load(&ring->tallies->lost);
		unhooked += cw_peek(&ring->tallies->unhooked);
	}
	if (lost)
		cw_print_line("# %" CW_PRIu64 " calls found no room in the profile", lost);
	if (unhooked)
		cw_print_line("# %" CW_PRIu64
			      " calls found the shadow stack full, and are not timed",
			      unhooked);
	if (cw_load(&cw_system.flags) & CW_DUMP_CLOCK_STEPPED)
		cw_print_line("# the clock stepped back; the calls that were open are not timed");
	format_time(time, (int64_t)(calls * cost >> CW_COST_SHIFT));
	if (CW_CORRECTION)
		cw_print_line("# the tracer's own %s us or more are %s", time,
			      is_raw ? "left in" : "taken out");
	else
		cw_print_line("# the tracer's own time was not measured, and is left in");
}

static int top(unsigned functions, bool is_raw)
{
	struct cw_selection unlisted = CW_EMPTY_SELECTION(CW_SITE_SELECTED);
	struct cw_selection with_open_calls = CW_EMPTY_SELECTION(CW_SITE_SELECTED_SECOND);
	struct cw_site *site;

	if (!cw_system.header->rings->tallies)
		return cw_fail(CW_EINVAL, "there is no profile; start one with `profile PATTERN`");
	cw_clock_check_rate();
	print_remarks(select_called(&unlisted, &with_open_calls), is_raw);
	cw_print_line("%9s %12s %12s %10s %12s %12s  %s", "calls", "total us", "self us", "irq us",
		      "switched us", "max us", "function");
	for (; functions && (site = find_busiest(&unlisted, &with_open_calls)); functions--) {
		print_row(site, is_raw);
		cw_selection_remove(&unlisted, site);
	}
	return 0;
}

int cw_top(unsigned functions)
{
	return cw_lock() ?: cw_unlock(top(functions, false));
}

int cw_top_raw(unsigned functions)
{
	return cw_lock() ?: cw_unlock(top(functions, true));
}
