/* handover.c: the writer's side of a stream. */
#include "base/atomic.h"
#include "record/handover.h"
#include "record/reader.h"

#define SLOTS_PER_HAND_OVER (CW_MICROCONTROLLER ? 64 : 256)

/* For the scratch slot, a record's last words, and a gap's notes. Short ones may have tails. */
#define SPARE_SLOTS (CW_MICROCONTROLLER ? 10 : 6)

static uint64_t room_in(const struct cw_ring *ring)
{
	/* [room-found] Pairs with the release in drain_ring(). */
	uint64_t used = cw_ring_newest_end(ring) - cw_load_acquire(&ring->drained);

	used += SPARE_SLOTS + cw_ring_spoilt_by_words(ring);
	return used < cw_ring_capacity(ring) ? cw_ring_capacity(ring) - used : 0;
}

/* A ring that was full waits for a good stretch, or it would hold little but gaps. */
bool cw_stream_has_room(const struct cw_ring *ring)
{
	return room_in(ring) > (ring->is_open ? 0 : cw_ring_capacity(ring) / 4);
}

cw_ring_slot *cw_stream_hand_over(struct cw_ring *ring)
{
	uint64_t room = room_in(ring);

	/* [handed-over] The records before their number; pairs with the acquire in drain_ring(). */
	cw_store_release(&ring->handed_over, cw_ring_newest_end(ring));
	if (room > SLOTS_PER_HAND_OVER)
		room = SLOTS_PER_HAND_OVER;
	return room < (uint64_t)(ring->end - ring->next) ? ring->next + room : ring->end;
}

/* A crash asks this while the stream may still move, so the order of the loads matters. */
bool cw_stream_has_sent(const struct cw_ring *ring, uint64_t number)
{
	/* [sent-end-found] Pairs with the release of `sent_to` in send_line(). */
	uint64_t to = cw_load_acquire(&ring->sent_to);
	/* [sent-start-found] Pairs with the release of `sent_from` there. */
	uint64_t from = cw_load_acquire(&ring->sent_from);

	return number < cw_load(&ring->drained) || (number >= from && number < to);
}
