/* clock.c: tells a dump's reader what it must know of the clock, beyond its present rate. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/system.h"
#include "base/wait.h"
#include "record/buffer.h"
#include "record/calibrate.h"
#include "record/clock.h"
#include "record/filter.h"
#include "record/reader.h"
#include "record/tallies.h"
#include "record/trigger.h"

/* Ends the stretch in which the clock ran at `hz`. */
static void remember_rate(uint64_t hz)
{
	static struct cw_rates rates;

	if (!cw_system.rates)
		rates.count = 0;
	/* The oldest two become one, whose rate is not known. */
	if (rates.count == CW_RATES) {
		rates.count--;
		for (size_t i = 0; i < rates.count; i++)
			rates.earlier[i] = rates.earlier[i + 1];
		rates.earlier[0].hz = 0;
	}
	rates.earlier[rates.count++] =
		(struct cw_rate){ hz, cw_clock(), cw_ring_newest_end(cw_system.header->rings) };
	cw_store(&cw_system.rates, &rates);
}

/* Whatever is kept in ticks. */
static int follow_rate(void)
{
	cw_header_take_rate(cw_system.header, cw_system.port);
	if (!CW_CONSOLE)
		return 0;
	cw_triggers_follow_rate();
	return cw_filters_publish() ?: cw_profile_forget_times();
}

void cw_clock_check_rate(void)
{
	cw_assert_locked();
	if (cw_system.port->clock_hz == cw_system.header->is.clock_hz)
		return;
	if (CW_CONSOLE)
		remember_rate(0);
	else
		cw_set_bits(&cw_system.flags, CW_DUMP_RATE_UNKNOWN);
	/* A CPU that does not answer will fail the command that has come here, too. */
	(void)follow_rate();
}

static int change_rate(void)
{
	uint64_t hz = cw_system.header->is.clock_hz;

	if (!cw_system.port->clock_hz)
		return cw_fail(CW_EINVAL, "port.clock_hz is 0");
	if (CW_CONSOLE)
		cw_calibration_forget();
	if (cw_system.port->clock_hz == hz)
		return 0;
	remember_rate(hz);
	return follow_rate();
}

int cw_clock_changed(void)
{
	return cw_lock() ?: cw_unlock(change_rate());
}

static int64_t skew_of(const struct cw_cpu *cpu, uint64_t asked_at, uint64_t done_at)
{
	int64_t slack = (int64_t)cw_ns_to_ticks(CW_CLOCK_SLACK_NS);
	int64_t round = cw_ticks_between(asked_at, done_at);
	int64_t answer = cw_ticks_between(asked_at, cw_load(&cpu->answered_at));

	/* A round that ends before it began says only that the clock stepped back. */
	return round >= 0 && (answer < -slack || answer > round + slack) ? answer - round / 2 : 0;
}

void cw_clocks_compare(uint64_t asked_at, uint64_t done_at)
{
	bool any_differs = false;

	cw_for_each_cpu(cpu)
		any_differs |= skew_of(cpu, asked_at, done_at) != 0;
	/* A slow round can hide what a quick one has shown. */
	if (!any_differs)
		return;
	cw_for_each_cpu(cpu)
		cw_store(&cpu->skew, skew_of(cpu, asked_at, done_at));
}
