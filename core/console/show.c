/*
 * show.c: prints the trace on the target's console.
 * All its state is on the stack, so it follows only a few threads, and times only so many open
 * calls. The host tool has no such limits.
 */
#include <callwake/config.h>

#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/header.h"
#include "base/image.h"
#include "base/print.h"
#include "base/system.h"
#include "base/thread.h"
#include "base/wait.h"
#include "console/probe.h"
#include "format/isa.h"
#include "format/pair.h"
#include "format/printf.h"
#include "record/buffer.h"
#include "record/filter.h"
#include "record/handover.h"
#include "record/hold.h"
#include "record/reader.h"
#include "record/recorder.h"
#include "symbol/names.h"

#define FOLLOWED_THREADS 16
#define TIMED_DEPTH	 48		     /* of one thread */
#define TIMED_CALLS	 (CW_SMP ? 128 : 64) /* of all threads together */
#define LINE_SIZE	 300
#define VALUE_SIZE	 24

struct followed {
	uint32_t id;
	struct cw_call_stack stack;
};

struct show {
	struct cw_place place; /* of the record that is being shown */
	uint64_t records;      /* how many were asked for */

	struct cw_line line;
	struct cw_pairing pairing;
	struct cw_extras extras;
	char result[VALUE_SIZE];
	char arguments[CW_MAX_ARGUMENTS * VALUE_SIZE];
	struct followed threads[FOLLOWED_THREADS + 1]; /* the last is for NMIs */
	struct cw_open_call pool[TIMED_CALLS + 1];
};

static bool is_nmi(const struct cw_ring *ring)
{
	return CW_SMP && ring->lane != CW_LANE_MAIN;
}

/*
 * Threads whose ids collide take turns in one entry, and each forgets the other's calls.
 * Inlined, this makes GCC work out the entry's address again at each use.
 */
__attribute__((noinline)) static struct cw_call_stack *stack_of(struct show *show, uint32_t id)
{
	struct followed *thread =
		&show->threads[is_nmi(show->place.ring) ? FOLLOWED_THREADS : id % FOLLOWED_THREADS];

	if (thread->id != id) {
		thread->id = id;
		thread->stack.next_run = 0;
		cw_pair_forget(&show->pairing, &thread->stack);
	}
	return &thread->stack;
}

static const char *thread_name(uint32_t id, struct cw_thread_name *found)
{
	return cw_thread_name_of(id, found) ? found->name : "<...>";
}

static const char *name_at(uintptr_t address, uint64_t time)
{
	size_t offset;

	return cw_symbol_at(address, time, &offset) ?: "?";
}

/* Steps over a record, and collects the extras that follow it. Returns the next record, or NULL. */
static const struct cw_slot *take_record(struct show *show)
{
	struct cw_ring *ring = show->place.ring;
	const struct cw_slot *next;

	for (;;) {
		ring->reader.number++;
		next = cw_reader_newer(ring);
		if (!next || !cw_slot_is_extra(next))
			return next;
		cw_extras_add(&show->extras, next);
	}
}

/* Only the host tool works out durations at an earlier rate of the clock. */
static uint64_t duration_of(uint64_t entered, uint64_t returned)
{
	const struct cw_rates *rates = cw_system.rates;
	int64_t ticks = cw_ticks_between(entered, returned);

	if (ticks < -CW_ROUNDING_TICKS ||
	    (rates && cw_ticks_between(rates->earlier[rates->count - 1].until, entered) < 0))
		return CW_NO_DURATION;
	return ticks < 0 ? 0 : (uint64_t)ticks;
}

static int64_t skew_of(uint32_t id)
{
	cw_for_each_cpu(cpu) {
		if (CW_SMP && cpu->id == id)
			return cw_load(&cpu->skew);
	}
	return 0;
}

static void switch_in(struct show *show, struct cw_call_stack *stack, const struct cw_slot *note)
{
	uint32_t cpu = show->place.ring->cpu;
	uint32_t last_cpu = cw_pair_last_cpu(&show->extras, cpu);

	if (skew_of(last_cpu) != skew_of(cpu))
		stack->next_run = 0;
	cw_pair_switch_in(&show->pairing, stack, note, last_cpu, cpu);
}

/* Takes the record, with its return if it is a leaf, and fills in what pairing tells of it. */
static void pair_record(struct show *show, const struct cw_slot *slot, uint32_t site)
{
	struct cw_reader *reader = &show->place.ring->reader;
	const struct cw_slot *next = take_record(show);
	struct cw_line *line = &show->line;
	enum cw_line_kind kind = cw_line_kind_of(slot);
	uint32_t next_thread = slot->detail & CW_THREAD_ID_MASK;
	struct cw_call_stack *stack;

	line->thread_id =
		kind == CW_LINE_START ? next_thread : cw_pair_thread_of(slot, reader->thread);
	line->number = cw_note_value(slot);
	line->duration = CW_NO_DURATION;
	stack = stack_of(show, line->thread_id);
	line->depth = kind == CW_LINE_START ? 0 : stack->depth;

	if (kind == CW_LINE_START || kind == CW_LINE_SWITCH) {
		line->number = next_thread;
		reader->thread = next_thread;
		switch_in(show, stack_of(show, next_thread), slot);
	} else if (kind == CW_LINE_OPEN) {
		/* --min records an entry late, with the time that has passed since. */
		uint64_t entered = slot->time - cw_extra(&show->extras, CW_VALUE_ELAPSED);

		if (cw_pair_is_leaf(slot, next) && cw_ticks_between(slot->time, next->time) >= 0) {
			kind = CW_LINE_LEAF;
			line->duration = duration_of(entered, next->time);
			take_record(show);
		} else {
			cw_pair_enter(&show->pairing, stack, site, entered);
		}
	} else if (kind == CW_LINE_CLOSE || kind == CW_LINE_UNWOUND) {
		uint32_t call = cw_pair_leave(&show->pairing, stack, site, &kind);

		line->depth = stack->depth;
		if (call && kind == CW_LINE_CLOSE)
			line->duration = duration_of(show->pool[call].entered, slot->time);
	}
	line->kind = kind;
}

/* Writes the list of arguments, and the result, as far as they were recorded. */
static void format_values(struct show *show, uint32_t types)
{
	char *start = show->arguments;
	char *end = start;

	show->arguments[0] = '\0';
	show->result[0] = '\0';
	for (enum cw_value which = 0; which <= CW_VALUE_RESULT; which++) {
		if (!cw_extras_have(&show->extras, which))
			continue;
		if (which == CW_VALUE_RESULT) {
			end = show->result;
		} else if (end > start) {
			*end++ = ',';
			*end++ = ' ';
		}
		end += cw_format_value(end, VALUE_SIZE - 2, cw_type_of(types, which),
				       show->extras.values[which]);
	}
}

static void print_line(const struct cw_line *line)
{
	char text[LINE_SIZE];
	size_t length = cw_format_line(text, sizeof(text), line);

	text[length] = '\n';
	cw_write(text, length + 1);
}

static void forget_all(struct show *show)
{
	for (size_t i = 0; i < CW_COUNT(show->threads); i++)
		cw_pair_forget(&show->pairing, &show->threads[i].stack);
}

/* A long call across a step could still seem to end after it began. */
static void check_clock(struct show *show, const struct cw_slot *slot)
{
	const struct cw_ring *ring = show->place.ring;
	uint64_t number = ring->reader.number;
	int64_t slack = (int64_t)cw_ns_to_ticks(CW_CLOCK_SLACK_NS);

	if (!cw_slot_has_time(slot) || number == cw_ring_oldest(ring) ||
	    cw_ticks_between(cw_ring_time_at(ring, number - 1), slot->time) >= -slack)
		return;
	forget_all(show);
	cw_print_line("# warning: the clock of CPU %u stepped back here", (unsigned)ring->cpu);
}

static void show_record(struct show *show)
{
	const struct cw_slot *slot = show->place.slot;
	uintptr_t text_start = (uintptr_t)cw_image.text_start;
	uint32_t site = cw_slot_site(slot);
	/* A site's resume address and a return address both lie just past a call. */
	uintptr_t function = (uintptr_t)cw_widen(site, CW_SITE_SHIFT, text_start) - 1;
	uintptr_t address = (uintptr_t)cw_widen(slot->detail, 0, text_start);
	struct cw_line *line = &show->line;
	struct cw_thread_name names[2];

	check_clock(show, slot);
	cw_extras_clear(&show->extras);
	pair_record(show, slot, site);
	if (line->kind == CW_LINE_NONE ||
	    (is_nmi(show->place.ring) && cw_line_is_bookkeeping(line->kind)))
		return;

	if (line->kind == CW_LINE_CRASH || line->kind == CW_LINE_PROBE)
		function = address;
	line->cpu = show->place.ring->cpu;
	line->time = slot->time;
	line->thread = thread_name(line->thread_id, &names[0]);
	line->other = name_at(address - 1, line->time);
	line->name = cw_line_names_thread(line->kind) ? thread_name(line->number, &names[1])
						      : name_at(function, line->time);
	format_values(show, line->kind == CW_LINE_PROBE ? 0 : cw_types_at(function, line->time));
	if (CW_PROBES && line->kind == CW_LINE_PROBE)
		line->other = cw_probe_text(line->number) ?: "?";
	if (line->kind == CW_LINE_BLOCK) {
		cw_format(show->result, sizeof(show->result), "0x%" CW_PRIx64,
			  cw_extra(&show->extras, CW_VALUE_USER));
		line->other = show->result;
	}
	print_line(line);
}

/* Whether the reader stands where the ring was not recording: at either end, or in a gap. */
static bool is_in_gap(const struct cw_ring *ring)
{
	uint64_t number = ring->reader.number;

	while (number > cw_ring_oldest(ring) && cw_slot_is_extra(cw_ring_at(ring, number - 1)))
		number--;
	return number <= cw_ring_oldest(ring) || !cw_reader_newer(ring) ||
	       cw_slot_is_note(cw_ring_at(ring, number - 1), CW_NOTE_STOP);
}

static bool is_any_cpu_recording(void)
{
	cw_for_each_cpu(cpu) {
		if (!is_in_gap(&cpu->lanes[CW_LANE_MAIN]))
			return true;
	}
	return false;
}

/* The running thread goes on unseen. If no CPU is recording, any other thread may do so too. */
static void forget_at_gap(struct show *show)
{
	if (CW_SMP && is_any_cpu_recording()) {
		cw_pair_forget(&show->pairing, stack_of(show, show->place.ring->reader.thread));
		return;
	}
	forget_all(show);
}

static void show_cost(bool graph)
{
	const struct cw_costs *costs = &cw_system.header->costs;
	uint64_t cost = graph ? costs->paths[CW_PATH_PLAIN].whole : costs->call;
	uintptr_t irq = cw_irq_save();

	if (graph && cw_recorder_hook(CW_RECORDER_GRAPH) != &cw_graph_hook)
		cost = costs->paths[cw_scope_path(cw_this_cpu()->options.first_scope)].whole;
	cw_irq_restore(irq);
	if (cost)
		cw_print_line("# each call cost the tracer %" CW_PRIu64 " ns, which is left in",
			      cw_ticks_to_ns(cost, cw_system.port->clock_hz) >> CW_COST_SHIFT);
}

static void show_heading(bool graph)
{
	cw_print_line("# tracer: function%s\n#", graph ? "_graph" : "");
	cw_for_each_cpu(cpu) {
		struct cw_counts counts;

		cw_cpu_count_events(cpu, &counts);
		cw_print_line("# CPU %u: made %" CW_PRIu64 ", kept %" CW_PRIu64
			      ", lost %" CW_PRIu64,
			      cpu->id, counts.made, counts.kept, counts.lost);
		if (skew_of(cpu->id))
			cw_print_line("# warning: the clock of CPU %u differs from the others'",
				      cpu->id);
	}
	if (cw_system.rates)
		cw_print_line("# warning: the clock's rate changed; earlier calls get no duration");
	show_cost(graph);
	cw_print_line(graph ? "#\n" CW_GRAPH_COLUMNS "\n" CW_GRAPH_POINTERS
			    : "#\n" CW_FUNCTION_COLUMNS "\n" CW_FUNCTION_POINTERS);
}

/* Shows all from where the readers stand. */
static void show_records(struct show *show)
{
	struct cw_place *place = &show->place;

	show_heading(show->line.graph);
	while (cw_readers_find_newer(cw_system.header, place)) {
		/* A stack stays with its call, whatever other CPUs did meanwhile. */
		do {
			show_record(show);
			place->slot = cw_reader_newer(place->ring);
		} while (place->slot && cw_slot_is_note(place->slot, CW_NOTE_STACK));
		/* With one CPU, nothing is shown after the ring's end, so only a stop matters. */
		if (CW_SMP ? is_in_gap(place->ring) : cw_line_is_stop(show->line.kind))
			forget_at_gap(show);
	}
}

/* Moves a reader back over `slot`. Any entry or return on the way selects the graph layout. */
static void step_back(struct show *show, struct cw_ring *ring, const struct cw_slot *slot)
{
	if (cw_slot_kind(slot) == CW_KIND_ENTRY || cw_slot_kind(slot) == CW_KIND_EXIT)
		show->line.graph = true;
	cw_reader_step_back(ring, &ring->reader);
}

/* Extras and stack frames belong to the record before them. */
static bool stands_alone(const struct cw_slot *slot)
{
	return !cw_slot_is_extra(slot) && !cw_slot_is_note(slot, CW_NOTE_STACK);
}

/* Leaves the reader with the requested number of records on each side of where it stands. */
static void narrow(struct show *show, struct cw_ring *ring)
{
	uint64_t end = ring->reader.number;
	const struct cw_slot *slot;

	for (uint64_t left = show->records; end < ring->reader.end; end++) {
		if (stands_alone(cw_ring_at(ring, end)) && !left--)
			break;
	}
	ring->reader.end = end;
	for (uint64_t left = show->records; left && (slot = cw_reader_older(ring));) {
		left -= stands_alone(slot);
		step_back(show, ring, slot);
	}
}

/* Moves the readers from the rings' ends to the first records that are to be shown. */
static int rewind_readers(struct show *show, bool around_trigger)
{
	uint64_t left = show->records ?: UINT64_MAX;
	struct cw_place *place = &show->place;

	while (left && cw_readers_find_older(cw_system.header, place)) {
		if (!around_trigger) {
			left -= !cw_slot_is_extra(place->slot);
		} else if (cw_slot_is_note(place->slot, CW_NOTE_TRIGGER)) {
			cw_for_each_ring(cw_system.header, ring)
				narrow(show, ring);
			return 0;
		}
		step_back(show, place->ring, place->slot);
	}
	return around_trigger ? cw_fail(CW_ENOMATCH, "the trace holds no trigger") : 0;
}

static int show_trace(uint64_t records, bool around_trigger)
{
	struct show show = {
		.records = records,
		.line = { .extras = &show.extras,
			  .arguments = show.arguments,
			  .result = show.result },
		.pairing = { .pool = show.pool,
			     .pool_size = CW_COUNT(show.pool),
			     .max_depth = TIMED_DEPTH },
	};
	/* Holding the rings would leave a gap in a stream, so that is checked first. */
	int error = cw_refuse_in_stream() ?: cw_reading_begin();

	if (error)
		return error;
	/* Another CPU may have started a stream before this one got the lock. */
	error = cw_refuse_in_stream();
	if (!error) {
		show.line.clock_hz = cw_system.port->clock_hz;
		cw_readers_to_end(cw_system.header);
		error = rewind_readers(&show, around_trigger);
	}
	if (!error)
		show_records(&show);
	return cw_reading_end(error);
}

static int refuse_without_names(void)
{
	return cw_fail(CW_EUNSUPPORTED, "the names are on the host: `dump`, then `callwake show`");
}

int cw_show(uint64_t newest)
{
	return CW_MICROCONTROLLER ? refuse_without_names() : show_trace(newest, false);
}

int cw_show_around_trigger(uint64_t records)
{
	return CW_MICROCONTROLLER ? refuse_without_names() : show_trace(records, true);
}
