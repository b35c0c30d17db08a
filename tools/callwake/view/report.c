/* report.c: the summary as a table, as JSON or as CSV. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/message.h"
#include "base/options.h"
#include "model/summary.h"
#include "view/budget.h"
#include "view/findings.h"
#include "view/overhead.h"
#include "view/tree.h"
#include "view/verbs.h"

#define BY_NAME COLUMNS

enum subject {
	FUNCTIONS,
	THREADS,
	MARKS,
	INTERRUPTS,
	OBJECTS,
	PROBES,
	SUBJECTS
};

static const struct {
	const char *name;
	const char *plural;
	const char *detail;
} subjects[] = { { "function", "functions", "file" }, { "thread", "threads", "id" },
		 { "mark", "marks", "kind" },	      { "irq", "interrupts", "cpu" },
		 { "object", "objects", "kind" },     { "probe", "probes", "variables" } };

/* In the order of enum column. */
static const char *const column_names[] = { "calls",	"timed", "total", "self", "irq",
					    "switched", "min",	 "max",	  "mean", "p50",
					    "p90",	"p99",	 "open",  "name", NULL };

struct report {
	struct dump dump;
	struct summary summary;
	GArray *rows[SUBJECTS]; /* struct row: those that are printed, in order */
	enum subject subject;
	enum source source;
	int order;
	uint64_t top;
	char format;
	bool wide;
	bool with_edges;
	bool as_tree;
	double budget; /* in percent, or 0 */
	char *budget_patterns;
	struct question question;
	unsigned which_dump;
};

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

/* The next caller or callee of a row's function, from *place on. */
static const struct function *next_edge(const struct report *report, const struct row *row,
					bool callers, const struct edge **edge, size_t *place)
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

static void print_json_field(const char *key, const char *text, const char *separator)
{
	printf("%s\"%s\": ", separator, key);
	put_json_string(stdout, text);
}

static void print_json_edges(const struct report *report, const struct row *row, bool callers)
{
	const struct function *other;
	const struct edge *edge;
	const char *separator = "";

	printf(", \"%s\": [", callers ? "callers" : "callees");
	for (size_t place = 0; (other = next_edge(report, row, callers, &edge, &place));) {
		printf("%s{", separator);
		print_json_field("name", other->full_name, "");
		print_json_field("file", function_file(other), ", ");
		printf(edge->has_time ? ", \"calls\": %lu, \"total_ns\": %lu}"
				      : ", \"calls\": %lu, \"total_ns\": null}",
		       edge->calls, fine_ns(&report->dump, edge->ticks));
		separator = ", ";
	}
	putchar(']');
}

/* An interrupt's period and jitter, or a counter's least and greatest values. */
static const char *const range_names[SUBJECTS][2] = {
	[MARKS] = { "least", "most" },
	[INTERRUPTS] = { "period_ns", "jitter_ns" },
};

static int64_t range_value(const struct dump *dump, enum subject subject, struct range range,
			   bool is_second)
{
	if (subject == MARKS)
		return is_second ? range.most : range.least;
	return (int64_t)(is_second ? dump_ns(dump, (uint64_t)(range.most - range.least))
				   : fine_ns(dump, fine((uint64_t)range.sum) / range.count));
}

static void print_json_row(const struct report *report, enum subject subject, const struct row *row)
{
	print_json_field("name", row->name, "{");
	print_json_field(subjects[subject].detail, row->detail, ", ");
	if (subject == PROBES) {
		print_json_field("place", row->name, ", ");
		printf(", \"hits\": %lu}", row->values[CALLS]);
		return;
	}
	if (row->function && row->function->module)
		print_json_field("module", row->function->module, ", ");
	for (enum column column = 0; column < COLUMNS; column++) {
		printf(", \"%s%s\": ", column_names[column], column < TOTAL ? "" : "_ns");
		if (row_knows(row, column))
			printf("%lu", row->values[column]);
		else
			fputs("null", stdout);
	}
	for (size_t i = 0; i < 2 && range_names[subject][i]; i++) {
		printf(", \"%s\": %s", range_names[subject][i], row->range.count ? "" : "null");
		if (row->range.count)
			printf("%ld", range_value(&report->dump, subject, row->range, i));
	}
	if (row->function)
		print_json_field("source", row->is_profiled ? "profile" : "trace", ", ");
	if (row->function && report->with_edges) {
		print_json_edges(report, row, true);
		print_json_edges(report, row, false);
	}
	putchar('}');
}

static void print_json(const struct report *report, const struct selection *selection)
{
	const struct dump *dump = &report->dump;
	struct counts all = dump_counts(dump, ALL_CPUS);

	printf("{\"events\": %lu, \"lost\": %lu, \"made\": %lu, \"profile_lost\": %lu,\n"
	       " \"overhead_ns\": %lu, \"unhooked\": %lu,",
	       all.kept, all.lost, all.made, dump_untallied(dump), report->summary.overhead_ns,
	       report->summary.unhooked);
	if (report->budget_patterns) {
		print_json_field("budget", report->budget_patterns, " ");
		putchar(',');
	}
	print_findings_json(selection);
	fputs("\n \"cpus\": [", stdout);
	array_for_each(struct ring, ring, dump->rings) {
		struct counts counts = dump_counts(dump, ring->cpu_index);

		if (ring->is_first_of_cpu)
			printf("%s\n  {\"cpu\": %u, \"events\": %lu, \"lost\": %lu, \"made\": %lu}",
			       ring->index ? "," : "", ring->cpu, counts.kept, counts.lost,
			       counts.made);
	}
	for (enum subject subject = 0; subject < SUBJECTS; subject++) {
		printf("],\n \"%s\": [", subjects[subject].plural);
		for (size_t i = 0; i < report->rows[subject]->len; i++) {
			fputs(i ? ",\n  " : "\n  ", stdout);
			print_json_row(report, subject,
				       &g_array_index(report->rows[subject], struct row, i));
		}
	}
	puts("]}");
}

static void print_csv(const struct report *report)
{
	uint64_t lost = dump_counts(&report->dump, ALL_CPUS).lost + dump_untallied(&report->dump);

	printf("name,%s,module", subjects[report->subject].detail);
	for (enum column column = 0; column < COLUMNS; column++)
		printf(",%s%s", column_names[column], column < TOTAL ? "" : "_ns");
	for (size_t i = 0; i < 2 && range_names[report->subject][i]; i++)
		printf(",%s", range_names[report->subject][i]);
	array_for_each(struct row, row, report->rows[report->subject]) {
		putchar('\n');
		put_csv_field(stdout, row->name);
		putchar(',');
		put_csv_field(stdout, row->detail);
		putchar(',');
		put_csv_field(stdout, (row->function ? row->function->module : NULL) ?: "");
		for (enum column column = 0; column < COLUMNS; column++)
			printf(row_knows(row, column) ? ",%lu" : ",", row->values[column]);
		for (size_t i = 0; i < 2 && range_names[report->subject][i]; i++) {
			putchar(',');
			if (row->range.count)
				printf("%ld",
				       range_value(&report->dump, report->subject, row->range, i));
		}
	}
	putchar('\n');
	if (lost)
		warn("%lu events were lost, and are in no row", lost);
}

static void print_name(const char *name, const char *detail, const char *module)
{
	put_terminal_text(stdout, name);
	if (*detail) {
		fputs(" (", stdout);
		put_terminal_text(stdout, detail);
		putchar(')');
	}
	if (module) {
		fputs(" [", stdout);
		put_terminal_text(stdout, module);
		putchar(']');
	}
}

static bool is_shown(const struct report *report, enum subject subject, enum column column)
{
	if (subject == PROBES ||
	    (subject >= INTERRUPTS && column >= SELF && column <= SWITCHED_OUT))
		return false;
	return column >= TOTAL && ((report->wide && column <= P99) ||
				   (int)column == report->order || column <= LONGEST);
}

static void print_time(bool is_known, uint64_t ns)
{
	if (is_known)
		printf(" %7lu.%03lu", ns / 1000, ns % 1000);
	else
		printf(" %11s", "-");
}

static void print_edges(const struct report *report, const struct row *row, bool callers)
{
	const struct function *other;
	const struct edge *edge;

	for (size_t place = 0; (other = next_edge(report, row, callers, &edge, &place));) {
		printf("%9lu", edge->calls);
		print_time(edge->has_time, fine_ns(&report->dump, edge->ticks));
		printf("      %s ", callers ? "called by" : "calls    ");
		print_name(other->full_name, function_file(other), other->module);
		putchar('\n');
	}
}

/* Where a row has no times at all, its dashes say so. */
static uint64_t count_untimed(const struct row *row)
{
	return (row->values[TIMED] || row->values[OPEN]) && row->values[TIMED] < row->values[CALLS]
		       ? row->values[CALLS] - row->values[TIMED]
		       : 0;
}

static void print_range(const struct dump *dump, enum subject subject, struct range range)
{
	int64_t first = range.count ? range_value(dump, subject, range, false) : 0;
	int64_t second = range.count ? range_value(dump, subject, range, true) : 0;

	if (range.count && subject == MARKS)
		printf(", from %ld to %ld", first, second);
	else if (range.count)
		printf(", every %ld.%03ld us, jitter %ld.%03ld us", first / 1000, first % 1000,
		       second / 1000, second % 1000);
}

static void print_counts(const struct report *report)
{
	const struct dump *dump = &report->dump;
	struct counts all = dump_counts(dump, ALL_CPUS);

	printf("# events: made %lu, kept %lu, lost %lu\n", all.made, all.kept, all.lost);
	if (has_times(&report->summary)) {
		g_autofree char *remark = describe_overhead(report->summary.overhead_ns,
							    report->summary.overhead_may_be_more,
							    report->question.is_raw);

		printf("# %s\n", remark);
	}
	if (dump_untallied(dump))
		printf("# %lu calls found no room in the profile\n", dump_untallied(dump));
}

static void print_table(const struct report *report, enum subject subject)
{
	printf("%9s", subject == PROBES ? "hits" : "calls");
	for (enum column column = 0; column < COLUMNS; column++) {
		if (is_shown(report, subject, column))
			printf(" %8s us", column_names[column]);
	}
	printf("  %s\n", subjects[subject].name);

	array_for_each(struct row, row, report->rows[subject]) {
		printf("%9lu", row->values[CALLS]);
		for (enum column column = 0; column < COLUMNS; column++) {
			if (is_shown(report, subject, column))
				print_time(row_knows(row, column), row->values[column]);
		}
		fputs("  ", stdout);
		print_name(row->name, row->detail, row->function ? row->function->module : NULL);
		print_range(&report->dump, subject, row->range);
		printf(count_untimed(row) ? ", %lu not timed\n" : "\n", count_untimed(row));
		if (row->function && report->with_edges) {
			print_edges(report, row, true);
			print_edges(report, row, false);
		}
	}
}

/* Unless other rows were asked for, the findings come too, with the rows that go with them. */
static void print_text(const struct report *report, const struct selection *selection)
{
	const struct dump *dump = &report->dump;
	bool is_whole = report->subject == FUNCTIONS && !question_needs_trace(&report->question);
	const bool goes_along[SUBJECTS] = { [INTERRUPTS] = dump->peaks[CW_PEAK_IRQSOFF].all,
					    [OBJECTS] = dump->peaks[CW_PEAK_WAKEUP].all,
					    [PROBES] = true };

	print_counts(report);
	if (!is_whole || !has_findings(dump) || report->rows[FUNCTIONS]->len)
		print_table(report, report->subject);
	if (!is_whole)
		return;
	print_findings(selection);
	for (enum subject subject = 0; subject < SUBJECTS; subject++) {
		if (goes_along[subject] && report->rows[subject]->len) {
			putchar('\n');
			print_table(report, subject);
		}
	}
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
		print_json(report, selection);
	else if (report->format == 'c')
		print_csv(report);
	else
		print_text(report, selection);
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
