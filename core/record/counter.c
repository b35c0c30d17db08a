/*
 * counter.c: counts the wraps of a microcontroller's counter, and notes them in the trace.
 *
 * The host follows the counter from one record to the next, which works while they are less than a
 * period apart. Notes see to that. So that an idle stretch does not fill the ring with them, it
 * gets two: one at its start, and one that is moved on for as long as it lasts.
 */
#include "base/atomic.h"
#include "record/counter.h"
#include "record/handover.h"
#include "record/reader.h"
#include "record/ring.h"

#if CW_MICROCONTROLLER

/* With interrupts masked. */
static struct {
	uint32_t reading;
	uint32_t wraps;
	uint8_t noted_quarter;
	bool has_wrapped; /* since the last cw_clock_wrapped() */
} counter;

static void read_counter(void)
{
	const struct cw_ring *ring = cw_system.header->rings;
	uint32_t reading = cw_read_counter(ring) ^ ring->time_flip;

	if (reading < counter.reading) {
		counter.wraps++;
		counter.has_wrapped = true;
	}
	counter.reading = reading;
}

uint64_t cw_clock(void)
{
	uintptr_t irq = cw_irq_save();
	unsigned unused_bits = 32 - cw_system.header->clock_bits;
	uint32_t high;
	uint32_t low;

	read_counter();
	/* In halves, which needs no help from libgcc. */
	high = counter.wraps >> unused_bits;
	low = counter.wraps << 1 << (31 - unused_bits) | counter.reading;
	cw_irq_restore(irq);
	return (uint64_t)high << 32 | low;
}

uint32_t cw_counter_wraps(void)
{
	return counter.wraps % CW_WRAPS_MODULUS;
}

/* Whether the record before that number is a note whose count the host can tell from today's. */
static bool is_recent_note(const struct cw_ring *ring, uint64_t number)
{
	const struct cw_slot *slot = cw_ring_at(ring, number - 1);

	return cw_slot_is_note(slot, CW_NOTE_WRAPS) &&
	       (counter.wraps - cw_note_value(slot)) % CW_WRAPS_MODULUS < CW_WRAPS_MODULUS / 2;
}

static void note_wraps(struct cw_cpu *cpu)
{
	struct cw_ring *ring = cpu->ring;
	uint64_t end = cw_ring_newest_end(ring);

	/* Taking the last note back makes room for this one in the same slot. */
	if (ring->next > ring->start + 1 && !cw_load(&cw_stops) && !cw_is_streaming() &&
	    is_recent_note(ring, end) && is_recent_note(ring, end - 1)) {
		ring->next--;
		ring->notes--;
	}
	cw_ring_note(cpu, CW_NOTE_WRAPS, 0, 0);
}

static void follow_counter(bool is_at_wrap)
{
	uintptr_t irq = cw_irq_save();

	if (cw_system.port && cw_can_mask()) {
		uint8_t quarter;

		read_counter();
		if (is_at_wrap) {
			counter.wraps += !counter.has_wrapped;
			counter.has_wrapped = false;
		}
		quarter = (uint8_t)(counter.reading >> (cw_system.header->clock_bits - 2));
		if (is_at_wrap || quarter != counter.noted_quarter)
			note_wraps(cw_this_cpu());
		counter.noted_quarter = quarter;
	}
	cw_irq_restore(irq);
}

void cw_clock_poll(void)
{
	follow_counter(false);
}

void cw_clock_wrapped(void)
{
	follow_counter(true);
}

#endif
