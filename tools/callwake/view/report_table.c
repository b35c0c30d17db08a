/* report_table.c: a report as tables for reading. */
#include <stdio.h>

#include "base/array.h"
#include "base/escape.h"
#include "view/findings.h"
#include "view/overhead.h"
#include "view/report.h"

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
void print_report_text(const struct report *report, const struct selection *selection)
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
