/* summary.c: adds up calls and times per function, thread and mark. */
#include <glib.h>
#include <string.h>

#include "base/array.h"
#include "base/message.h"
#include "format/tally.h"
#include "model/scheduling.h"
#include "model/summary.h"

#define BIT(column) (1u << (column))
#define TIMES	    (BIT(TOTAL) | BIT(SHORTEST) | BIT(LONGEST) | BIT(MEAN))
#define PARTS	    (BIT(TOTAL) | BIT(SELF) | BIT(INTERRUPTED) | BIT(SWITCHED_OUT) | BIT(OPEN))
#define PERCENTILES (BIT(P50) | BIT(P90) | BIT(P99))

/* A histogram holds 64 bits, and so gets only this many of a tick's fraction. */
#define HISTOGRAM_SHIFT (CW_COST_SHIFT - 8)

/* The spans of one name that one thread has begun and not ended. */
struct open_spans {
	GArray *began;	/* fine_ticks */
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
	struct scheduling *scheduling;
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

void row_add_duration(struct row *row, fine_ticks ticks, unsigned extras)
{
	if (!row->values[TIMED]++ || ticks < row->sums[SHORTEST])
		row->sums[SHORTEST] = ticks;
	if (ticks > row->sums[LONGEST])
		row->sums[LONGEST] = ticks;
	row->sums[MEAN] += ticks;
	row->known |= TIMES;
	if (extras & WITH_PERCENTILES)
		histogram_add(&row->durations,
			      (uint64_t)CLAMP(ticks >> HISTOGRAM_SHIFT, 0, (fine_ticks)UINT64_MAX));
}

static void add_to_function(const struct work *work, struct row *row, const struct event *event)
{
	const struct times *times = event->times;
	fine_ticks total;

	row->values[CALLS] += event_begins_call(event);
	if (!times)
		return;
	total = times_total(times);
	if (event_is_timed(event))
		row_add_duration(row, total, work->extras);
	else if (total <= 0)
		return;
	else
		row->sums[OPEN] += total - times->recursive;
	row->known |= PARTS;
	row->sums[TOTAL] += total - times->recursive;
	row->sums[SELF] += times->self;
	row->sums[INTERRUPTED] += times->interrupted;
	row->sums[SWITCHED_OUT] += times->switched_out;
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
	if (event->times && !event->is_nested) {
		edge->ticks += times_total(event->times);
		edge->has_time |= event_is_timed(event) || edge->ticks > 0;
	}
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
	row->sums[TOTAL] += event->ran;
	row->sums[event->interrupts ? INTERRUPTED : SELF] += event->ran;
}

static void follow_span(struct work *work, struct mark *mark, struct row *row,
			const struct event *event)
{
	struct open_spans *spans = g_hash_table_lookup(mark->spans, GSIZE_TO_POINTER(event->stack));
	fine_ticks now = fine(event->time) - event->overhead;
	GArray *began;

	if (!spans) {
		spans = g_new0(struct open_spans, 1);
		spans->began = array_new(fine_ticks);
		g_hash_table_insert(mark->spans, GSIZE_TO_POINTER(event->stack), spans);
	}
	began = spans->began;
	if (spans->epoch != event->epoch)
		g_array_set_size(began, 0);
	spans->epoch = event->epoch;

	if (event->number == CW_MARK_BEGIN) {
		g_array_append_val(began, now);
	} else if (began->len) {
		fine_ticks ticks = now - g_array_index(began, fine_ticks, began->len - 1);

		row_add_duration(row, ticks, work->extras);
		row->sums[TOTAL] += ticks;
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
	if (kind == CW_MARK_COUNTER && cw_extras_have(event->extras, CW_VALUE_USER))
		range_add(&row->range, (int64_t)cw_extra(event->extras, CW_VALUE_USER));
	if (kind == CW_MARK_BEGIN)
		follow_span(work, mark, row, event);
}

/* A probe counts its hits itself, so the trace need not hold them all. */
static void list_probes(const struct dump *dump, GArray *rows, enum source source)
{
	for (size_t i = 0; dump->probes && i < dump->probes->len; i++) {
		const struct cw_probe_total *probe =
			&g_array_index(dump->probes, struct cw_probe_total, i);
		size_t length = strcspn(probe->text, " ");
		struct row *row = array_at(rows, struct row, i);

		row->name = g_strndup(probe->text, length);
		row->detail = probe->text + length + (probe->text[length] == ' ');
		if (source == EITHER_SOURCE)
			row->values[CALLS] = probe->hits;
	}
}

static void add_to_probe(struct work *work, const struct event *event)
{
	const struct cw_probe_total *probe = dump_probe(work->dump, event->number);

	if (probe)
		array_at(work->summary->probes, struct row,
			 (size_t)(probe - (const struct cw_probe_total *)work->dump->probes->data))
			->values[CALLS]++;
}

static void add_event(const struct event *event, void *context)
{
	struct work *work = context;

	if (!event_is_a_loss(event))
		add_to_thread(work, event);
	work->summary->unhooked += event->kind == CW_LINE_UNHOOKED;
	if (event_begins_call(event) || event->times) {
		add_to_function(
			work, &g_array_index(work->summary->functions, struct row, event->function),
			event);
		if (work->extras & WITH_EDGES)
			add_to_edge(work, event);
	} else if (event->kind == CW_LINE_MARK) {
		add_to_mark(work, event);
	} else if (event->kind == CW_LINE_PROBE) {
		add_to_probe(work, event);
	} else {
		scheduling_follow(work->scheduling, event);
	}
}

static void find_percentiles(struct row *row)
{
	static const unsigned percents[] = { 50, 90, 99 };
	uint64_t values[COUNT(percents)];

	histogram_finish(&row->durations, percents, values, COUNT(percents));
	for (size_t i = 0; i < COUNT(percents); i++) {
		fine_ticks ticks = (fine_ticks)values[i] << HISTOGRAM_SHIFT;

		row->sums[P50 + i] = MAX(MIN(ticks, row->sums[LONGEST]), row->sums[SHORTEST]);
	}
	row->known |= PERCENTILES;
}

/*
 * Calls that keep step with the clock's ticks can sum to less than nothing. That is shown as 0, and
 * so must not swell their caller's own time beyond its total, which was measured by itself. Nor may
 * one call seem longer than all of them.
 */
static void finish_rows(const struct dump *dump, GArray *rows)
{
	array_for_each(struct row, row, rows) {
		fine_ticks absent =
			MAX(row->sums[INTERRUPTED], 0) + MAX(row->sums[SWITCHED_OUT], 0);
		/* Divided as nanoseconds, since dividing the ticks would round it down twice. */
		uint64_t mean = fine_ns(dump, row->sums[MEAN]) / MAX(row->values[TIMED], 1);

		row->known |= BIT(CALLS) | BIT(TIMED);
		if (row->durations.bins)
			find_percentiles(row);
		row->sums[TOTAL] = MAX(row->sums[TOTAL], absent);
		row->sums[SELF] = MIN(row->sums[SELF], row->sums[TOTAL] - absent);
		for (enum column column = SHORTEST; column <= P99; column++)
			row->sums[column] = MIN(row->sums[column], row->sums[TOTAL]);
		for (enum column column = TOTAL; column < COLUMNS; column++)
			row->values[column] = fine_ns(dump, row->sums[column]);
		row->values[MEAN] = MIN(mean, row->values[TOTAL]);
	}
}

struct cw_tally *sum_profile(const struct dump *dump)
{
	struct cw_tally *sums = g_new0(struct cw_tally, dump_nameless(dump) + 1);

	array_for_each(struct cw_tally, tally, dump->tallies)
		cw_tally_add(&sums[dump_function_of_site(dump, tally->site, AT_THE_END)], tally);
	/* A call that is still open is in no tally yet. */
	array_for_each(struct open_frame, frame, dump->frames) {
		if (frame->is_profiled)
			cw_tally_add(&sums[dump_function_at(dump, frame->resume - 1, AT_THE_END)],
				     &frame->so_far);
	}
	return sums;
}

static void set_from_profile(struct row *row, enum column column, int64_t ticks)
{
	if (ticks == CW_NOT_KNOWN)
		return;
	row->sums[column] = fine((uint64_t)ticks);
	row->known |= BIT(column);
}

/* Version 1 kept no sum over recursive calls, but a function without any has its total as that. */
static bool knows_mean(const struct dump *dump, const struct cw_tally *tally, bool is_raw)
{
	if (dump->version == 1)
		return (unsigned __int128)tally->shortest * tally->timed <= (uint64_t)tally->total;
	return !is_raw || !tally->overhead || (!tally->nested && !tally->open);
}

/* The profile's figures replace those from the trace. */
static void take_tally(const struct dump *dump, struct row *row, struct cw_tally tally, bool is_raw)
{
	g_free(row->durations.bins);
	*row = (struct row){ .is_profiled = true };
	row->values[CALLS] = tally.timed + tally.untimed;
	row->values[TIMED] = tally.timed;
	cw_tally_present(&tally, is_raw);
	if (!tally.timed && !tally.open)
		return;
	set_from_profile(row, TOTAL, tally.total);
	set_from_profile(row, SELF, tally.self);
	set_from_profile(row, INTERRUPTED, (int64_t)tally.absence.interrupted);
	set_from_profile(row, SWITCHED_OUT, (int64_t)tally.absence.switched_out);
	set_from_profile(row, SHORTEST, tally.shortest);
	set_from_profile(row, LONGEST, tally.longest);
	set_from_profile(row, OPEN, tally.open);
	if (tally.timed && knows_mean(dump, &tally, is_raw))
		set_from_profile(row, MEAN, MAX(tally.total - tally.open + tally.nested, 0));
}

static void add_profile(struct summary *summary, const struct dump *dump, bool is_raw)
{
	struct cw_tally *sums = sum_profile(dump);
	size_t most_untimed = dump_nameless(dump);
	fine_ticks overhead = 0;

	for (size_t i = 0; i <= dump_nameless(dump); i++) {
		if (sums[i].timed || sums[i].untimed)
			take_tally(dump, &g_array_index(summary->functions, struct row, i), sums[i],
				   is_raw);
		if (sums[i].untimed > sums[most_untimed].untimed)
			most_untimed = i;
		overhead += (fine_ticks)sums[i].timed * dump->profile_cost;
	}
	g_free(sums);
	/* What the trace measured of a function that is in both includes the profile's share. */
	summary->findings.overhead = MAX(summary->findings.overhead, overhead);
	summary->overhead_may_be_more = overhead > 0;
	if (summary->findings.deepest == dump_nameless(dump))
		summary->findings.deepest = most_untimed;
}

enum source source_for(const struct question *question, const struct dump *dump, enum source wanted)
{
	if (!question_needs_trace(question))
		return wanted;
	if (dump->tallies->len && !dump_counts(dump, ALL_CPUS).made)
		die("a profile has only sums, so it takes only --function; `profile` itself takes "
		    "--thread and --cpu");
	return TRACE_ONLY;
}

bool has_times(const struct summary *summary)
{
	array_for_each(struct row, row, summary->functions) {
		if (row_knows(row, TOTAL))
			return true;
	}
	return false;
}

void warn_of_unhooked(const struct dump *dump, uint64_t calls, const struct findings *findings)
{
	g_autofree char *cause =
		g_strdup_printf("; %s fills it", dump_function(dump, findings->deepest)->name);

	if (calls)
		warn("%lu calls found a shadow stack full, so their time counts as their callers'%s",
		     calls, findings->deepest == dump_nameless(dump) ? "" : cause);
}

void warn_of_coarse_clock(const struct selection *selection, const struct findings *findings)
{
	const uint64_t many_calls = 100;
	const uint64_t enough_ticks = 5;

	if (!selection->limits.is_raw && findings->self_timed >= many_calls &&
	    findings->self_timed_cost >> CW_COST_SHIFT < enough_ticks * findings->self_timed)
		warn("a clock of %lu Hz is too slow to measure what %lu records cost in C, so the "
		     "totals around them can be far off; --raw gives the times as they were read",
		     selection->dump->clock_hz, findings->self_timed);
}

void summarise(struct summary *summary, const struct selection *selection, enum source source,
	       unsigned extras)
{
	struct dump *dump = selection->dump;
	struct work work = { .dump = dump, .summary = summary, .extras = extras };
	struct selection of_all_functions = *selection;
	GHashTableIter edges;
	void *edge;

	*summary = (struct summary){ .functions = array_new(struct row),
				     .threads = array_new(struct row),
				     .marks = array_new(struct row),
				     .interrupts = array_new(struct row),
				     .objects = array_new(struct row),
				     .probes = array_new(struct row),
				     .edges = array_new(struct edge) };
	g_array_set_size(summary->functions, (guint)dump_nameless(dump) + 1);
	work.last_edge = g_new0(struct edge *, summary->functions->len);
	work.edges = g_hash_table_new_full(hash_edge, edges_equal, g_free, NULL);
	for (size_t kind = 0; kind < MARK_KINDS; kind++)
		work.marks[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_mark);

	work.scheduling = scheduling_begin(selection, summary, extras);

	of_all_functions.functions = NULL;
	of_all_functions.keeps_run_time = true;
	summary->findings = replay_selected(&of_all_functions, add_event, &work);
	if (source == EITHER_SOURCE)
		add_profile(summary, dump, selection->limits.is_raw);
	finish_rows(dump, summary->functions);
	finish_rows(dump, summary->threads);
	finish_rows(dump, summary->marks);
	finish_rows(dump, summary->interrupts);
	finish_rows(dump, summary->objects);
	list_probes(dump, summary->probes, source);
	finish_rows(dump, summary->probes);
	scheduling_end(work.scheduling);
	summary->overhead_ns = fine_ns(dump, summary->findings.overhead);
	summary->unhooked = MAX(summary->unhooked, dump_unhooked(dump));
	if (!(extras & WITHOUT_WARNINGS)) {
		warn_of_unhooked(dump, summary->unhooked, &summary->findings);
		warn_of_coarse_clock(selection, &summary->findings);
	}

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

void summary_free(struct summary *summary)
{
	g_array_unref(summary->functions);
	g_array_unref(summary->threads);
	g_array_unref(summary->marks);
	g_array_unref(summary->interrupts);
	g_array_unref(summary->objects);
	g_array_unref(summary->probes);
	g_array_unref(summary->edges);
}
