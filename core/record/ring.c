/* ring.c: writes one CPU's records. The trampolines do too, and come here when they cannot. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/header.h"
#include "base/system.h"
#include "format/short.h"
#include "record/counter.h"
#include "record/freeze.h"
#include "record/handover.h"
#include "record/lock_free.h"
#include "record/recording.h"
#include "record/ring.h"
#include "record/stops.h"

static bool is_recording(void)
{
	/* [stops-read] Pairs with cw_stops_remove() and cw_stops_add(). */
	unsigned stops = cw_load_acquire(&cw_stops);

	/* Only a trigger asks for a freeze that comes later. */
	if (CW_CONSOLE && stops == CW_STOP_SOON)
		return !cw_freeze_if_due();
	return !stops;
}

/* So that a trampoline needs only one check for a record and all its words. */
static cw_ring_slot *leave_room_for_words(const struct cw_ring *ring, cw_ring_slot *limit)
{
	if (!CW_CONSOLE || !cw_load(&ring->has_words))
		return limit;
	return limit - ring->start > CW_MAX_WORDS ? limit - CW_MAX_WORDS : ring->start;
}

void cw_ring_set_limit(const struct cw_cpu *cpu, struct cw_ring *ring)
{
	cw_ring_slot *limit = NULL;

	cw_assert_masked();
	/* Nothing else of a closed ring may be read: it may be held, and a command changing it. */
	if (ring->is_open)
		limit = leave_room_for_words(ring, cw_is_streaming() ? cw_stream_hand_over(ring)
								     : ring->end);
	if (cpu->thread->silent || cw_load(&cw_stops))
		limit = NULL;
	if (CW_SMP && limit == cw_load(&ring->limit))
		return;
	cw_store(&ring->limit, limit);
	if (!CW_SMP || !limit)
		return;
	/*
	 * [limit-before-stops] Pairs with the fence in cw_stops_add(): we see its bits, or it
	 * clears this limit.
	 */
	cw_fence();
	if (cw_load(&cw_stops))
		cw_store(&ring->limit, NULL);
}

static bool may_wrap(const struct cw_ring *ring)
{
	bool has_slots = !CW_SMP || ring->start != ring->end;

	return has_slots && (cw_recording.keep == CW_KEEP_NEWEST || cw_is_streaming());
}

#if CW_MICROCONTROLLER

static void append_slot(struct cw_ring *ring, struct cw_short_slot slot)
{
	if (ring->next == ring->end) {
		ring->laps++;
		ring->turns++;
		ring->next = ring->start;
		if (CW_STREAM)
			ring->limit = NULL;
	}
	slot.what |= ring->turns << CW_SHORT_LAP_SHIFT;
	*ring->next++ = slot;
}

/* With one CPU and interrupts masked, nobody can see the ring half changed. */
static bool append(struct cw_ring *ring, struct cw_slot record, bool has_room)
{
	bool is_event = cw_slot_is_event(&record);
	struct cw_short_slot slots[2];
	unsigned count;

	/* Only now, since reading the clock for this record may have found another wrap. */
	if (cw_slot_is_note(&record, CW_NOTE_WRAPS))
		record.what |= cw_counter_wraps() << 8;
	count = cw_short_pack(&record, ring->time_flip, slots);
	ring->changes += 2;
	ring->notes += count - is_event;
	ring->unhooked += cw_slot_is_note(&record, CW_NOTE_UNHOOKED);
	if (!has_room || ((size_t)(ring->end - ring->next) < count && !may_wrap(ring))) {
		/* Fills the last slot, or a later record could get in behind the missing one. */
		if (has_room && ring->next != ring->end) {
			ring->notes++;
			append_slot(ring, slots[1]);
		}
		ring->dropped += count;
		if (CW_STREAM)
			ring->events_dropped += is_event;
		return false;
	}
	for (unsigned i = 0; i < count; i++)
		append_slot(ring, slots[i]);
	return true;
}

#else

/* The adds are atomic because nested NMIs share a ring, one that has no slots. */
static bool append(struct cw_ring *ring, struct cw_slot record, bool has_room)
{
	bool is_event = cw_slot_is_event(&record);
	struct cw_slot *slot = ring->next;

	/* Each count that follows is changed with a release, so none is seen before this. */
	cw_add_masked(&ring->changes, 1);
	if (!is_event)
		cw_add_masked(&ring->notes, 1);
	if (cw_slot_is_note(&record, CW_NOTE_UNHOOKED))
		cw_add_masked(&ring->unhooked, 1);

	has_room = has_room && (slot != ring->end || may_wrap(ring));
	if (has_room && slot == ring->end) {
		cw_add_masked(&ring->laps, 1);
		slot = ring->start;
		/* The last lap's limit would let the fast paths overrun a stream's reader. */
		if (CW_STREAM)
			cw_store(&ring->limit, NULL);
	}
	if (has_room) {
		slot->time = record.time;
		slot->what = record.what;
		slot->detail = record.detail;
		/* [record-committed] Pairs with the acquire in cw_ring_newest_end(). */
		cw_store_release(&ring->next, slot + 1);
	} else {
		cw_add_masked(&ring->dropped, 1);
		if (CW_STREAM)
			cw_add_masked(&ring->events_dropped, is_event);
	}
	/* [counts-changed] Pairs with the acquire in count_made(). */
	cw_add_masked(&ring->changes, 1);
	return has_room;
}

#endif

static bool append_note(struct cw_ring *ring, enum cw_note type, uint32_t value, uint32_t detail)
{
	return append(ring, (struct cw_slot){ cw_clock(), cw_note_word(type, value), detail },
		      true);
}

static void append_word(struct cw_ring *ring, enum cw_value which, uint64_t value)
{
	append(ring, (struct cw_slot){ value, cw_note_word(CW_NOTE_WORD, which), 0 }, true);
}

/* Adds to the newest record what the thread's hidden calls have cost since its last one. */
static void report_hidden(struct cw_ring *ring, struct cw_thread *thread)
{
	if (!CW_CONSOLE || thread->reported == thread->overhead)
		return;
	if (cw_peek(&cw_recording.sources) & CW_RECORDER_GRAPH)
		append_word(ring, CW_VALUE_HIDDEN, thread->overhead - thread->reported);
	thread->reported = thread->overhead;
}

static bool note_thread(struct cw_ring *ring, enum cw_note type, const struct cw_thread *next)
{
	if (!append_note(ring, type, ring->thread, next->runs << CW_THREAD_ID_BITS | next->id))
		return false;
	cw_store(&ring->thread, next->id);
	return true;
}

void cw_ring_open(const struct cw_cpu *cpu, struct cw_ring *ring)
{
	cw_assert_masked();
	if (cw_exchange_masked(&ring->is_open, true))
		return;
	/* The gap may have been longer than a period of the counter. */
	if (CW_MICROCONTROLLER)
		append_note(ring, CW_NOTE_WRAPS, 0, 0);
	note_thread(ring, CW_NOTE_START, cpu->thread);
	if (CW_CONSOLE)
		cpu->thread->reported = cpu->thread->overhead;
}

void cw_ring_close(const struct cw_cpu *cpu, struct cw_ring *ring)
{
	/*
	 * [ring-closed] Before the note, which an NMI must not run into. The records come first;
	 * pairs with the acquire in is_closed().
	 */
	bool was_open = cw_exchange_masked(&ring->is_open, false);
	bool is_streaming = cw_is_streaming();
	unsigned stops = cw_load(&cw_stops);

	cw_assert_masked();
	/* A frozen ring stays exactly as it is. */
	if (was_open && !(stops & CW_STOP_FROZEN) &&
	    append_note(ring, CW_NOTE_STOP, ring->thread, is_streaming && !stops) &&
	    ring == cpu->ring && !is_streaming)
		report_hidden(ring, cpu->thread);
	if (was_open && is_streaming)
		cw_stream_hand_over(ring);
}

/* Opens or closes the ring as needed, and says whether recording is on. */
static bool follow_stops(const struct cw_cpu *cpu, struct cw_ring *ring)
{
	bool recording = is_recording();
	bool open = recording && (!cw_is_streaming() || cw_stream_has_room(ring));

	if (open == ring->is_open)
		return recording;
	if (open)
		cw_ring_open(cpu, ring);
	else
		cw_ring_close(cpu, ring);
	cw_ring_set_limit(cpu, ring);
	return recording;
}

/* A record that finds its ring closed while recording is on is dropped, and counted. */
static bool put_at_limit(struct cw_cpu *cpu, struct cw_slot record, bool is_timed)
{
	bool may_be_silenced = cpu->thread->silent && !cw_is_in_interrupt(cpu->thread);
	struct cw_ring *ring = cpu->ring;
	bool kept;

	if (!follow_stops(cpu, ring) || cw_is_silenced(cpu->thread))
		return false;
	/* Only now, or it would be older than the note that opened the ring. */
	if (is_timed)
		record.time = cw_clock();
	kept = append(ring, record, ring->is_open && !may_be_silenced);
	cw_ring_set_limit(cpu, ring);
	return kept;
}

/* The trampolines' shortcut, for shared functions, which make every record in C. */
static bool is_below_limit(const struct cw_ring *ring)
{
	return CW_CONSOLE && cw_load(&ring->next) < cw_load(&ring->limit);
}

bool cw_ring_add_value(struct cw_cpu *cpu, enum cw_value which, uint64_t value)
{
	const struct cw_slot word = { value, cw_note_word(CW_NOTE_WORD, which), 0 };

	cw_assert_masked();
	if (is_below_limit(cpu->ring))
		return append(cpu->ring, word, true);
	return put_at_limit(cpu, word, false);
}

bool cw_ring_put(struct cw_cpu *cpu, uint32_t what, uint32_t detail)
{
	struct cw_thread *thread = cpu->thread;
	bool kept;

	if (!cw_can_mask()) {
		if (cw_slot_is_event(&(struct cw_slot){ .what = what }))
			cw_ring_miss(cpu->ring);
		return false;
	}
	cw_assert_masked();
	if (is_below_limit(cpu->ring))
		kept = append(cpu->ring, (struct cw_slot){ cw_clock(), what, detail }, true);
	else
		kept = put_at_limit(cpu, (struct cw_slot){ 0, what, detail }, true);
	if (kept)
		report_hidden(cpu->ring, thread);
	return kept;
}

bool cw_ring_is_recording(struct cw_cpu *cpu)
{
	cw_assert_masked();
	if (cw_load(&cpu->ring->limit))
		return true;
	if (!follow_stops(cpu, cpu->ring))
		return false;
	cw_ring_set_limit(cpu, cpu->ring);
	return true;
}

void cw_ring_note_switch(struct cw_cpu *cpu, const struct cw_thread *next)
{
	struct cw_ring *ring = cpu->ring;

	if (!cw_can_mask())
		return;
	cw_assert_masked();
	if (!follow_stops(cpu, ring) || !ring->is_open || ring->thread == next->id ||
	    !note_thread(ring, CW_NOTE_SWITCH, next))
		return;
	report_hidden(ring, cpu->thread);
	/* The count of runs wraps, so by itself it cannot prove that none is missing. */
	if (CW_SMP && next->last_cpu != cpu->id)
		append_word(ring, CW_VALUE_LAST_CPU, next->last_cpu);
}

void cw_ring_catch_up(struct cw_cpu *cpu)
{
	if (cw_load(&cpu->ring->thread) != cpu->thread->id)
		cw_ring_note_switch(cpu, cpu->thread);
}

void cw_thread_silence(bool silent)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();

	cpu->thread->silent = silent;
	cw_ring_set_limit(cpu, cpu->ring);
	cw_irq_restore(irq);
}
