/* thread.h: one thread's open calls, and where their time goes. For calls.c, once an event. */
#ifndef THREAD_H
#define THREAD_H

#include "base/alloc.h"
#include "base/message.h"
#include "capture/dump.h"

#define INTERRUPT    UINT32_MAX /* in place of a site */
#define UNKNOWN_RUNS UINT32_MAX

struct open_call {
	uint32_t site;
	uint64_t outer_sites; /* a filter over those below it */
	size_t function;
	size_t caller;
	uint64_t caller_address;
	uint64_t number;
	uint64_t entered;
	uint64_t self;
	uint64_t recursive;
	struct cw_absence absence;
};

struct thread {
	uint32_t id;
	size_t stack;
	const struct ring *ring; /* where it was last seen */
	struct open_call *calls;
	size_t count;
	size_t allocated;
	unsigned depth; /* without interrupts */
	uint32_t runs;
	bool is_running; /* and has been since `seen` */
	uint64_t seen;
	uint64_t gaps; /* how many had passed by then */
	uint64_t era;  /* how often its calls have been forgotten */
};

static inline struct open_call *top_of(const struct thread *thread)
{
	return thread->count ? &thread->calls[thread->count - 1] : NULL;
}

static inline uint64_t bit_of(uint32_t site)
{
	return UINT64_C(1) << (site * 0x9e3779b1u >> 26);
}

static inline struct open_call *push(struct thread *thread, uint32_t site)
{
	const struct open_call *top = top_of(thread);
	uint64_t outer_sites = top ? top->outer_sites | bit_of(top->site) : 0;
	struct open_call *call;

	if (thread->count == MAX_DEPTH)
		die("the dump claims calls more than %u deep, which is the limit", MAX_DEPTH);
	if (!thread->calls || thread->count == thread->allocated)
		(void)APPEND(thread->calls, thread->allocated);
	call = &thread->calls[thread->count++];
	/* Field by field, which is quicker than clearing it whole. The caller names a function. */
	call->site = site;
	call->outer_sites = outer_sites;
	call->entered = thread->seen;
	call->self = 0;
	call->recursive = 0;
	call->absence = (struct cw_absence){ 0 };
	thread->depth += site != INTERRUPT;
	return call;
}

static inline struct open_call *pop(struct thread *thread)
{
	struct open_call *top = &thread->calls[--thread->count];

	thread->depth -= top->site != INTERRUPT;
	return top;
}

/* Counters are read without a barrier, so time may step back by a tick or two. */
static inline uint64_t run_until(struct thread *thread, uint64_t time)
{
	uint64_t ticks = time > thread->seen ? time - thread->seen : 0;
	bool was_running = thread->is_running;

	thread->seen += ticks;
	thread->is_running = true;
	if (thread->count)
		top_of(thread)->self += ticks;
	return was_running ? ticks : 0;
}

static inline void tell_outer_call(struct thread *thread, const struct open_call *call,
				   uint64_t reported)
{
	for (size_t i = thread->count; reported && call->outer_sites & bit_of(call->site) && i;
	     i--) {
		if (thread->calls[i - 1].site == call->site) {
			thread->calls[i - 1].recursive += reported;
			return;
		}
	}
}

static inline uint64_t take_away(uint64_t *from, uint64_t ticks)
{
	ticks = ticks < *from ? ticks : *from;
	*from -= ticks;
	return ticks;
}

/* For an entry that was held back: the time since then has gone to the call around it. */
static inline void backdate(struct thread *thread, const struct cw_extras *extras)
{
	struct open_call *call = top_of(thread);

	call->self = take_away(&call->entered, cw_extra(extras, CW_VALUE_ELAPSED));
	call->absence.interrupted = take_away(&call->self, cw_extra(extras, CW_VALUE_INTERRUPTED));
	call->absence.switched_out =
		take_away(&call->self, cw_extra(extras, CW_VALUE_SWITCHED_OUT));
	if (thread->count > 1) {
		take_away(&call[-1].self, call->self);
		take_away(&call[-1].absence.interrupted, call->absence.interrupted);
		take_away(&call[-1].absence.switched_out, call->absence.switched_out);
	}
}

static inline void end_interrupt(struct thread *thread)
{
	const struct open_call *interrupt = top_of(thread);

	if (!interrupt || interrupt->site != INTERRUPT)
		return;
	pop(thread);
	if (thread->count)
		top_of(thread)->absence.interrupted += thread->seen - interrupt->entered;
}

/* Its calls end when it is next seen, so that those which the trace ends in are told apart. */
static inline void lose_track(struct thread *thread)
{
	thread->is_running = false;
	thread->runs = UNKNOWN_RUNS;
}

#endif
