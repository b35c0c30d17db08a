/* records.c: reads each record straight from the ring, before it is overwritten. */
#include <stdio.h>
#include <stdlib.h>

#include "base/system.h"
#include "record/reader.h"
#include "sweep.h"

#define THREADS 4
#define DEPTH	8

static struct {
	uint32_t open[DEPTH];
	size_t depth;
} stacks[THREADS];

static uint64_t next_number;
static uint32_t thread;
static uint32_t last_time;
static unsigned spoilt;

void fail(const char *what)
{
	printf("failed: %s\n", what);
	exit(1);
}

unsigned spoilt_records(void)
{
	return spoilt;
}

static void close_call(uint32_t owner, uint32_t entry)
{
	size_t *depth = &stacks[owner].depth;

	if (!*depth || stacks[owner].open[*depth - 1] != entry)
		fail("an exit is not of the innermost call");
	--*depth;
}

static void follow(const struct cw_slot *slot, bool is_whole)
{
	if (cw_slot_has_time(slot)) {
		if ((int32_t)((uint32_t)slot->time - last_time) < 0)
			fail("a record is older than the one before it");
		last_time = (uint32_t)slot->time;
	}
	if (!is_whole)
		return;
	if (cw_slot_names_thread(slot))
		thread = (slot->detail & CW_THREAD_ID_MASK) % THREADS;
	if (cw_slot_kind(slot) == CW_KIND_ENTRY) {
		if (stacks[thread].depth == DEPTH)
			fail("calls are left open");
		stacks[thread].open[stacks[thread].depth++] = slot->what;
	}
	if (cw_slot_kind(slot) == CW_KIND_EXIT)
		close_call(thread, slot->what - CW_KIND_EXIT + CW_KIND_ENTRY);
	if (cw_slot_is_note(slot, CW_NOTE_LATE_EXIT))
		close_call(cw_note_value(slot) % THREADS, slot->detail);
}

/* No gated call is open here, so a stretch that was overwritten in part needs no pairing. */
void check_records(bool may_be_spoilt)
{
	uintptr_t irq = cw_irq_save();
	const struct cw_ring *ring = cw_this_cpu()->ring;
	uint64_t end = cw_ring_newest_end(ring);
	bool is_whole = next_number >= cw_ring_oldest(ring) && !may_be_spoilt;

	if (!next_number)
		last_time = (uint32_t)cw_ring_time_at(ring, cw_ring_oldest(ring));
	if (next_number < cw_ring_oldest(ring))
		next_number = cw_ring_oldest(ring);
	for (; next_number < end; next_number++) {
		const struct cw_slot *slot = cw_ring_at(ring, next_number);

		if (!cw_slot_is_note(slot, CW_NOTE_SPOILT))
			follow(slot, is_whole);
		else if (may_be_spoilt)
			spoilt++;
		else
			fail("a slot holds no record of its lap");
	}
	thread = ring->thread % THREADS;
	for (size_t i = 0; i < THREADS; i++) {
		if (stacks[i].depth)
			fail("an entry has no exit");
	}
	cw_irq_restore(irq);
}
