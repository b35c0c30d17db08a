/*
 * lock_free.c: lets `function` and `graph` do without masking, on a CPU with exclusive accesses.
 *
 * An exclusive store fails if any exception has come since its load. So whatever is read between
 * the two is read at one instant, and the recorders need no more than that to reserve a slot and to
 * start a lap. That works in an unprivileged thread, which cannot mask, and in an NMI, which cannot
 * be masked.
 *
 * All else that writes a ring does mask. Meanwhile the recorders are shown a ring that is full, so
 * an NMI comes to C, finds that the mask is not its own, and counts its events as lost.
 */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/system.h"
#include "record/handover.h"
#include "record/lock_free.h"
#include "record/recording.h"
#include "record/stops.h"

#if CW_LOCK_FREE

/* In the result of cw_irq_save(), beside the port's own state. */
#define TOOK_RING (1u << 31)

/* As far as the recorders read one: `next` is at `limit`. */
static const uint32_t full_ring[CW_RING_LIMIT / sizeof(uint32_t) + 1];

/* The cw_isa_context() that has taken the ring, or 0. */
static volatile uint32_t owner;

bool cw_can_mask(void)
{
	uint32_t context = cw_isa_context();

	return context && (!owner || owner == context || cw_system.crashed);
}

void cw_ring_miss(struct cw_ring *ring)
{
	while (!cw_load(&cw_stops) &&
	       !store_exclusive(&ring->missed, load_exclusive(&ring->missed) + 1))
		continue;
}

/*
 * A lap begins in three steps, since `next` and `turns` cannot change in one. Whoever finds it half
 * begun takes the next step, so nobody waits for a writer that was interrupted.
 *
 *   1. `next` goes from the end to 1 + turns % 2 bytes past it.
 *   2. `turns` goes up.
 *   3. `next` goes to the start.
 */
static uint32_t turning(const struct cw_ring *ring, uint32_t turns)
{
	return (uintptr_t)ring->end + 1 + turns % 2;
}

static void finish_turn(struct cw_ring *ring)
{
	for (uint32_t next; (next = load_exclusive(&ring->next)) > (uintptr_t)ring->end;) {
		uint32_t turns;

		if (next != turning(ring, cw_peek(&ring->turns))) {
			store_exclusive(&ring->next, (uintptr_t)ring->start);
			continue;
		}
		turns = load_exclusive(&ring->turns);
		if ((uintptr_t)cw_peek(&ring->next) == turning(ring, turns))
			store_exclusive(&ring->turns, turns + 1);
	}
}

enum cw_turn cw_ring_turn(struct cw_cpu *cpu)
{
	struct cw_ring *ring = cpu->ring;
	uint32_t next = load_exclusive(&ring->next);

	/* A count of missed events that has grown large must be added to the wider one. */
	if (owner || cw_peek(&ring->limit) != ring->end || cw_is_streaming() ||
	    (int32_t)ring->missed < 0)
		return CW_TURN_NEEDS_MASK;
	if (next == (uintptr_t)ring->end) {
		if (cw_recording.keep == CW_KEEP_OLDEST)
			return CW_TURN_IS_FULL;
		store_exclusive(&ring->next, turning(ring, cw_peek(&ring->turns)));
	}
	finish_turn(ring);
	return CW_TURN_HAS_ROOM;
}

/* Brings the counts up to date, so that code which masks need know nothing of this file. */
static void settle(struct cw_ring *ring)
{
	uint32_t laps;
	uint32_t missed;

	finish_turn(ring);
	laps = ring->turns - (uint32_t)ring->laps;
	do
		missed = load_exclusive(&ring->missed);
	while (!store_exclusive(&ring->missed, 0));
	if (!(laps | missed))
		return;
	ring->changes += 2;
	ring->laps += laps;
	ring->dropped += missed;
	if (CW_STREAM)
		ring->events_dropped += missed;
}

uintptr_t cw_irq_save(void)
{
	struct cw_cpu *cpu = cw_this_cpu();
	uintptr_t state = cw_isa_mask();

	if (owner || !cw_isa_context() || !cpu->ring)
		return state;
	/* An NMI that finds no owner takes the ring and gives it back, so the owner comes first. */
	owner = cw_isa_context();
	/* [ring-taken] Pairs with a recorder in an NMI, which loads it. */
	cw_store_release(&cpu->open_ring, (const struct cw_ring *)full_ring);
	settle(cpu->ring);
	return state | TOOK_RING;
}

void cw_irq_restore(uintptr_t state)
{
	struct cw_cpu *cpu = cw_this_cpu();

	if (state & TOOK_RING) {
		/* [ring-given-back] The ring's new state first; pairs with the same load. */
		cw_store_release(&cpu->open_ring, cpu->ring);
		owner = 0;
	}
	cw_isa_unmask(state & ~TOOK_RING);
}

bool cw_isa_same_irq_state(uintptr_t one, uintptr_t other)
{
	return !((one ^ other) & ~TOOK_RING);
}

#endif
