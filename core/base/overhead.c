/* overhead.c: times the tracer's slow paths. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/overhead.h"
#include "base/system.h"

/* Interrupts, other threads and the calls inside a slow path are all counted by themselves. */
static uint64_t counted_elsewhere(const struct cw_thread *thread)
{
	return ((thread->absence.interrupted + thread->absence.switched_out) << CW_COST_SHIFT) +
	       thread->overhead;
}

static void charge(struct cw_slow_path *path, uint64_t cost)
{
	struct cw_thread *thread = path->thread;

	path->cost += cost;
	path->not_ours += cost;
	thread->reported += cost;
	thread->overhead += cost;
	thread->profile_overhead += cost;
}

static void restart(struct cw_slow_path *path, uint64_t now)
{
	path->since = now;
	path->not_ours = counted_elsewhere(path->thread);
	path->thread->context.slow_path = path;
}

uint64_t cw_overhead_catch_up(struct cw_thread *thread)
{
	struct cw_slow_path *path = thread->context.slow_path;
	uint64_t now = cw_clock();
	uint64_t cost;

	cw_assert_masked();
	if (!CW_CORRECTION || !path)
		return now;
	cost = (uint64_t)cw_ticks_between(path->since, now) << CW_COST_SHIFT;
	cost -= counted_elsewhere(thread) - path->not_ours;
	if ((int64_t)cost > 0)
		charge(path, cost);
	restart(path, now);
	return now;
}

void cw_slow_path_begin(struct cw_slow_path *path, struct cw_thread *thread)
{
	path->thread = thread;
	path->outer = thread->context.slow_path;
	path->cost = 0;
	path->unmeasured = 0;
	path->unmeasured_in_profile = 0;
	restart(path, cw_clock());
	/* Or in a steady loop, each call could meet the clock's ticks at the same place. */
	for (uint32_t pause = (uint32_t)(thread->overhead >> CW_COST_SHIFT) * 0x9e3779b1 >> 30;
	     pause; pause--)
		__asm__ volatile("nop");
}

void cw_slow_path_surround(struct cw_slow_path *path, int32_t unmeasured)
{
	int32_t before = unmeasured / 2 & -CW_FRAME_KINDS;

	charge(path, (uint64_t)before);
	path->unmeasured += unmeasured - before;
}

void cw_slow_path_end(struct cw_slow_path *path)
{
	uint64_t least = -path->cost;

	if (path->unmeasured < (int64_t)least)
		path->unmeasured = (int64_t)least;
	cw_overhead_catch_up(path->thread);
	charge(path, (uint64_t)path->unmeasured);
	path->thread->profile_overhead += (uint64_t)path->unmeasured_in_profile;
	path->thread->context.slow_path = path->outer;
}

struct cw_slow_path *cw_slow_path_suspend(struct cw_thread *thread)
{
	struct cw_slow_path *path = thread->context.slow_path;
	uintptr_t irq;

	if (!path)
		return NULL;
	irq = cw_irq_save();
	cw_overhead_catch_up(thread);
	thread->context.slow_path = NULL;
	cw_irq_restore(irq);
	return path;
}

void cw_slow_path_resume(struct cw_slow_path *path)
{
	uintptr_t irq = cw_irq_save();

	restart(path, cw_clock());
	cw_irq_restore(irq);
}
