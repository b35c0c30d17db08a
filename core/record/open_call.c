/* open_call.c: the times of profiled calls that have not returned. */
#include "base/atomic.h"
#include "base/overhead.h"
#include "record/open_call.h"

/* One reading of a thread's clock, and of what is no open call's own. */
struct reading {
	uint64_t time;
	uint64_t accounted;
};

static struct reading at_entry(const struct cw_frame *frame)
{
	return (struct reading){ cw_profiled_entered(frame),
				 cw_call_value(frame, CW_PROFILED_ACCOUNTED) };
}

static const struct cw_frame *call_inside(const struct cw_thread *thread,
					  const struct cw_frame *frame)
{
	for (const struct cw_frame *top = cw_load(&thread->top); ++frame <= top;) {
		if (cw_frame_kind(frame) == CW_FRAME_PROFILE)
			return frame;
	}
	return NULL;
}

/* The thread may be running, and its calls may have begun after `until`. */
static int64_t within(int64_t ticks, int64_t most)
{
	if (ticks < 0)
		return 0;
	return ticks < most ? ticks : most;
}

static void add_times(const struct cw_thread *thread, const struct cw_frame *frame, uint64_t until,
		      unsigned clock_bits, struct cw_tally *open)
{
	const struct cw_frame *inner = call_inside(thread, frame);
	uint64_t overhead = cw_peek(&thread->profile_overhead);
	uint64_t left_at = cw_peek(&thread->left_at);
	struct reading first = at_entry(frame);
	struct reading last = { cw_without(overhead, until), cw_peek(&thread->accounted) };
	int64_t total = within(cw_ticks_apart(first.time, last.time, clock_bits), INT64_MAX);

	/* Its own time stands still while it is in another call, or switched out. */
	if (inner) {
		last = at_entry(inner);
	} else if (left_at) {
		open->absence.switched_out =
			(uint64_t)within(cw_ticks_apart(left_at, until, clock_bits), total);
		last.accounted += open->absence.switched_out;
	}
	open->self = within(cw_ticks_apart(first.time + (last.accounted - first.accounted),
					   last.time, clock_bits),
			    total);
	if (cw_call_value(frame, CW_PROFILED_IS_NESTED))
		return;
	open->total = total;
	open->open = total;
	open->overhead = overhead - cw_call_value(frame, CW_PROFILED_OVERHEAD);
}

bool cw_tally_open_call(const struct cw_system *system, const struct cw_thread *thread,
			const struct cw_frame *frame, uint64_t now, struct cw_tally *open)
{
	uint32_t epoch = cw_peek(&thread->profile_epoch);

	if (cw_frame_kind(frame) != CW_FRAME_PROFILE ||
	    (int32_t)(epoch - cw_load(&system->profile_first_epoch)) < 0)
		return false;
	if (epoch != cw_load(&system->profile_epoch))
		now = cw_load(&system->profile_cut_at);
	*open = (struct cw_tally){ .untimed = 1 };
	if (now && frame - thread->bottom >= (ptrdiff_t)CW_PROFILED_FRAMES)
		add_times(thread, frame, now, cw_clock_bits(system->header), open);
	return true;
}

struct cw_tally cw_tally_finished(const struct cw_tallies *table, const struct cw_tally *tally)
{
	struct cw_tally copy = *tally;

	/* It saves the trampolines a register to add the cost around each call as well. */
	copy.overhead -= copy.timed * (table->costs.call - table->costs.inside);
	if ((int64_t)copy.overhead < 0)
		copy.overhead = 0;
	return copy;
}
