/* reader.c: walks all rings as one, in order of time, in either direction. */
#include "base/atomic.h"
#include "base/header.h"
#include "base/image.h"
#include "format/short.h"
#include "record/reader.h"

uint64_t cw_ring_newest_end(const struct cw_ring *ring)
{
	/* [record-found] Pairs with the release in append(). A trampoline's store has none. */
	const cw_ring_slot *next = cw_load_acquire(&ring->next);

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

#if CW_MICROCONTROLLER

/* It counts back from the newest, since dividing a number of 64 bits takes a kilobyte of libgcc. */
const struct cw_slot *cw_ring_unpack(const struct cw_ring *ring, uint64_t number,
				     struct cw_slot *copy)
{
	const struct cw_short_base base = { (uintptr_t)cw_image.text_start << CW_SITE_SHIFT,
					    ring->time_flip };
	uintptr_t irq = cw_irq_save();
	ptrdiff_t capacity = ring->end - ring->start;
	uint32_t lap = ring->turns;
	ptrdiff_t index = (ptrdiff_t)((uint32_t)number - lap * (uint32_t)capacity);
	const struct cw_short_slot *head;

	if (index < 0) {
		index += capacity;
		lap--;
	}
	head = ring->start + index;
	*copy = cw_short_unpack(head, head + 1 == ring->end ? ring->start : head + 1, base);
	if (CW_LOCK_FREE && !cw_short_is_of_lap(head, lap))
		copy->what = CW_SHORT_SPOILT;
	cw_irq_restore(irq);
	return copy;
}

#else

const struct cw_slot *cw_ring_at(const struct cw_ring *ring, uint64_t number)
{
	return &ring->start[number % cw_ring_capacity(ring)];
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

#endif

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
