/*
 * show.c: the trace as text, on the target.
 * It follows a few threads to a modest depth; beyond that, only the host tool gives durations.
 */
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/header.h"
#include "base/image.h"
#include "base/print.h"
#include "base/system.h"
#include "base/thread.h"
#include "format/line.h"
#include "format/printf.h"
#include "format/isa.h"
#include "record/buffer.h"
#include "record/handover.h"
#include "record/hold.h"
#include "record/reader.h"
#include "record/recording.h"
#include "symbol/names.h"

#define FOLLOWED_THREADS 16
#define TIMED_DEPTH	 48
#define LINE_SIZE	 300
#define VALUE_SIZE	 24

struct followed {
	uint32_t id;
	uint32_t runs;
	unsigned depth;
	uint64_t entered[TIMED_DEPTH];
	uint32_t sites[TIMED_DEPTH];
};

/* Under the command lock. */
static struct followed followed[FOLLOWED_THREADS];
static struct followed in_nmi;
static struct cw_extras extras;

static struct followed *follow(const struct cw_place *place, uint32_t id)
{
	bool is_nmi = place->ring->lane != CW_LANE_MAIN;
	struct followed *thread = is_nmi ? &in_nmi : &followed[id % FOLLOWED_THREADS];

	if (thread->id != id) {
		thread->id = id;
		thread->runs = UINT32_MAX;
		thread->depth = 0;
	}
	return thread;
}

static void forget_threads(void)
{
	for (size_t i = 0; i < FOLLOWED_THREADS; i++)
		followed[i].id = 0;
	in_nmi.id = 0;
}

static const char *thread_name(uint32_t id, struct cw_thread_name *found)
{
	return cw_thread_name_of(id, found) ? found->name : "<...>";
}

/* Both kinds of address lie just past a call. */
static uintptr_t address_before(uint32_t low, unsigned shift)
{
	return cw_widen(low, shift, (uintptr_t)cw_image.text_start) - 1;
}

static const char *name_at(uintptr_t address, uint64_t time)
{
	size_t offset;

	return cw_symbol_at(address, time, &offset) ?: "?";
}

static uint64_t to_ns(uint64_t ticks)
{
	return cw_ticks_to_ns(ticks, cw_system.port->clock_hz);
}

/* Steps over a record and its extras. */
static void take_record(struct cw_ring *ring)
{
	const struct cw_slot *slot;

	for (ring->reader.number++; (slot = cw_reader_newer(ring)) && cw_slot_is_extra(slot);
	     ring->reader.number++)
		cw_extras_add(&extras, slot);
}

static void open_call(const struct cw_place *place, struct followed *thread, struct cw_line *line)
{
	const struct cw_slot *next = cw_reader_newer(place->ring);
	uint64_t entered = place->slot->time - cw_extra(&extras, CW_VALUE_ELAPSED);

	if (next && next->what == place->slot->what - CW_KIND_ENTRY + CW_KIND_EXIT) {
		line->kind = CW_LINE_LEAF;
		line->duration_ns = to_ns(next->time - entered);
		take_record(place->ring);
		return;
	}
	if (thread->depth < TIMED_DEPTH) {
		thread->entered[thread->depth] = entered;
		thread->sites[thread->depth] = cw_slot_site(place->slot);
	}
	thread->depth++;
}

static void close_call(const struct cw_place *place, struct followed *thread, struct cw_line *line)
{
	if (thread->depth && thread->depth <= TIMED_DEPTH &&
	    thread->sites[thread->depth - 1] != cw_slot_site(place->slot))
		thread->depth = 0;

	if (thread->depth)
		line->depth = --thread->depth;
	else if (line->kind == CW_LINE_CLOSE)
		line->kind = CW_LINE_ORPHAN;

	if (line->kind == CW_LINE_CLOSE && thread->depth < TIMED_DEPTH)
		line->duration_ns = to_ns(place->slot->time - thread->entered[thread->depth]);
}

/* If the thread ran elsewhere meanwhile and that was overwritten, its open calls are unknown. */
static void switch_to(const struct cw_place *place)
{
	uint32_t runs = place->slot->detail >> CW_THREAD_ID_BITS;
	struct followed *next = follow(place, place->slot->detail & CW_THREAD_ID_MASK);

	if (next->runs == UINT32_MAX || runs != ((next->runs + 1) & CW_RUNS_MASK) ||
	    cw_slot_is_note(place->slot, CW_NOTE_START))
		next->depth = 0;
	next->runs = runs;
	place->ring->reader.thread = next->id;
}

static void print_with_values(struct cw_line *line, uint32_t types)
{
	char arguments[CW_MAX_ARGUMENTS * VALUE_SIZE] = "";
	char result[VALUE_SIZE] = "";
	char text[LINE_SIZE];
	size_t length = 0;

	for (enum cw_value which = 0; which < CW_MAX_ARGUMENTS; which++) {
		if (!cw_extras_have(&extras, which))
			continue;
		length += cw_format(arguments + length, VALUE_SIZE, "%s", length ? ", " : "");
		length += cw_format_value(arguments + length, sizeof(arguments) - length,
					  cw_type_of(types, which), extras.values[which]);
	}
	if (cw_extras_have(&extras, CW_VALUE_RESULT))
		cw_format_value(result, sizeof(result), cw_type_of(types, CW_VALUE_RESULT),
				extras.values[CW_VALUE_RESULT]);
	line->arguments = arguments;
	line->result = result;
	cw_format_line(text, sizeof(text), line);
	cw_print_line("%s", text);
}

static void show_record(const struct cw_place *place, bool graph)
{
	const struct cw_slot *slot = place->slot;
	uintptr_t function = address_before(cw_slot_site(slot), CW_SITE_SHIFT);
	struct cw_thread_name names[2];
	struct followed *thread;
	struct cw_line line = {
		.kind = cw_line_kind_of(slot),
		.graph = graph,
		.cpu = place->ring->cpu,
		.time_ns = to_ns(slot->time),
		.duration_ns = CW_NO_DURATION,
		.other = name_at(address_before(slot->detail, 0), slot->time),
		.number = cw_note_value(slot),
		.extras = &extras,
		.clock_hz = cw_system.port->clock_hz,
	};

	cw_extras_clear(&extras);
	take_record(place->ring);
	if (line.kind == CW_LINE_START)
		switch_to(place);
	if (line.kind == CW_LINE_CRASH)
		function = address_before(slot->detail, 0) + 1;
	thread = follow(place, cw_slot_is_note(slot, CW_NOTE_LATE_EXIT)
				       ? line.number
				       : place->ring->reader.thread);
	line.thread_id = thread->id;
	line.thread = thread_name(thread->id, &names[0]);
	line.depth = thread->depth;
	line.name = name_at(function, slot->time);

	if (line.kind == CW_LINE_OPEN) {
		open_call(place, thread, &line);
	} else if (line.kind == CW_LINE_CLOSE || line.kind == CW_LINE_UNWOUND) {
		close_call(place, thread, &line);
	} else if (line.kind == CW_LINE_SWITCH) {
		switch_to(place);
		line.number = place->ring->reader.thread;
		line.name = thread_name(line.number, &names[1]);
	}
	if (line.kind != CW_LINE_NONE && !(thread == &in_nmi && cw_line_is_bookkeeping(line.kind)))
		print_with_values(&line, cw_types_at(function, slot->time));
}

static bool has_stopped(const struct cw_ring *ring)
{
	const struct cw_slot *last = cw_reader_older(ring);

	return !last || !cw_reader_newer(ring) || cw_slot_is_note(last, CW_NOTE_STOP);
}

/* Nothing pairs across a gap, or across what a full ring refused. */
static void forget_at_gaps(const struct cw_place *place)
{
	if (!has_stopped(place->ring))
		return;
	follow(place, place->ring->reader.thread)->depth = 0;
	cw_for_each_cpu(cpu) {
		if (!has_stopped(&cpu->lanes[CW_LANE_MAIN]))
			return;
	}
	forget_threads();
}

static void show_heading(bool graph)
{
	cw_print_line("# tracer: %s", graph ? "function_graph" : "function");
	cw_print_line("#");
	cw_for_each_cpu(cpu) {
		struct cw_counts counts;

		cw_cpu_count_events(cpu, &counts);
		cw_print_line("# CPU %u: made %lu, kept %lu, lost %lu", cpu->id, counts.made,
			      counts.kept, counts.lost);
	}
	cw_print_line("#");
	for (const char *const *line = cw_line_heading(graph); *line; line++)
		cw_print_line("%s", *line);
}

static bool step_back(struct cw_ring *ring, bool *graph)
{
	const struct cw_slot *slot = cw_reader_older(ring);

	if (slot) {
		*graph |= cw_slot_kind(slot) == CW_KIND_ENTRY || cw_slot_kind(slot) == CW_KIND_EXIT;
		cw_reader_step_back(ring, &ring->reader);
	}
	return slot;
}

static void show_onwards(bool graph)
{
	struct cw_place place;

	show_heading(graph);
	forget_threads();
	while (cw_readers_find_newer(cw_system.header, &place)) {
		/* A stack stays with its call, whatever other CPUs did meanwhile. */
		do {
			show_record(&place, graph);
			place.slot = cw_reader_newer(place.ring);
		} while (place.slot && cw_slot_is_note(place.slot, CW_NOTE_STACK));
		forget_at_gaps(&place);
	}
}

struct request {
	uint64_t records;
	bool around_trigger;
	int error;
};

static void show_newest(uint64_t records)
{
	struct cw_place place;
	bool graph = false;

	for (uint64_t left = records ?: UINT64_MAX;
	     left && cw_readers_find_older(cw_system.header, &place);) {
		left -= !cw_slot_is_extra(place.slot);
		step_back(place.ring, &graph);
	}
	show_onwards(graph);
}

static bool belongs_to_previous(const struct cw_slot *slot)
{
	return cw_slot_is_extra(slot) || cw_slot_is_note(slot, CW_NOTE_STACK);
}

/* Keeps that many records on each side of the reader, each with its values and its stack. */
static void narrow(struct cw_ring *ring, uint64_t records, bool *graph)
{
	uint64_t end = ring->reader.number;

	for (uint64_t seen = 0; end < ring->reader.end; end++) {
		if (!belongs_to_previous(cw_ring_at(ring, end)) && seen++ == records)
			break;
	}
	ring->reader.end = end;
	for (uint64_t left = records; left && step_back(ring, graph);)
		left -= !belongs_to_previous(cw_ring_at(ring, ring->reader.number));
}

static int show_around(uint64_t records)
{
	struct cw_place place;
	bool graph = false;

	while (cw_readers_find_older(cw_system.header, &place) &&
	       !cw_slot_is_note(place.slot, CW_NOTE_TRIGGER))
		step_back(place.ring, &graph);
	if (!place.slot)
		return cw_fail(CW_ENOMATCH, "the trace holds no trigger");

	cw_for_each_ring(cw_system.header, ring)
		narrow(ring, records, &graph);
	show_onwards(graph);
	return 0;
}

static int refuse_in_stream(void)
{
	if (cw_is_streaming())
		return cw_fail(CW_EBUSY, "a stream is on; `stream off` ends it");
	return 0;
}

static void show_trace(void *context)
{
	struct request *request = context;

	request->error = refuse_in_stream();
	if (request->error)
		return;
	cw_readers_to_end(cw_system.header);
	if (request->around_trigger)
		request->error = show_around(request->records);
	else
		show_newest(request->records);
}

/* Also refuses before the rings are held, which would leave a gap in the stream. */
static int show(struct request request)
{
	int error = refuse_in_stream() ?: cw_reading_begin();

	if (error)
		return error;
	show_trace(&request);
	return cw_reading_end(request.error);
}

int cw_show(uint64_t newest)
{
	return show((struct request){ newest, false, 0 });
}

int cw_show_around_trigger(uint64_t records)
{
	return show((struct request){ records, true, 0 });
}
