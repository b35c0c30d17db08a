/* count.c: events made, kept and lost, counted while the rings are being written. */
#include "base/atomic.h"
#include "base/wait.h"
#include "record/buffer.h"
#include "record/handover.h"
#include "record/reader.h"
#include "record/recording.h"

/*
 * The count is made of several words. C announces its changes in `changes`, as in a seqlock. A
 * trampoline need not, since it changes only one of them.
 */
static uint64_t count_made(const struct cw_ring *ring)
{
	struct cw_wait wait = cw_wait_begin();
	uint32_t changes;
	uint64_t made;

	do {
		/* [counts-read] Pairs with the last add in append(). */
		changes = cw_load_acquire(&ring->changes);
		made = cw_ring_events_made(ring);
		/* [counts-checked] The counts before the second look; pairs with append(). */
		cw_fence();
	} while ((changes % 2 || changes != cw_load(&ring->changes)) && cw_wait_more(&wait));
	return made;
}

/* While a full ring is being written, the split into kept and lost is an estimate. */
static uint64_t count_kept(const struct cw_ring *ring, uint64_t made)
{
	uint64_t lost = cw_load(&ring->events_dropped);
	uint64_t end = cw_ring_newest_end(ring);
	uint64_t kept = 0;

	if (cw_is_streaming())
		return made > lost ? made - lost : 0;
	if (!cw_load(&ring->laps) && !cw_load(&ring->dropped))
		return made;
	for (uint64_t number = cw_ring_oldest(ring); number < end && kept < made; number++)
		kept += cw_slot_is_event(cw_ring_at(ring, number));
	return kept;
}

void cw_cpu_count_events(const struct cw_cpu *cpu, struct cw_counts *counts)
{
	*counts = (struct cw_counts){ .made = 0 };
	cw_for_each_lane(cpu, ring) {
		uint64_t made = count_made(ring);
		uint64_t kept = count_kept(ring, made);

		counts->made += made;
		counts->kept += kept;
		counts->lost += made - kept;
		counts->unhooked += cw_load(&ring->unhooked);
	}
}
