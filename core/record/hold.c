/* hold.c: has every CPU close its rings for a command, and open them again. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/header.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "record/clock.h"
#include "record/handover.h"
#include "record/hold.h"
#include "record/recording.h"
#include "record/ring.h"

/* An NMI's ring opens itself, and is closed here only while no trigger can resume. */
void cw_buffers_follow(struct cw_cpu *cpu)
{
	/* [stops-followed] Pairs with cw_stops_remove(). */
	unsigned stops = cw_load_acquire(&cw_stops);

	cw_for_each_lane(cpu, ring) {
		if (stops & CW_STOP_HELD && (!CW_SMP || ring->is_open))
			cw_ring_close(cpu, ring);
	}
	if (!stops && !cw_is_streaming())
		cw_ring_open(cpu, cpu->lanes);
	cw_ring_set_limit(cpu, cpu->lanes);
}

static void follow_and_answer(struct cw_cpu *cpu)
{
	cw_buffers_follow(cpu);
	if (CW_SMP)
		cw_store(&cpu->answered_at, cw_clock());
}

/* Each CPU reads its clock between two readings here, which shows any that differs. */
static int have_all_follow(void)
{
	uint64_t asked_at = CW_SMP ? cw_clock() : 0;
	int error;

	cw_for_each_cpu(cpu) {
		if (CW_SMP)
			cw_store(&cpu->answered_at, asked_at);
	}
	error = cw_cpus_run(follow_and_answer);
	if (CW_SMP && !error)
		cw_clocks_compare(asked_at, cw_clock());
	return error;
}

/* An idle ring was closed by the command that left it so, unless that one failed. */
static bool are_all_closed(unsigned stops)
{
	bool may_be_open = !(stops & CW_STOP_IDLE);

	cw_for_each_ring(cw_system.header, ring)
		may_be_open |= cw_load(&ring->is_open);
	return !may_be_open;
}

int cw_buffers_hold(void)
{
	unsigned stops = cw_stops_add(CW_STOP_HELD);

	cw_assert_locked();
	cw_clock_check_rate();
	/* This saves a round of IPIs. */
	if (CW_SMP && are_all_closed(stops))
		return 0;
	/* [rings-held] */
	return have_all_follow();
}

int cw_buffers_release(void)
{
	/* A profile alone leaves the rings empty. */
	bool idle = !(cw_recording.sources & ~CW_SOURCE_PROFILE);

	cw_assert_locked();
	if (idle)
		cw_stops_add(CW_STOP_IDLE);
	cw_stops_remove(CW_STOP_HELD | (idle ? 0 : CW_STOP_IDLE));
	if (CW_SMP && cw_load(&cw_stops))
		return 0;
	return have_all_follow();
}

int cw_reading_begin(void)
{
	int error = cw_lock();

	/* The trace of a hung CPU is the one most wanted, so read on. */
	if (!error && cw_buffers_hold() && CW_SMP)
		cw_print_line("# warning: %s; its trace may lack its last event", cw_last_error());
	return error;
}

int cw_reading_end(int error)
{
	return cw_unlock(cw_buffers_release() ?: error);
}
