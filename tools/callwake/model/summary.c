/* summary.c: adds up calls and times per function, thread and mark. */
#include <glib.h>
#include <stdlib.h>

#include "base/array.h"
#include "model/summary.h"

#define BIT(column) (1u << (column))
#define TIMES	    (BIT(TOTAL) | BIT(SHORTEST) | BIT(LONGEST) | BIT(MEAN))
#define PARTS	    (BIT(SELF) | BIT(INTERRUPTED) | BIT(SWITCHED_OUT))
#define PERCENTILES (BIT(P50) | BIT(P90) | BIT(P99))

/* The spans of one name that one thread has begun and not ended. */
struct open_spans {
	GArray *began;	/* uint64_t */
	uint64_t epoch; /* no span is timed from one into another */
};

struct mark {
	size_t row;
	GHashTable *spans; /* struct open_spans, by stack */
};

#define MARK_KINDS 4

struct work {
	const struct dump *dump;
	struct summary *summary;
	unsigned extras;
	GHashTable *edges;	       /* a set of struct edge */
	struct edge **last_edge;       /* by callee; most calls come from the last caller */
	GHashTable *marks[MARK_KINDS]; /* struct mark, by name */
};

static guint hash_edge(const void *key)
{
	const struct edge *edge = key;

	return (guint)(edge->caller * 0x9e3779b1 + edge->callee);
}

static gboolean edges_equal(const void *left, const void *right)
{
	const struct edge *a = left;
	const struct edge *b = right;

	return a->caller == b->caller && a->callee == b->callee;
}

static void free_spans(void *value)
{
	struct open_spans *spans = value;

	g_array_unref(spans->began);
	g_free(spans);
}

static void free_mark(void *value)
{
	struct mark *mark = value;

	g_hash_table_unref(mark->spans);
	g_free(mark);
}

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
		if (!row->durations)
			row->durations = g_array_new(FALSE, FALSE, sizeof(ticks));
		g_array_append_val(row->durations, ticks);
	}
}

static void add_to_function(const struct work *work, struct row *row, const struct event *event)
{
	row->values[CALLS] += event_begins_call(event);
	if (!event_is_timed(event))
		return;
	add_duration(work, row, event->duration);
	row->known |= PARTS;
	row->values[TOTAL] -= MIN(event->recursive, event->duration);
	row->values[SELF] += event->self;
	row->values[INTERRUPTED] += event->absence.interrupted;
	row->values[SWITCHED_OUT] += event->absence.switched_out;
}

static struct edge *find_edge(struct work *work, const struct event *event)
{
	struct edge key = { .caller = event->caller, .callee = event->function };
	struct edge *edge = g_hash_table_lookup(work->edges, &key);

	if (!edge) {
		edge = g_memdup2(&key, sizeof(key));
		g_hash_table_add(work->edges, edge);
	}
	return edge;
}

static void add_to_edge(struct work *work, const struct event *event)
{
	struct edge *edge = work->last_edge[event->function];

	if (!edge || edge->caller != event->caller)
		edge = work->last_edge[event->function] = find_edge(work, event);
	edge->calls += event_begins_call(event);
	edge->timed += event_is_timed(event);
	edge->ticks += event->duration;
}

static void add_to_thread(struct work *work, const struct event *event)
{
	struct row *row = array_at(work->summary->threads, struct row, event->stack);

	if (!row->name) {
		bool is_nmi = event->ring->lane != CW_LANE_MAIN;

		row->name = is_nmi ? "NMI" : dump_thread_name(work->dump, event->thread);
		row->detail = g_strdup_printf(is_nmi ? "CPU %u" : "%u",
					      is_nmi ? event->ring->cpu : event->thread);
		row->known = is_nmi ? 0 : BIT(TOTAL) | BIT(SELF) | BIT(INTERRUPTED);
	}
	row->values[CALLS] += event_begins_call(event);
	row->values[TOTAL] += event->ran;
	row->values[event->in_interrupt ? INTERRUPTED : SELF] += event->ran;
}

static void follow_span(struct work *work, struct mark *mark, struct row *row,
			const struct event *event)
{
	struct open_spans *spans = g_hash_table_lookup(mark->spans, GSIZE_TO_POINTER(event->stack));
	GArray *began;

	if (!spans) {
		spans = g_new0(struct open_spans, 1);
		spans->began = array_new(uint64_t);
		g_hash_table_insert(mark->spans, GSIZE_TO_POINTER(event->stack), spans);
	}
	began = spans->began;
	if (spans->epoch != event->epoch)
		g_array_set_size(began, 0);
	spans->epoch = event->epoch;

	if (event->number == CW_MARK_BEGIN) {
		g_array_append_val(began, event->time);
	} else if (began->len) {
		add_duration(work, row,
			     event->time - g_array_index(began, uint64_t, began->len - 1));
		g_array_set_size(began, began->len - 1);
	}
}

static struct mark *mark_named(struct work *work, unsigned kind, const char *name)
{
	static const char *const kinds[MARK_KINDS] = { "mark", "span", "span", "counter" };
	struct mark *mark = g_hash_table_lookup(work->marks[kind], name);
	struct row *row;

	if (mark)
		return mark;
	mark = g_new(struct mark, 1);
	mark->row = work->summary->marks->len;
	mark->spans = g_hash_table_new_full(NULL, NULL, NULL, free_spans);
	row = array_add(work->summary->marks, struct row);
	row->name = g_strdup(name);
	row->detail = kinds[kind];
	g_hash_table_insert(work->marks[kind], (char *)row->name, mark);
	return mark;
}

static void add_to_mark(struct work *work, const struct event *event)
{
	bool is_end = event->number == CW_MARK_END;
	unsigned kind = is_end ? CW_MARK_BEGIN : event->number % MARK_KINDS;
	struct mark *mark = mark_named(work, kind, event->extras->text);
	struct row *row = &g_array_index(work->summary->marks, struct row, mark->row);

	row->values[CALLS] += !is_end;
	if (kind == CW_MARK_BEGIN)
		follow_span(work, mark, row, event);
}

static void add_event(const struct event *event, void *context)
{
	struct work *work = context;

	add_to_thread(work, event);
	if (event_begins_call(event) || event_is_timed(event)) {
		add_to_function(
			work, &g_array_index(work->summary->functions, struct row, event->function),
			event);
		if (work->extras & WITH_EDGES)
			add_to_edge(work, event);
	} else if (event->kind == CW_LINE_MARK) {
		add_to_mark(work, event);
	}
}

/* Quickselect: moves the value of that rank to its sorted place, with none larger before it. */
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
static void find_percentiles(struct row *row)
{
	static const unsigned percents[] = { 50, 90, 99 };
	uint64_t *durations = (uint64_t *)row->durations->data;
	size_t count = row->durations->len;
	size_t done = 0;

	for (size_t which = 0; which < COUNT(percents); which++) {
		size_t rank = (count * percents[which] + 99) / 100 - 1;

		row->values[P50 + which] = select_rank(durations + done, count - done, rank - done);
		done = rank;
	}
	g_clear_pointer(&row->durations, g_array_unref);
}

static void finish_rows(GArray *rows)
{
	array_for_each(struct row, row, rows) {
		row->known |= BIT(CALLS) | BIT(TIMED);
		row->values[MEAN] = row->values[TIMED] ? row->sum / row->values[TIMED] : 0;
		if (row->durations)
			find_percentiles(row);
	}
}

/* The profile's figures replace those from the trace. */
static struct row *profiled_row(struct summary *summary, size_t function)
{
	struct row *row = &g_array_index(summary->functions, struct row, function);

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
	array_for_each(struct cw_tally, tally, dump->tallies) {
		size_t function = dump_function_of_site(dump, tally->site, AT_THE_END);

		add_tally(profiled_row(summary, function), tally);
	}
	/* A call that is still open is in no tally yet. */
	array_for_each(struct open_frame, frame, dump->frames) {
		if (frame->is_profiled)
			profiled_row(summary, dump_function_at(dump, frame->resume - 1, AT_THE_END))
				->values[CALLS]++;
	}
	array_for_each(struct row, row, summary->functions) {
		uint64_t *values = row->values;

		if (!row->is_profiled || !values[TIMED])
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
	GHashTableIter edges;
	void *edge;

	*summary = (struct summary){ array_new(struct row), array_new(struct row),
				     array_new(struct row), array_new(struct edge) };
	g_array_set_size(summary->functions, (guint)dump_nameless(dump) + 1);
	work.last_edge = g_new0(struct edge *, summary->functions->len);
	work.edges = g_hash_table_new_full(hash_edge, edges_equal, g_free, NULL);
	for (size_t kind = 0; kind < MARK_KINDS; kind++)
		work.marks[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_mark);

	replay_calls(dump, add_event, &work);
	finish_rows(summary->functions);
	finish_rows(summary->threads);
	finish_rows(summary->marks);
	if (source == EITHER_SOURCE)
		add_profile(summary, dump);

	for (size_t i = 0; i < summary->functions->len; i++) {
		struct row *row = &g_array_index(summary->functions, struct row, i);

		row->function = dump_function(dump, i);
		row->name = row->function->full_name;
		row->detail = function_file(row->function);
	}
	for (g_hash_table_iter_init(&edges, work.edges);
	     g_hash_table_iter_next(&edges, &edge, NULL);)
		g_array_append_vals(summary->edges, edge, 1);
	g_free(work.last_edge);
	g_hash_table_unref(work.edges);
	for (size_t kind = 0; kind < MARK_KINDS; kind++)
		g_hash_table_unref(work.marks[kind]);
}
