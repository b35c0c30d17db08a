/* report_data.c: a report as JSON or as CSV. */
#include <stdio.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/message.h"
#include "view/findings.h"
#include "view/report.h"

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
	for (size_t i = 0; i < 2 && subjects[subject].range[i]; i++) {
		printf(", \"%s\": %s", subjects[subject].range[i], row->range.count ? "" : "null");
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

void print_report_json(const struct report *report, const struct selection *selection)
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

void print_report_csv(const struct report *report)
{
	uint64_t lost = dump_counts(&report->dump, ALL_CPUS).lost + dump_untallied(&report->dump);

	printf("name,%s,module", subjects[report->subject].detail);
	for (enum column column = 0; column < COLUMNS; column++)
		printf(",%s%s", column_names[column], column < TOTAL ? "" : "_ns");
	for (size_t i = 0; i < 2 && subjects[report->subject].range[i]; i++)
		printf(",%s", subjects[report->subject].range[i]);
	array_for_each(struct row, row, report->rows[report->subject]) {
		putchar('\n');
		put_csv_field(stdout, row->name);
		putchar(',');
		put_csv_field(stdout, row->detail);
		putchar(',');
		put_csv_field(stdout, (row->function ? row->function->module : NULL) ?: "");
		for (enum column column = 0; column < COLUMNS; column++)
			printf(row_knows(row, column) ? ",%lu" : ",", row->values[column]);
		for (size_t i = 0; i < 2 && subjects[report->subject].range[i]; i++) {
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
