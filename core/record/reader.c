/* reader.c: walks all rings as one, in order of time, in either direction. */
#include "base/atomic.h"
#include "base/header.h"
#include "record/reader.h"

uint64_t cw_ring_newest_end(const struct cw_ring *ring)
{
	/* [record-found] Pairs with the release in append(). A trampoline's store has none. */
	const struct cw_slot *next = cw_load_acquire(&ring->next);

	return cw_load(&ring->laps) * cw_ring_capacity(ring) + (uint64_t)(next - ring->start);
}

/* The slot after the newest record is scratch: a restarted trampoline may have written to it. */
uint64_t cw_ring_oldest(const struct cw_ring *ring)
{
	uint64_t oldest =
		cw_load(&ring->laps) ? cw_ring_newest_end(ring) - cw_ring_capacity(ring) + 1 : 0;

	/* Only the host trims a ring, and it compiles this file in full. */
	return CW_RETENTION && ring->trimmed > oldest ? ring->trimmed : oldest;
}

const struct cw_slot *cw_reader_older(const struct cw_ring *ring)
{
	if (ring->reader.number <= cw_ring_oldest(ring))
		return NULL;
	return cw_ring_at(ring, ring->reader.number - 1);
}

const struct cw_slot *cw_reader_newer(const struct cw_ring *ring)
{
	if (ring->reader.number >= ring->reader.end)
		return NULL;
	return cw_ring_at(ring, ring->reader.number);
}

static bool find_nearest(struct cw_header *header, struct cw_place *place, bool older)
{
	place->slot = NULL;
	cw_for_each_ring(header, ring) {
		const struct cw_slot *slot = older ? cw_reader_older(ring) : cw_reader_newer(ring);

		if (!slot || (place->slot && cw_is_before(slot->time, place->slot->time) == older))
			continue;
		place->ring = ring;
		place->slot = slot;
	}
	return place->slot != NULL;
}

bool cw_readers_find_older(struct cw_header *header, struct cw_place *place)
{
	return find_nearest(header, place, true);
}

bool cw_readers_find_newer(struct cw_header *header, struct cw_place *place)
{
	return find_nearest(header, place, false);
}

const struct cw_slot *cw_ring_at(const struct cw_ring *ring, uint64_t number)
{
	return &ring->start[number % cw_ring_capacity(ring)];
}

void cw_reader_step_back(const struct cw_ring *ring, struct cw_reader *reader)
{
	reader->number--;
	reader->thread = cw_thread_before(cw_ring_at(ring, reader->number), reader->thread);
}

void cw_readers_to_end(struct cw_header *header)
{
	cw_for_each_ring(header, ring)
		cw_reader_to_end(ring, &ring->reader);
}
