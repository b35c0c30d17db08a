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
#include "model/calls.h"

/* An interrupt is opened like a call, so that its time is not charged to what it interrupted. */
#define INTERRUPT UINT32_MAX /* in place of a site */

/* What the host knows of an open call, beyond what pairing keeps. */
struct account {
	size_t function;
	size_t caller;
	uint64_t caller_address;
	uint64_t number;
	struct times times;
	uint64_t epoch;	   /* its thread's, at its entry */
	bool has_own_cost; /* its entry came with what it cost */
	bool is_cut;
	/* Bloom filters, which spare most returns the search for a recursion. */
	uint64_t outer_sites; /* of the calls around this one */
	uint64_t sites;	      /* of those, and its own */
};

struct open_calls {
	struct cw_pairing pairing;
	struct account *accounts; /* by index in the pool; 0 takes the time outside any call */
	struct limits limits;
	fine_ticks overhead;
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
	uint64_t epoch;	 /* how often its calls have been forgotten, or its clock was in doubt */
	bool is_away;	 /* it was switched out then */
	unsigned steps;	 /* that its ring's clock had taken */
	fine_ticks overhead;
	fine_ticks ran; /* since its last event */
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
	call->times = (struct times){ 0 };
	call->epoch = thread->epoch;
	call->is_cut = false;
	return call;
}

static inline bool is_on_chosen_cpu(const struct open_calls *open, const struct thread *thread)
{
	return !open->limits.cpus || open->limits.cpus[thread->ring->cpu_index];
}

/* How much of that stretch lies within the limits. */
static inline uint64_t ticks_within(const struct open_calls *open, const struct thread *thread,
				    uint64_t start, uint64_t end)
{
	start = MAX(start, open->limits.from);
	end = MIN(end, open->limits.to);
	return end > start && is_on_chosen_cpu(open, thread) ? end - start : 0;
}

/*
 * Moves the thread on to `time`, and returns how much of the way counts. Clocks are read without a
 * barrier, so time may step back by a tick or two.
 */
static inline fine_ticks advance(struct open_calls *open, struct thread *thread, uint64_t time)
{
	uint64_t start = thread->last_seen;
	uint64_t counted = ticks_within(open, thread, start, time);

	thread->last_seen = MAX(start, time);
	innermost(open, thread)->is_cut |= counted != thread->last_seen - start;
	return fine(counted);
}

/* Charges the time since the thread was last seen to its innermost call. */
static inline void run_until(struct open_calls *open, struct thread *thread, uint64_t time)
{
	fine_ticks ticks = advance(open, thread, time);

	innermost(open, thread)->times.self += ticks;
	thread->ran += thread->is_running ? ticks : 0;
	thread->is_running = true;
}

static inline void stay_away_until(struct open_calls *open, struct thread *thread, uint64_t time)
{
	innermost(open, thread)->times.switched_out += advance(open, thread, time);
}

/* Takes what the tracer cost out of the innermost call. */
static inline void discount(struct open_calls *open, struct thread *thread, fine_ticks cost)
{
	open->overhead += cost;
	if (open->limits.is_raw)
		return;
	innermost(open, thread)->times.self -= cost;
	thread->overhead += cost;
	thread->ran -= cost;
}

/* For a cost that arose where the thread is now. */
static inline void discount_here(struct open_calls *open, struct thread *thread, uint64_t cost)
{
	if (thread->last_seen >= open->limits.from && thread->last_seen <= open->limits.to &&
	    is_on_chosen_cpu(open, thread))
		discount(open, thread, cost);
}

/* The part of `ticks` that is due to the time since `start`, if they were spread evenly over it. */
static inline fine_ticks share_since(const struct open_calls *open, const struct thread *thread,
				     uint64_t start, fine_ticks ticks)
{
	uint64_t whole = thread->last_seen - start;
	uint64_t counted = ticks_within(open, thread, start, thread->last_seen);

	if (counted == whole)
		return ticks;
	return (fine_ticks)((double)ticks * (double)counted / (double)whole);
}

/* Returns the nearest open call of the same function, or 0. */
static inline uint32_t find_outer_call(const struct open_calls *open, const struct thread *thread,
				       uint32_t site)
{
	const struct cw_open_call *pool = open->pairing.pool;
	uint32_t index = thread->calls.top;

	while (index && pool[index].site != site)
		index = pool[index].outer;
	return index;
}

/* Adds a call or an interrupt that has just been popped to those around it. */
static inline bool add_to_outer(struct open_calls *open, struct thread *thread, uint32_t index)
{
	const struct account *call = &open->accounts[index];
	struct account *outer = innermost(open, thread);
	uint32_t site = open->pairing.pool[index].site;
	fine_ticks total = times_total(&call->times);
	uint32_t same;

	outer->is_cut |= call->is_cut;
	if (site == INTERRUPT) {
		outer->times.interrupted += total;
		thread->interrupts--;
		return false;
	}
	outer->times.callees += total;
	same = call->outer_sites & site_bit(site) ? find_outer_call(open, thread, site) : 0;
	open->accounts[same].times.recursive += same ? total : 0;
	return same;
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
	struct times *outer = &open->accounts[entry->outer].times;
	uint64_t elapsed = MIN(cw_extra(extras, CW_VALUE_ELAPSED), entry->entered);
	uint64_t start = entry->entered - elapsed;
	fine_ticks own = fine(elapsed);
	fine_ticks interrupted;
	fine_ticks switched_out;

	if (!open->limits.is_raw)
		own -= MIN(own, cw_extra(extras, CW_VALUE_OVERHEAD));
	/* Rounding can leave a short interrupt less than no time. */
	interrupted =
		MIN(own, fine((uint64_t)MAX((int64_t)cw_extra(extras, CW_VALUE_INTERRUPTED), 0)));
	switched_out = MIN(own - interrupted, fine(cw_extra(extras, CW_VALUE_SWITCHED_OUT)));

	call->times.self = share_since(open, thread, start, own - interrupted - switched_out);
	call->times.interrupted = share_since(open, thread, start, interrupted);
	call->times.switched_out = share_since(open, thread, start, switched_out);
	call->is_cut = ticks_within(open, thread, start, thread->last_seen) != elapsed;
	outer->self -= call->times.self;
	outer->interrupted -= call->times.interrupted;
	outer->switched_out -= call->times.switched_out;
	entry->entered = start;
	return start;
}

static inline void begin_interrupt(struct open_calls *open, struct thread *thread)
{
	push(open, thread, INTERRUPT);
	thread->interrupts++;
}

/* Does nothing if the interrupt began before the trace did. */
static inline void end_interrupt(struct open_calls *open, struct thread *thread)
{
	if (is_in_interrupt_itself(open, thread))
		add_to_outer(open, thread, cw_pair_pop(&open->pairing, &thread->calls));
}

/*
 * Its calls are forgotten only when it is next seen. If that never happens, they count as calls
 * that the trace ends in.
 */
static inline void lose_track(struct thread *thread)
{
	thread->is_running = false;
	thread->is_away = false;
	thread->calls.next_run = 0;
}

#endif
