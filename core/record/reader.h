/* reader.h: reads rings that stand still. */
#ifndef CW_RECORD_READER_H
#define CW_RECORD_READER_H

#include "base/header.h"

/* Records are numbered from 0, and [oldest, newest_end) are there. */
static inline uint64_t cw_ring_capacity(const struct cw_ring *ring)
{
	return (uint64_t)(ring->end - ring->start);
}

/* A trampoline that was restarted may have left words on top of the oldest records. */
static inline unsigned cw_ring_spoilt_by_words(const struct cw_ring *ring)
{
	return CW_CONSOLE && cw_load(&ring->has_words) && cw_ring_capacity(ring) > CW_MAX_WORDS
		       ? CW_MAX_WORDS
		       : 0;
}

/* Whether a record says which thread runs after it. */
static inline bool cw_slot_names_thread(const struct cw_slot *slot)
{
	return cw_slot_is_note(slot, CW_NOTE_SWITCH) || cw_slot_is_note(slot, CW_NOTE_START);
}

uint64_t cw_ring_oldest(const struct cw_ring *ring);
uint64_t cw_ring_newest_end(const struct cw_ring *ring);

/* A short record is unpacked into a copy, which lasts to the end of the caller's block. */
#if CW_MICROCONTROLLER
const struct cw_slot *cw_ring_unpack(const struct cw_ring *ring, uint64_t number,
				     struct cw_slot *copy);
#define cw_ring_at(ring, number) cw_ring_unpack(ring, number, &(struct cw_slot){ 0 })
#else
const struct cw_slot *cw_ring_at(const struct cw_ring *ring, uint64_t number);
#endif

/* A word has the time of the record that it adds to, or if that is gone, of the next. */
uint64_t cw_ring_time_at(const struct cw_ring *ring, uint64_t number);

static inline uint64_t cw_ring_events_made(const struct cw_ring *ring)
{
	return cw_ring_newest_end(ring) + cw_load(&ring->dropped) - cw_load(&ring->notes);
}

static inline void cw_reader_to_end(const struct cw_ring *ring, struct cw_reader *reader)
{
	reader->end = cw_ring_newest_end(ring);
	reader->number = reader->end;
	reader->thread = cw_load(&ring->thread);
}

void cw_reader_step_back(const struct cw_ring *ring, struct cw_reader *reader);

void cw_readers_to_end(struct cw_header *header);

/* The rest move or look at each ring's `reader`, for `show`. */
struct cw_place {
	struct cw_ring *ring;
	const struct cw_slot *slot;
};

bool cw_readers_find_older(struct cw_header *header, struct cw_place *place);
bool cw_readers_find_newer(struct cw_header *header, struct cw_place *place);
const struct cw_slot *cw_reader_older(const struct cw_ring *ring);
const struct cw_slot *cw_reader_newer(const struct cw_ring *ring);

#endif
