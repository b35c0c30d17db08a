/*
 * overhead.h: counts the tracer's own time, so that it can be taken out of the program's.
 *
 * A fast path has a cost that was measured beforehand. The host works that out for the calls in
 * the trace. The others add it to their thread: hidden calls to `overhead`, and profiled ones to
 * `profile_overhead`. A slow path has no such cost, and so times itself, and adds to both.
 */
#ifndef CW_BASE_OVERHEAD_H
#define CW_BASE_OVERHEAD_H

#include <callwake/layout.h>

/*
 * Every cost is a multiple of CW_FRAME_KINDS, and the sums start at CW_FRAME_WORDS. So a trampoline
 * marks a frame of words just by keeping one of them in its `sp`.
 */
static inline void cw_overhead_init(struct cw_thread *thread)
{
	thread->reported = CW_FRAME_WORDS;
	thread->overhead = CW_FRAME_WORDS;
	thread->profile_overhead = CW_FRAME_WORDS;
}

/* A time on a clock that stands still while the tracer runs. */
static inline uint64_t cw_without(uint64_t overhead, uint64_t time)
{
	return time - (overhead >> CW_COST_SHIFT);
}

struct cw_slow_path {
	struct cw_thread *thread;
	struct cw_slow_path *outer;
	uint64_t since;
	uint64_t not_ours;  /* the thread's absences and overhead, by then */
	uint64_t cost;	    /* so far. It counts as reported, so the caller must see to that */
	int64_t unmeasured; /* what is to be added at its end */
	int64_t unmeasured_in_profile; /* beyond that */
};

/* All with interrupts masked. */
void cw_slow_path_begin(struct cw_slow_path *path, struct cw_thread *thread);
void cw_slow_path_surround(struct cw_slow_path *path, int32_t unmeasured); /* half at each end */
void cw_slow_path_end(struct cw_slow_path *path);

static inline void cw_slow_path_adjust(struct cw_thread *thread, int64_t unmeasured)
{
	if (thread->context.slow_path)
		thread->context.slow_path->unmeasured += unmeasured;
}

/* Brings the thread's overhead up to date if it is in a slow path. Returns the time. */
uint64_t cw_overhead_catch_up(struct cw_thread *thread);

/* In any context. What runs between these is the firmware's own code. */
struct cw_slow_path *cw_slow_path_suspend(struct cw_thread *thread);
void cw_slow_path_resume(struct cw_slow_path *path);

#endif
