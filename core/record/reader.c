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
	uint64_t kept = cw_ring_capacity(ring) - 1 - cw_ring_spoilt_by_words(ring);
	uint64_t oldest = cw_load(&ring->laps) ? cw_ring_newest_end(ring) - kept : 0;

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
	uint64_t nearest = 0;

	place->slot = NULL;
	cw_for_each_ring(header, ring) {
		const struct cw_slot *slot = older ? cw_reader_older(ring) : cw_reader_newer(ring);
		uint64_t time = slot ? cw_ring_time_at(ring, ring->reader.number - older) : 0;

		if (!slot || (place->slot &&
			      (cw_ticks_apart(nearest, time, header->clock_bits) < 0) == older))
			continue;
		place->ring = ring;
		place->slot = slot;
		nearest = time;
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

uint64_t cw_ring_time_at(const struct cw_ring *ring, uint64_t number)
{
	uint64_t oldest = cw_ring_oldest(ring);
	uint64_t end = cw_ring_newest_end(ring);

	while (number > oldest && !cw_slot_has_time(cw_ring_at(ring, number)))
		number--;
	while (number + 1 < end && !cw_slot_has_time(cw_ring_at(ring, number)))
		number++;
	return cw_ring_at(ring, number)->time;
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
