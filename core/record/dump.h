/*
 * dump.h: reads the rings, and sends them as a dump.
 * None of this names a variable of the library, so the host tool runs it too, on a copy of RAM.
 */
#ifndef CW_RECORD_DUMP_H
#define CW_RECORD_DUMP_H

#include "base/system.h"
#include "record/chunk.h"

struct cw_dump {
	struct cw_chunk *chunk;
	struct cw_header *header;
	/* NULL for an earlier boot, of which only the rings are left. */
	const struct cw_system *system;
	bool (*threads_any)(cw_thread_visitor *visit, void *context);

	/* Set if this is part of a stream, which has sent some of the records already. */
	bool (*was_streamed)(const struct cw_ring *ring, uint64_t number);
	bool after_crash;
};

static inline struct cw_reader *cw_dump_reader(const struct cw_dump *dump, struct cw_ring *ring)
{
	return dump->after_crash ? &ring->crash_reader : &ring->reader;
}

/* dump.c. The first sends it all, back from where the readers stand; a stream uses the rest. */
void cw_dump_all(const struct cw_dump *dump);
void cw_dump_summary(const struct cw_dump *dump);
void cw_dump_pack_records(const struct cw_dump *dump, struct cw_ring *ring);

/* Records are numbered from 0, and [oldest, newest_end) are there. */
static inline uint64_t cw_ring_capacity(const struct cw_ring *ring)
{
	return (uint64_t)(ring->end - ring->start);
}

/* Whether a record says which thread runs after it. */
static inline bool cw_slot_names_thread(const struct cw_slot *slot)
{
	return cw_slot_is_note(slot, CW_NOTE_SWITCH) || cw_slot_is_note(slot, CW_NOTE_START);
}

/* reader.c */
uint64_t cw_ring_oldest(const struct cw_ring *ring);
uint64_t cw_ring_newest_end(const struct cw_ring *ring);
const struct cw_slot *cw_ring_at(const struct cw_ring *ring, uint64_t number);
uint64_t cw_ring_events_made(const struct cw_ring *ring);

void cw_reader_to_end(const struct cw_ring *ring, struct cw_reader *reader);
void cw_reader_step_back(const struct cw_ring *ring, struct cw_reader *reader);

/* The rest move or look at each ring's `reader`. */
struct cw_place {
	struct cw_ring *ring;
	const struct cw_slot *slot;
};

void cw_readers_to_end(struct cw_header *header);
bool cw_readers_find_older(struct cw_header *header, struct cw_place *place);
bool cw_readers_find_newer(struct cw_header *header, struct cw_place *place);
const struct cw_slot *cw_reader_older(const struct cw_ring *ring);
const struct cw_slot *cw_reader_newer(const struct cw_ring *ring);

/* sound.c: for memory that a reset or a wild store may have changed. */
bool cw_header_is_sound(const struct cw_header *header);
bool cw_ring_is_sound(const struct cw_ring *ring);
bool cw_ring_is_inside(const struct cw_ring *ring, const struct cw_header *header);
bool cw_names_are_sound(const struct cw_names *names, size_t size);
bool cw_record_is_sound(const struct cw_ring *ring, uint64_t number, uint64_t clock_hz);

#endif
