/* report.c: the verb `report`, which chooses the rows of a summary and their order. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/message.h"
#include "base/options.h"
#include "view/budget.h"
#include "view/report.h"
#include "view/tree.h"
#include "view/verbs.h"

#define BY_NAME COLUMNS

const struct subject_words subjects[SUBJECTS] = {
	[FUNCTIONS] = { "function", "functions", "file", { NULL } },
	[THREADS] = { "thread", "threads", "id", { NULL } },
	[MARKS] = { "mark", "marks", "kind", { "least", "most" } },
	[INTERRUPTS] = { "irq", "interrupts", "cpu", { "period_ns", "jitter_ns" } },
	[OBJECTS] = { "object", "objects", "kind", { NULL } },
	[PROBES] = { "probe", "probes", "variables", { NULL } },
};

const char *const column_names[] = { "calls",	 "timed", "total", "self", "irq",
				     "switched", "min",	  "max",   "mean", "p50",
				     "p90",	 "p99",	  "open",  "name", NULL };

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct row *a = left;
	const struct row *b = right;
	int order = ((const struct report *)context)->order;

	if (order != BY_NAME && a->values[order] != b->values[order])
		return compare_numbers(b->values[order], a->values[order]);
	if (order == SELF && !row_knows(a, SELF) && !row_knows(b, SELF) &&
	    a->values[TOTAL] != b->values[TOTAL])
		return compare_numbers(b->values[TOTAL], a->values[TOTAL]);
	if (order != BY_NAME && a->values[CALLS] != b->values[CALLS])
		return compare_numbers(b->values[CALLS], a->values[CALLS]);
	return strcmp(a->name, b->name) ?: strcmp(a->detail, b->detail);
}

static GArray *arrange(struct report *report, const GArray *all, const bool *chosen)
{
	GArray *rows = array_new(struct row);

	for (size_t i = 0; i < all->len; i++) {
		const struct row *row = &g_array_index(all, struct row, i);

		if (row->name && (row->values[CALLS] || !row->function) && (!chosen || chosen[i]))
			g_array_append_val(rows, *row);
	}
	g_array_sort_with_data(rows, compare_rows, report);
	return g_array_set_size(rows, (guint)MIN(rows->len, report->top));
}

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left;
	const struct edge *b = right;

	if (a->ticks != b->ticks)
		return a->ticks < b->ticks ? 1 : -1;
	if (a->calls != b->calls)
		return compare_numbers(b->calls, a->calls);
	return compare_numbers(a->caller, b->caller) ?: compare_numbers(a->callee, b->callee);
}

const struct function *next_edge(const struct report *report, const struct row *row, bool callers,
				 const struct edge **edge, size_t *place)
{
	while (*place < report->summary.edges->len) {
		*edge = &g_array_index(report->summary.edges, struct edge, (*place)++);
		if (dump_function(&report->dump, callers ? (*edge)->callee : (*edge)->caller) ==
		    row->function)
			return dump_function(&report->dump,
					     callers ? (*edge)->caller : (*edge)->callee);
	}
	return NULL;
}

int64_t range_value(const struct dump *dump, enum subject subject, struct range range,
		    bool is_second)
{
	if (subject == MARKS)
		return is_second ? range.most : range.least;
	return (int64_t)(is_second ? dump_ns(dump, (uint64_t)(range.most - range.least))
				   : fine_ns(dump, fine((uint64_t)range.sum) / range.count));
}

static double parse_budget(const char *text)
{
	double percent = parse_percentage("--budget", text);

	if (percent < 0.0001 || percent > 100)
		die("--budget takes a percentage up to 100, such as 5%%, not '%s'", text);
	return percent;
}

static void parse_options(struct report *report, int argc, char **argv)
{
	static const char *const subject_names[] = { "function", "thread", "mark", "irq",
						     "object",	 "probe",  NULL };
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "csv", no_argument, NULL, 'c' },
		{ "sort", required_argument, NULL, 's' },
		{ "top", required_argument, NULL, 'n' },
		{ "by", required_argument, NULL, 'b' },
		{ "tree", no_argument, NULL, 'T' },
		{ "budget", required_argument, NULL, 'B' },
		{ "percentiles", no_argument, NULL, 'p' },
		{ "callers", no_argument, NULL, 'e' },
		{ "callees", no_argument, NULL, 'e' },
		{ "trace", no_argument, NULL, 't' },
		SELECTION_OPTIONS,
		RAW_OPTION,
		DUMP_OPTION,
		{ 0 },
	};

	for (int option; (option = next_option(argc, argv, "", options)) != -1;) {
		if (option == 'j' || option == 'c')
			report->format = (char)option;
		else if (option == 's')
			report->order = parse_choice("--sort", optarg, column_names);
		else if (option == 'n')
			report->top = parse_number("--top", optarg, 1, UINT32_MAX);
		else if (option == 'b')
			report->subject = (enum subject)parse_choice("--by", optarg, subject_names);
		else if (option == 'B')
			report->budget = parse_budget(optarg);
		else if (option == 'D')
			report->which_dump = parse_dump_number(optarg);
		else if (option == 't')
			report->source = TRACE_ONLY;
		question_take_option(&report->question, option, optarg);
		report->as_tree |= option == 'T';
		report->wide |= option == 'p';
		report->with_edges |= option == 'e';
	}
	if (report->subject != FUNCTIONS && (report->question.functions || report->with_edges))
		die("--function and --callers go with rows of functions, not with --by %s",
		    subject_names[report->subject]);
	if (report->as_tree &&
	    (report->subject != FUNCTIONS || report->with_edges || report->wide ||
	     report->format == 'c' || report->order != SELF || report->budget))
		die("--tree takes only a selection, --top, --raw and --json");
	if (report->budget && (question_needs_trace(&report->question) ||
			       report->question.functions || report->format == 'c'))
		die("--budget is for a whole profile, so it takes no selection, and no --csv");
	if (report->with_edges && report->format == 'c')
		die("callers and callees do not fit in CSV; use --json");
}

static unsigned extras_for(const struct report *report)
{
	bool by_percentile = report->order >= P50 && report->order <= P99;

	return (report->with_edges ? WITH_EDGES : 0) |
	       (report->format || report->wide || by_percentile ? WITH_PERCENTILES : 0);
}

static void print_summary(struct report *report, const struct selection *selection)
{
	struct summary *summary = &report->summary;

	summarise(summary, selection, source_for(&report->question, &report->dump, report->source),
		  extras_for(report));
	g_array_sort(summary->edges, compare_edges);
	report->rows[FUNCTIONS] = arrange(report, summary->functions, selection->functions);
	report->rows[THREADS] = arrange(report, summary->threads, NULL);
	report->rows[MARKS] = arrange(report, summary->marks, NULL);
	report->rows[INTERRUPTS] = arrange(report, summary->interrupts, NULL);
	report->rows[PROBES] = arrange(report, summary->probes, NULL);
	report->rows[OBJECTS] = arrange(report, summary->objects, NULL);
	if (question_needs_trace(&report->question) && !report->rows[report->subject]->len)
		warn("nothing in the trace matches these options");
	if (report->format == 'j')
		print_report_json(report, selection);
	else if (report->format == 'c')
		print_report_csv(report);
	else
		print_report_text(report, selection);
}

int verb_report(int argc, char **argv)
{
	struct report report = { .order = SELF, .top = UINT64_MAX };
	struct selection selection;
	char **paths;

	parse_options(&report, argc, argv);
	paths = operands(argc, argv, 2);
	dump_open(&report.dump, paths[0], paths[1], report.which_dump);
	selection = select_in(&report.dump, &report.question);
	if (report.budget)
		report.budget_patterns = patterns_for_budget(&report.dump, report.budget);

	if (report.as_tree) {
		print_tree(&selection, report.top, report.format == 'j');
	} else if (report.budget && !report.format) {
		put_terminal_text(stdout, report.budget_patterns);
		putchar('\n');
	} else {
		print_summary(&report, &selection);
	}
	selection_free(&selection);
	return dump_status(&report.dump);
}
