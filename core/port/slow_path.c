/*
 * slow_path.c: where the trampolines come when they cannot finish alone.
 * What that takes depends on who watches the function, so it is timed while a recorder wants times.
 */
#include "base/atomic.h"
#include "base/overhead.h"
#include "base/system.h"
#include "hook/dispatch.h"
#include "hook/return.h"
#include "port/reap.h"
#include "port/unwind.h"
#include "record/calibrate.h"
#include "record/handover.h"
#include "record/lock_free.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "record/rig.h"
#include "record/ring.h"

/* The first returns what cw_hook_dispatch() does, and the second where to go. */
const void *cw_enter_slow(struct cw_regs *regs);
uintptr_t cw_return_slow(uintptr_t sp, uintptr_t *result, uintptr_t fp, struct cw_thread *thread);

struct timing {
	struct cw_slow_path path;
	const cw_ring_slot *next_slot;
	bool is_sample;
};

/* Without a branch, so that a sample comes the same way as any call. */
static bool is_timed(void)
{
	unsigned timers = cw_peek(&cw_recording.sources) & (CW_RECORDER_GRAPH | CW_SOURCE_PROFILE);

	return timers | cw_peek(&cw_rig_is_running);
}

static void begin(struct timing *timing, uintptr_t resume, const int32_t *unmeasured)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();

	cw_slow_path_begin(&timing->path, cpu->thread);
	timing->next_slot = cw_load(&cpu->ring->next);
	timing->is_sample = cw_is_sample(resume);
	if (!timing->is_sample)
		cw_slow_path_surround(&timing->path, cw_load(unmeasured));
	cw_irq_restore(irq);
}

/*
 * Puts the cost in `word`. If `is_owed` has all bits set, the thread's next record reports it. What
 * follows the last reading of the clock must cost the same either way, so this has no branch.
 */
__attribute__((noinline)) static void finish(struct cw_slow_path *path, uint64_t *word,
					     uint64_t is_owed)
{
	cw_slow_path_end(path);
	*word = path->cost;
	path->thread->reported -= path->cost & is_owed;
}

static void end(struct timing *timing)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();
	struct cw_slow_path *path = &timing->path;
	uint64_t *word = &path->cost;
	bool has_record = cw_load(&cpu->ring->next) != timing->next_slot &&
			  cw_peek(&cw_recording.sources) & CW_RECORDER_GRAPH;

	/*
	 * The word is written first and filled in last, since writing it is part of the cost. But a
	 * stream may be reading it by then.
	 */
	if (has_record) {
		cw_overhead_catch_up(cpu->thread);
		if (cw_ring_add_value(cpu, CW_VALUE_MEASURED, path->cost) && !cw_is_streaming())
			word = (uint64_t *)&cpu->ring->next[-1].time;
	} else if (cw_peek(&cw_graph_hook.sites) && !timing->is_sample) {
		/* The plain trampolines would not add what is owed. */
		cw_store(&cpu->ring->limit, NULL);
	}
	finish(path, word, has_record ? 0 : UINT64_MAX);
	cw_irq_restore(irq);
}

/* Whichever recorders hook the return, each of them learns what all of that will cost. */
static const void *dispatch(struct cw_slow_path *path, struct cw_regs *regs)
{
	const struct cw_frame *old_top;
	const void *direct;

	if (CW_REAPING)
		cw_reap_dead_calls(path->thread, regs);
	old_top = path->thread->top;
	direct = cw_hook_dispatch(regs);
	for (const struct cw_frame *frame = path->thread->top; frame > old_top; frame--) {
		const struct cw_return_cost *cost = &cw_slow_costs.frames[cw_frame_kind(frame)];

		path->unmeasured += cw_load(&cost->unknown_to_trace);
		path->unmeasured_in_profile += cw_load(&cost->more_to_profile);
	}
	return direct;
}

const void *cw_enter_slow(struct cw_regs *regs)
{
	const void *direct = NULL;
	struct timing timing;

	if (!cw_can_mask()) {
		cw_ring_miss(cw_this_cpu()->ring);
		return NULL;
	}
	if (!CW_CORRECTION || !is_timed()) {
		if (CW_REAPING)
			cw_reap_dead_calls(cw_this_thread(), regs);
		return cw_hook_dispatch(regs);
	}
	begin(&timing, regs->pc, &cw_slow_costs.entry);
	if (timing.is_sample)
		cw_enter_sample(regs);
	else
		direct = dispatch(&timing.path, regs);
	end(&timing);
	return direct;
}

uintptr_t cw_return_slow(uintptr_t sp, uintptr_t *result, uintptr_t fp, struct cw_thread *thread)
{
	const struct cw_exit exit = { result, fp };
	struct timing timing;
	uintptr_t caller;

	if (!CW_CORRECTION || !is_timed())
		return cw_end_call(thread, sp, exit);
	begin(&timing, thread->top->site, &cw_slow_costs.returned);
	caller = cw_end_call(thread, sp, exit);
	end(&timing);
	return caller;
}
