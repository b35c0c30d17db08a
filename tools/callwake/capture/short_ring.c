/* short_ring.c: see core/format/short.h for the slots, and core/record/lock_free.c for the laps. */
#include "capture/short_ring.h"
#include "format/short.h"
#include "record/reader.h"

uint64_t settle_ring(struct cw_ring *ring, struct copy copy)
{
	uint32_t turns = (uint32_t)number_in(copy, RING_TURNS);
	uint64_t next = number_in(copy, RING_NEXT);
	uint64_t end = number_in(copy, RING_END);

	ring->laps += (uint32_t)(turns - ring->laps);
	ring->dropped += number_in(copy, RING_MISSED);
	if (next <= end || next > end + 2)
		return next;
	return next == end + 1 + turns % 2 ? end : number_in(copy, RING_START);
}

static struct cw_short_slot short_slot_at(const struct cw_ring *ring, uint64_t number)
{
	const struct cw_slot *words = cw_ring_at(ring, number);

	return (struct cw_short_slot){ (uint32_t)words->time, words->what };
}

void unpack_ring(struct cw_ring *ring, struct copy copy, const struct cw_identity *is)
{
	const struct cw_short_base base = { (uint32_t)(is->text_start << is->site_shift),
					    (uint32_t)number_in(copy, RING_TIME_FLIP) };
	uint64_t capacity = cw_ring_capacity(ring);

	for (uint64_t number = cw_ring_oldest(ring); number < cw_ring_newest_end(ring); number++) {
		struct cw_short_slot head = short_slot_at(ring, number);
		struct cw_short_slot next = short_slot_at(ring, number + 1);
		struct cw_slot *record = &ring->start[number % capacity];

		*record = cw_short_unpack(&head, &next, base);
		if (number_in(copy, RING_HAS_LAPS) &&
		    !cw_short_is_of_lap(&head, (uint32_t)(number / capacity)))
			record->what = CW_SHORT_SPOILT;
	}
}
