/* summary.c: see summary.h. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/array.h"
#include "model/summary.h"

#define BIT(column) (1u << (column))
#define TIMES	    (BIT(TOTAL) | BIT(SHORTEST) | BIT(LONGEST) | BIT(MEAN))
#define PARTS	    (BIT(SELF) | BIT(INTERRUPTED) | BIT(SWITCHED_OUT))
#define PERCENTILES (BIT(P50) | BIT(P90) | BIT(P99))

struct open_span {
	uint64_t *began;
	size_t depth;
	size_t allocated;
	uint64_t era; /* no span is timed from one into another */
};

struct work {
	const struct dump *dump;
	struct summary *summary;
	unsigned extras;
	struct table edges;
	struct table marks;
	struct table span_keys;
	struct open_span *spans;
	size_t span_count;
};

static void add_duration(const struct work *work, struct row *row, uint64_t ticks)
{
	if (!row->values[TIMED]++ || ticks < row->values[SHORTEST])
		row->values[SHORTEST] = ticks;
	if (ticks > row->values[LONGEST])
		row->values[LONGEST] = ticks;
	row->sum += ticks;
	row->values[TOTAL] += ticks;
	row->known |= TIMES;
	if (work->extras & WITH_PERCENTILES) {
		row->known |= PERCENTILES;
		*APPEND(row->durations, row->duration_count) = ticks;
	}
}

static void add_to_function(const struct work *work, struct row *row, const struct event *event)
{
	row->values[CALLS] += event_begins_call(event);
	if (!event_is_timed(event))
		return;
	add_duration(work, row, event->duration);
	row->known |= PARTS;
	row->values[TOTAL] -=
		event->recursive < event->duration ? event->recursive : event->duration;
	row->values[SELF] += event->self;
	row->values[INTERRUPTED] += event->absence.interrupted;
	row->values[SWITCHED_OUT] += event->absence.switched_out;
}

static void add_to_edge(struct work *work, const struct event *event)
{
	struct summary *summary = work->summary;
	size_t index =
		table_index(&work->edges, (uint64_t)event->caller << 32 | event->function, NULL);
	struct edge *edge = ELEMENT(summary->edges, summary->edge_count, index);

	edge->caller = event->caller;
	edge->callee = event->function;
	edge->calls += event_begins_call(event);
	edge->timed += event_is_timed(event);
	edge->ticks += event->duration;
}

static void add_to_thread(struct work *work, const struct event *event)
{
	struct rows *threads = &work->summary->threads;
	struct row *row = ELEMENT(threads->rows, threads->count, event->stack);

	if (!row->name) {
		bool is_nmi = event->ring->lane != CW_LANE_MAIN;

		row->name = is_nmi ? "NMI" : dump_thread_name(work->dump, event->thread);
		row->detail = format_text(is_nmi ? "CPU %u" : "%u",
					  is_nmi ? event->ring->cpu : event->thread);
		row->known = is_nmi ? 0 : BIT(TOTAL) | BIT(SELF) | BIT(INTERRUPTED);
	}
	row->values[CALLS] += event_begins_call(event);
	row->values[TOTAL] += event->ran;
	row->values[event->in_interrupt ? INTERRUPTED : SELF] += event->ran;
}

static void follow_span(struct work *work, struct row *row, const struct event *event)
{
	size_t index = table_index(&work->span_keys, event->stack, event->extras->text);
	struct open_span *span = ELEMENT(work->spans, work->span_count, index);

	if (span->era != event->era)
		span->depth = 0;
	span->era = event->era;
	if (event->number == CW_MARK_BEGIN)
		*ELEMENT(span->began, span->allocated, span->depth) = event->time;
	if (event->number == CW_MARK_BEGIN)
		span->depth++;
	else if (span->depth)
		add_duration(work, row, event->time - span->began[--span->depth]);
}

static void add_to_mark(struct work *work, const struct event *event)
{
	static const char *const kinds[] = { "mark", "span", "span", "counter" };
	bool is_end = event->number == CW_MARK_END;
	unsigned kind = is_end ? CW_MARK_BEGIN : event->number % COUNT(kinds);
	struct rows *marks = &work->summary->marks;
	size_t index = table_index(&work->marks, kind, event->extras->text);
	struct row *row = ELEMENT(marks->rows, marks->count, index);

	row->name = work->marks.keys[index].text;
	row->detail = kinds[kind];
	row->values[CALLS] += !is_end;
	if (kind == CW_MARK_BEGIN)
		follow_span(work, row, event);
}

static void add_event(const struct event *event, void *context)
{
	struct work *work = context;

	add_to_thread(work, event);
	if (event_begins_call(event) || event_is_timed(event)) {
		add_to_function(work, &work->summary->functions.rows[event->function], event);
		if (work->extras & WITH_EDGES)
			add_to_edge(work, event);
	} else if (event->kind == CW_LINE_MARK) {
		add_to_mark(work, event);
	}
}

/* Moves the value of that rank to its place, with none larger before it. */
static uint64_t select_rank(uint64_t *values, size_t count, size_t rank)
{
	ptrdiff_t low = 0;
	ptrdiff_t high = (ptrdiff_t)count - 1;

	while (low < high) {
		uint64_t pivot = values[low + random() % (high - low + 1)];
		ptrdiff_t left = low;
		ptrdiff_t right = high;

		while (left <= right) {
			uint64_t value;

			while (values[left] < pivot)
				left++;
			while (values[right] > pivot)
				right--;
			if (left > right)
				break;
			value = values[left];
			values[left++] = values[right];
			values[right--] = value;
		}
		if ((ptrdiff_t)rank <= right)
			high = right;
		else
			low = (ptrdiff_t)rank >= left ? left : high;
	}
	return values[rank];
}

/* A percentile is the shortest duration that so many calls did not exceed. */
static void finish_rows(const struct rows *rows)
{
	static const unsigned percents[] = { 50, 90, 99 };

	for (size_t i = 0; i < rows->count; i++) {
		struct row *row = &rows->rows[i];
		size_t done = 0;

		row->known |= BIT(CALLS) | BIT(TIMED);
		row->values[MEAN] = row->values[TIMED] ? row->sum / row->values[TIMED] : 0;
		for (size_t which = 0; row->duration_count && which < COUNT(percents); which++) {
			size_t rank = (row->duration_count * percents[which] + 99) / 100 - 1;

			row->values[P50 + which] = select_rank(
				row->durations + done, row->duration_count - done, rank - done);
			done = rank;
		}
		free(row->durations);
	}
}

static struct row *profiled_row(struct summary *summary, size_t function)
{
	struct row *row = &summary->functions.rows[function];

	if (!row->is_profiled)
		*row = (struct row){ .is_profiled = true, .known = BIT(CALLS) | BIT(TIMED) };
	return row;
}

static void add_tally(struct row *row, const struct cw_tally *tally)
{
	uint64_t *values = row->values;

	if (tally->timed && (!values[TIMED] || tally->shortest < values[SHORTEST]))
		values[SHORTEST] = tally->shortest;
	if (tally->longest > values[LONGEST])
		values[LONGEST] = tally->longest;
	values[CALLS] += tally->timed + tally->untimed;
	values[TIMED] += tally->timed;
	values[TOTAL] += tally->total;
	values[SELF] += tally->self;
	values[INTERRUPTED] += tally->absence.interrupted;
	values[SWITCHED_OUT] += tally->absence.switched_out;
	row->known |= tally->timed ? TIMES | PARTS : 0;
}

static void add_profile(struct summary *summary, const struct dump *dump)
{
	for (size_t i = 0; i < dump->tally_count; i++) {
		size_t function = dump_function_of_site(dump, dump->tallies[i].site, AT_THE_END);

		add_tally(profiled_row(summary, function), &dump->tallies[i]);
	}
	for (size_t i = 0; i < dump->frame_count; i++) {
		if (dump->frames[i].is_profiled)
			profiled_row(summary,
				     dump_function_at(dump, dump->frames[i].resume - 1, AT_THE_END))
				->values[CALLS]++;
	}
	for (size_t i = 0; i < summary->functions.count; i++) {
		uint64_t *values = summary->functions.rows[i].values;

		if (!summary->functions.rows[i].is_profiled || !values[TIMED])
			continue;
		/* A recursion that is still going on has not been added to the total. */
		if (values[TOTAL] < values[SELF])
			values[TOTAL] = values[SELF];
		values[MEAN] = values[TOTAL] / values[TIMED];
	}
}

void summarise(struct summary *summary, struct dump *dump, enum source source, unsigned extras)
{
	struct work work = { .dump = dump, .summary = summary, .extras = extras };

	*summary = (struct summary){ .functions.count = dump_nameless(dump) + 1 };
	summary->functions.rows = allocate(summary->functions.count, sizeof(struct row));
	replay_calls(dump, add_event, &work);
	finish_rows(&summary->functions);
	finish_rows(&summary->threads);
	finish_rows(&summary->marks);
	if (source == EITHER_SOURCE)
		add_profile(summary, dump);

	for (size_t i = 0; i < summary->functions.count; i++) {
		struct row *row = &summary->functions.rows[i];

		row->function = dump_function(dump, i);
		row->name = row->function->full_name;
		row->detail = function_file(row->function);
	}
	for (size_t i = 0; i < work.span_count; i++)
		free(work.spans[i].began);
	free(work.spans);
	table_free(&work.span_keys);
	table_free(&work.edges);
}
