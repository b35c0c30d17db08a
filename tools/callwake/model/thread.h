/*
 * thread.h: charges a thread's time to its open calls.
 * Only calls.c uses this. It is inline because it runs for every event.
 */
#ifndef THREAD_H
#define THREAD_H

#include <glib.h>

#include "base/message.h"
#include "capture/dump.h"
#include "format/pair.h"

/* An interrupt is opened like a call, so that its time is not charged to what it interrupted. */
#define INTERRUPT UINT32_MAX /* in place of a site */

/* What the host knows of an open call, beyond what pairing keeps. */
struct account {
	size_t function;
	size_t caller;
	uint64_t caller_address;
	uint64_t number;
	uint64_t self;
	uint64_t recursive;
	struct cw_absence absence;
	/* Bloom filters, which spare most returns the search for a recursion. */
	uint64_t outer_sites; /* of the calls around this one */
	uint64_t sites;	      /* of those, and its own */
};

struct open_calls {
	struct cw_pairing pairing;
	struct account *accounts; /* by index in the pool; 0 takes the time outside any call */
};

struct thread {
	struct cw_call_stack calls; /* first, for end_as_unfinished() */
	unsigned interrupts;	    /* how many of those are interrupts */
	uint32_t id;
	size_t stack;
	const struct ring *ring; /* where it was last seen */
	uint64_t last_seen;
	bool is_running; /* and has been since then */
	uint64_t gaps;	 /* the replay's count of them when it was switched in */
	uint64_t epoch;	 /* how often its calls have been forgotten */
};

static inline unsigned depth_of(const struct thread *thread)
{
	return thread->calls.depth - thread->interrupts;
}

static inline struct account *innermost(const struct open_calls *open, const struct thread *thread)
{
	return &open->accounts[thread->calls.top];
}

/* In an interrupt, and not in any call that it made. */
static inline bool is_in_interrupt_itself(const struct open_calls *open,
					  const struct thread *thread)
{
	return thread->calls.top && open->pairing.pool[thread->calls.top].site == INTERRUPT;
}

static inline uint64_t site_bit(uint32_t site)
{
	return UINT64_C(1) << (site * 0x9e3779b1u >> 26);
}

static inline void enlarge_pool(struct open_calls *open)
{
	uint32_t size = 2 * open->pairing.pool_size + 64;

	open->pairing.pool_size = size;
	open->pairing.pool = g_renew(struct cw_open_call, open->pairing.pool, size);
	open->accounts = g_renew(struct account, open->accounts, size);
	open->accounts[0] = (struct account){ 0 };
}

/* The caller fills in the function, its caller and the call's number. */
static inline struct account *push(struct open_calls *open, struct thread *thread, uint32_t site)
{
	uint64_t outer_sites = innermost(open, thread)->sites;
	struct account *call;

	if (!cw_pair_has_room(&open->pairing))
		enlarge_pool(open);
	if (!cw_pair_enter(&open->pairing, &thread->calls, site, thread->last_seen))
		die("the dump claims calls more than %u deep, which is the limit", MAX_DEPTH);
	call = innermost(open, thread);
	call->outer_sites = outer_sites;
	call->sites = outer_sites | site_bit(site);
	call->self = 0;
	call->recursive = 0;
	call->absence = (struct cw_absence){ 0 };
	return call;
}

/*
 * Charges the time since the thread was last seen to its innermost call, and returns how long it
 * is known to have run. Clocks are read without a barrier, so time may step back by a tick or two.
 */
static inline uint64_t run_until(struct open_calls *open, struct thread *thread, uint64_t time)
{
	uint64_t ticks = time > thread->last_seen ? time - thread->last_seen : 0;
	bool was_running = thread->is_running;

	thread->last_seen += ticks;
	thread->is_running = true;
	innermost(open, thread)->self += ticks;
	return was_running ? ticks : 0;
}

/* Tells the nearest open call of the same function how much of its time is counted already. */
static inline void add_recursion(struct open_calls *open, const struct thread *thread,
				 uint32_t site, uint64_t ticks)
{
	const struct cw_open_call *pool = open->pairing.pool;
	uint32_t index = thread->calls.top;

	while (index && pool[index].site != site)
		index = pool[index].outer;
	open->accounts[index].recursive += ticks;
}

/* Subtracts no more than is there, and returns how much that was. */
static inline uint64_t take_away(uint64_t *from, uint64_t ticks)
{
	ticks = MIN(ticks, *from);
	*from -= ticks;
	return ticks;
}

/*
 * --min records an entry late, once the call has proved long enough. By then its time has been
 * charged to the call around it, so this moves that time over. Returns when the call really began.
 */
static inline uint64_t backdate(struct open_calls *open, const struct thread *thread,
				const struct cw_extras *extras)
{
	struct cw_open_call *entry = &open->pairing.pool[thread->calls.top];
	struct account *call = innermost(open, thread);
	struct account *outer = &open->accounts[entry->outer];

	call->self = take_away(&entry->entered, cw_extra(extras, CW_VALUE_ELAPSED));
	call->absence.interrupted = take_away(&call->self, cw_extra(extras, CW_VALUE_INTERRUPTED));
	call->absence.switched_out =
		take_away(&call->self, cw_extra(extras, CW_VALUE_SWITCHED_OUT));
	take_away(&outer->self, call->self);
	take_away(&outer->absence.interrupted, call->absence.interrupted);
	take_away(&outer->absence.switched_out, call->absence.switched_out);
	return entry->entered;
}

static inline void begin_interrupt(struct open_calls *open, struct thread *thread)
{
	push(open, thread, INTERRUPT);
	thread->interrupts++;
}

/* Does nothing if the interrupt began before the trace did. */
static inline void end_interrupt(struct open_calls *open, struct thread *thread)
{
	uint64_t entered;

	if (!is_in_interrupt_itself(open, thread))
		return;
	entered = open->pairing.pool[cw_pair_pop(&open->pairing, &thread->calls)].entered;
	thread->interrupts--;
	innermost(open, thread)->absence.interrupted += thread->last_seen - entered;
}

/*
 * Its calls are forgotten only when it is next seen. If that never happens, they count as calls
 * that the trace ends in.
 */
static inline void lose_track(struct thread *thread)
{
	thread->is_running = false;
	thread->calls.next_run = 0;
}

#endif
