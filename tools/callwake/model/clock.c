/* clock.c: makes one timeline of the readings in all rings. */
#include <glib.h>

#include "base/array.h"
#include "model/clock.h"

static uint64_t rescale(const struct clock *clock, const struct stretch *stretch, uint64_t ticks)
{
	if (!stretch->hz)
		return ticks;
	return (uint64_t)((unsigned __int128)ticks * clock->dump->clock_hz / stretch->hz);
}

/* NULL if the rate never changed. */
static const struct stretch *stretch_of_time(const struct clock *clock, uint64_t time)
{
	for (size_t i = clock->stretches->len; i-- > 0;) {
		const struct stretch *stretch = &g_array_index(clock->stretches, struct stretch, i);

		if (stretch->time <= time)
			return stretch;
	}
	return NULL;
}

uint64_t clock_rescale(const struct clock *clock, uint64_t time, uint64_t ticks)
{
	const struct stretch *stretch = stretch_of_time(clock, time);

	return stretch ? rescale(clock, stretch, ticks) : ticks;
}

bool clock_is_unknown_at(const struct clock *clock, uint64_t time)
{
	const struct stretch *stretch = stretch_of_time(clock, time);

	return stretch && !stretch->hz;
}

static const struct stretch *stretch_at(const struct clock *clock, uint64_t reading)
{
	const struct stretch *first = (struct stretch *)clock->stretches->data;
	const struct stretch *stretch = first + clock->stretches->len - 1;

	while (stretch > first && stretch->start > reading)
		stretch--;
	return stretch;
}

/*
 * The first reading at or after `last`, give or take the slack, that has the slot's low bits. A
 * note of wraps may tell that it is later by whole periods.
 */
static uint64_t unwrap(const struct clock *clock, uint64_t last, const struct cw_slot *slot,
		       struct wraps_note *note)
{
	uint64_t from = last - MIN(clock->slack, clock->mask / 4);
	uint64_t reading = from + ((slot->time - from) & clock->mask);
	uint64_t periods = (cw_note_value(slot) - note->wraps) % CW_WRAPS_MODULUS;

	if (!cw_slot_is_note(slot, CW_NOTE_WRAPS))
		return reading;
	if (note->is_known)
		reading =
			MAX(reading, (note->reading & ~clock->mask) + periods * (clock->mask + 1) +
					     (slot->time & clock->mask));
	*note = (struct wraps_note){ reading, cw_note_value(slot), true };
	return reading;
}

/* A ring's first and last readings, if it begins in the counter's second period. */
struct span {
	uint64_t first;
	uint64_t last;
};

/* A change of rate lies just before the record that came next in the first ring. */
static void place_rates(const struct clock *clock, struct cw_rate *rates, uint64_t number,
			uint64_t reading)
{
	for (size_t i = 0; i < clock->dump->rates->len; i++) {
		if (rates[i].records <= number) {
			rates[i].until = reading - ((reading - rates[i].until) & clock->mask);
			rates[i].records = UINT64_MAX;
		}
	}
}

static struct span measure_ring(const struct clock *clock, const struct ring *ring,
				struct cw_rate *rates)
{
	struct cw_slot slots[CW_CHUNK_MAX];
	struct wraps_note note = { .is_known = false };
	struct span span = { 0, 0 };
	uint32_t thread;

	for (size_t index = ring->blocks->len; index-- > 0;) {
		const struct block *block = &g_array_index(ring->blocks, struct block, index);

		for (size_t i = decode_records(clock->dump, block, slots, &thread); i-- > 0;) {
			if (!cw_slot_has_time(&slots[i]))
				continue;
			if (!span.first)
				span.first = span.last =
					(slots[i].time & clock->mask) + clock->mask + 1;
			span.last = unwrap(clock, span.last, &slots[i], &note);
			if (!ring->index)
				place_rates(clock, rates, block->end - 1 - i, span.last);
		}
	}
	if (!ring->index)
		place_rates(clock, rates, UINT64_MAX - 1, span.last + clock->mask);
	return span;
}

/* All rings end at about the same time, which tells how many periods lie between their starts. */
static void align_rings(struct clock *clock, struct cw_rate *rates)
{
	size_t count = clock->dump->rings->len;
	g_autofree struct span *spans = g_new0(struct span, count);
	uint64_t earliest = UINT64_MAX;
	uint64_t end = 0;

	array_for_each(struct ring, ring, clock->dump->rings) {
		spans[ring->index] = measure_ring(clock, ring, rates);
		end = MAX(end, spans[ring->index].last + clock->mask + 1);
	}
	for (size_t i = 0; i < count; i++) {
		int64_t apart = cw_ticks_apart(end, spans[i].last, clock->dump->clock_bits);

		clock->rings[i].reading = spans[i].first + (end + (uint64_t)apart - spans[i].last);
		if (spans[i].first)
			earliest = MIN(earliest, clock->rings[i].reading);
	}
	for (size_t i = 0; i < count; i++)
		clock->rings[i].reading -= earliest & ~clock->mask;
	for (size_t i = 0; count && i < clock->dump->rates->len; i++) {
		int64_t after_first = (int64_t)(rates[i].until - spans[0].first);

		rates[i].until = (uint64_t)MAX((int64_t)clock->rings[0].reading + after_first, 0);
	}
}

static void find_stretches(struct clock *clock, const struct cw_rate *rates)
{
	const struct dump *dump = clock->dump;
	struct stretch stretch = { 0, 0, 0 };

	for (size_t i = 0; i < dump->rates->len; i++) {
		uint64_t until = MAX(rates[i].until - dump->origin, stretch.start);

		stretch.hz = rates[i].hz;
		g_array_append_val(clock->stretches, stretch);
		stretch.time += rescale(clock, &stretch, until - stretch.start);
		stretch.start = until;
	}
	stretch.hz = dump->flags & CW_DUMP_RATE_UNKNOWN ? 0 : dump->clock_hz;
	if (dump->rates->len || !stretch.hz)
		g_array_append_val(clock->stretches, stretch);
}

void clock_begin(struct clock *clock, struct dump *dump)
{
	g_autoptr(GArray) rates = g_array_copy(dump->rates);
	int64_t most_ahead = 0;

	*clock = (struct clock){
		.dump = dump,
		.slack = dump->clock_hz * CW_CLOCK_SLACK_NS / 1000000000 + 1,
		.mask = UINT64_MAX >> -dump->clock_bits % 64,
		.stretches = array_new(struct stretch),
		.offsets = array_new(uint64_t),
		.rings = g_new0(struct ring_clock, dump->rings->len),
	};
	array_for_each(struct ring, ring, dump->rings)
		most_ahead = MAX(most_ahead, ring->skew);
	array_for_each(struct ring, ring, dump->rings)
		clock->rings[ring->index].shift =
			(uint64_t)most_ahead - (uint64_t)ring->skew - dump->origin;
	if (dump->clock_bits)
		align_rings(clock, (struct cw_rate *)rates->data);
	find_stretches(clock, (struct cw_rate *)rates->data);
	array_add(clock->offsets, uint64_t);
}

void clock_end(struct clock *clock)
{
	g_array_unref(clock->stretches);
	g_array_unref(clock->offsets);
	g_free(clock->rings);
}

/* Time goes on from where it was, by the same offset in every ring that has the step. */
static void step_back(struct clock *clock, struct ring_clock *ring, uint64_t time)
{
	dump_note_clock_fault(clock->dump, CLOCK_STEPPED_BACK);
	if (++ring->steps == clock->offsets->len)
		*array_add(clock->offsets, uint64_t) = ring->time - time;
}

static enum doubt convert_time(struct clock *clock, struct ring_clock *ring, struct cw_slot *slot)
{
	uint64_t reading = clock->dump->clock_bits ? unwrap(clock, ring->reading, slot, &ring->note)
						   : slot->time;
	bool stepped = ring->has_begun && cw_is_before(reading + clock->slack, ring->reading);
	enum doubt doubt = stepped ? STEPPED_BACK : NO_DOUBT;
	uint64_t time = reading + ring->shift;

	if (clock->stretches->len) {
		const struct stretch *stretch = stretch_at(clock, time);

		time = stretch->time + rescale(clock, stretch, time - stretch->start);
		if (!stepped && ring->has_begun && clock_is_unknown_at(clock, ring->time))
			doubt = RATE_UNKNOWN;
	}
	if (stepped)
		step_back(clock, ring, time);
	ring->reading = reading;
	ring->has_begun = true;
	ring->time = time + g_array_index(clock->offsets, uint64_t, ring->steps);
	slot->time = ring->time;
	return doubt;
}

static bool counts_ticks(const struct cw_slot *word)
{
	enum cw_value which = cw_note_value(word);

	return (which >= CW_VALUE_ELAPSED && which <= CW_VALUE_SWITCHED_OUT) ||
	       (which >= CW_VALUE_HIDDEN && which <= CW_VALUE_OVERHEAD);
}

void clock_convert(struct clock *clock, const struct ring *ring, struct cw_slot *slots,
		   uint8_t *doubts, size_t count)
{
	struct ring_clock *own = &clock->rings[ring->index];

	for (size_t i = count; i-- > 0;) {
		doubts[i] = NO_DOUBT;
		if (cw_slot_has_time(&slots[i]))
			doubts[i] = convert_time(clock, own, &slots[i]);
		else if (clock->stretches->len && counts_ticks(&slots[i]))
			slots[i].time = clock_rescale(clock, own->time, slots[i].time);
	}
}
