/*
 * ring.c: writes one CPU's records. The trampolines do too, and come here when they cannot.
 *
 * Whoever stops recording sets a bit in cw_stops and clears every ring's limit. Each ring then
 * notes the gap itself, at its next event. So a hook can stop or start all CPUs without waiting.
 */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/header.h"
#include "base/system.h"
#include "record/recording.h"
#include "record/ring.h"
#include "record/stream.h"

unsigned cw_stops = CW_STOP_IDLE;

unsigned cw_stops_add(unsigned stops)
{
	/* [stop-added] Whatever the bit announces comes first; pairs with is_recording(). */
	unsigned before = cw_set_bits(&cw_stops, stops);

	/* [stops-before-limits] Pairs with the fence in cw_ring_set_limit(). */
	cw_fence();
	cw_for_each_ring(cw_system.header, ring)
		cw_store(&ring->limit, NULL);
	return before;
}

unsigned cw_stops_remove(unsigned stops)
{
	/* [stop-removed] What a command did to the rings comes first; pairs with is_recording(). */
	return cw_clear_bits(&cw_stops, stops);
}

static bool is_recording(void)
{
	/* [stops-read] Pairs with cw_stops_remove() and cw_stops_add(). */
	unsigned stops = cw_load_acquire(&cw_stops);

	if (stops != CW_STOP_SOON)
		return !stops;
	if (cw_is_before(cw_clock(), cw_load(&cw_recording.freeze_at)))
		return true;
	cw_load (&cw_recording.freeze)();
	return false;
}

/*
 * Word by word, and only these. While a ring is held its CPU still reads `next`, `limit`, `thread`
 * and `is_open`, profiles through `tallies`, and may come online.
 */
void cw_ring_reset(struct cw_ring *ring, struct cw_slot *start, size_t slots)
{
	ring->start = start;
	ring->end = start + slots;
	ring->laps = 0;
	ring->dropped = 0;
	ring->events_dropped = 0;
	ring->notes = 0;
	ring->unhooked = 0;
	cw_store(&ring->thread, 0);
	/* [ring-emptied] */
	cw_store(&ring->next, start);
}

void cw_ring_set_limit(const struct cw_cpu *cpu, struct cw_ring *ring)
{
	const struct cw_stream *stream = cw_current_stream();
	struct cw_slot *limit;

	cw_assert_masked();
	/* A closed ring may be held, and then a command is changing it. */
	if (!ring->is_open) {
		cw_store(&ring->limit, NULL);
		return;
	}
	limit = stream ? stream->hand_over(ring) : ring->end;
	if (cpu->thread->silent || cw_load(&cw_stops))
		limit = NULL;
	if (limit == cw_load(&ring->limit))
		return;
	cw_store(&ring->limit, limit);
	/*
	 * [limit-before-stops] Pairs with the fence in cw_stops_add(): we see its bits, or it
	 * clears this limit.
	 */
	cw_fence();
	if (cw_load(&cw_stops))
		cw_store(&ring->limit, NULL);
}

/* The adds are atomic because nested NMIs share a ring, one that has no slots. */
static bool append(struct cw_ring *ring, uint32_t what, uint32_t detail, bool has_room)
{
	struct cw_slot record = { cw_clock(), what, detail };
	struct cw_slot *slot = ring->next;

	/* Each count that follows is changed with a release, so none is seen before this. */
	cw_add(&ring->changes, 1);
	if (!cw_slot_is_event(&record))
		cw_add(&ring->notes, 1);
	if (cw_slot_is_note(&record, CW_NOTE_UNHOOKED))
		cw_add(&ring->unhooked, 1);

	if (slot == ring->end && has_room) {
		has_room = slot != ring->start &&
			   (cw_recording.keep == CW_KEEP_NEWEST || cw_load(&cw_recording.stream));
		cw_add(&ring->laps, has_room);
		slot = ring->start;
	}
	if (has_room) {
		slot->time = record.time;
		slot->what = what;
		slot->detail = detail;
		/* [record-committed] Pairs with the acquire in cw_ring_newest_end(). */
		cw_store_release(&ring->next, slot + 1);
	} else {
		cw_add(&ring->dropped, 1);
		cw_add(&ring->events_dropped, cw_slot_is_event(&record));
	}
	/* [counts-changed] Pairs with the acquire in count_made(). */
	cw_add(&ring->changes, 1);
	return has_room;
}

static uint32_t note_word(enum cw_note type, uint32_t value)
{
	return value << 8 | type << 2 | CW_KIND_NOTE;
}

static void note_thread(struct cw_ring *ring, enum cw_note type, const struct cw_thread *next)
{
	if (append(ring, note_word(type, ring->thread), next->runs << CW_THREAD_ID_BITS | next->id,
		   true))
		cw_store(&ring->thread, next->id);
}

static void open_ring(const struct cw_cpu *cpu, struct cw_ring *ring)
{
	if (!cw_exchange(&ring->is_open, true))
		note_thread(ring, CW_NOTE_START, cpu->thread);
}

/* A frozen ring stays exactly as it is. */
static void close_ring(struct cw_ring *ring)
{
	/*
	 * [ring-closed] Before the note, which an NMI must not run into. The records come first;
	 * pairs with the acquire in is_closed().
	 */
	bool was_open = cw_exchange(&ring->is_open, false);
	const struct cw_stream *stream = cw_current_stream();
	unsigned stops = cw_load(&cw_stops);

	if (was_open && !(stops & CW_STOP_FROZEN))
		append(ring, note_word(CW_NOTE_STOP, ring->thread), stream && !stops, true);
	if (was_open && stream)
		stream->hand_over(ring);
}

void cw_ring_follow(struct cw_cpu *cpu, struct cw_ring *ring, bool open)
{
	cw_assert_masked();
	if (open)
		open_ring(cpu, ring);
	else
		close_ring(ring);
}

/* Says whether a record is to be made. It is dropped if the ring is not open. */
static bool admit(struct cw_cpu *cpu, struct cw_ring *ring)
{
	bool recording = is_recording();
	const struct cw_stream *stream = cw_current_stream();
	bool open = recording && (!stream || stream->has_room(ring));

	cw_assert_masked();
	if (open != ring->is_open) {
		cw_ring_follow(cpu, ring, open);
		cw_ring_set_limit(cpu, ring);
	}
	return recording;
}

static bool put_at_limit(struct cw_cpu *cpu, uint32_t what, uint32_t detail)
{
	bool may_be_silenced = cpu->thread->silent && !cpu->thread->trap_depth;
	struct cw_ring *ring = cpu->ring;
	bool kept;

	if (!admit(cpu, ring) || cw_is_silenced(cpu->thread))
		return false;
	kept = append(ring, what, detail, ring->is_open && !may_be_silenced);
	cw_ring_set_limit(cpu, ring);
	return kept;
}

/* Below the limit nothing stands in a record's way, as the trampolines also trust. */
bool cw_ring_put(struct cw_cpu *cpu, uint32_t what, uint32_t detail)
{
	struct cw_ring *ring = cpu->ring;

	cw_assert_masked();
	if (cw_load(&ring->next) < cw_load(&ring->limit))
		return append(ring, what, detail, true);
	return put_at_limit(cpu, what, detail);
}

bool cw_ring_note(struct cw_cpu *cpu, enum cw_note type, uint32_t value, uint32_t detail)
{
	return cw_ring_put(cpu, note_word(type, value), detail);
}

void cw_ring_note_switch(struct cw_cpu *cpu, const struct cw_thread *next)
{
	struct cw_ring *ring = cpu->ring;

	if (admit(cpu, ring) && ring->is_open && ring->thread != next->id)
		note_thread(ring, CW_NOTE_SWITCH, next);
}

void cw_thread_silence(bool silent)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();

	cpu->thread->silent = silent;
	cw_ring_set_limit(cpu, cpu->ring);
	cw_irq_restore(irq);
}
