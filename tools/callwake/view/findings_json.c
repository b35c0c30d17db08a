/* findings_json.c: prints the peaks and the coverage as members of the report's JSON. */
#include <stdio.h>

#include "base/array.h"
#include "base/escape.h"
#include "model/chain.h"
#include "model/coverage.h"
#include "model/summary.h"
#include "view/findings.h"

static void print_member(const char *before, const char *key, const char *text)
{
	printf("%s\"%s\": ", before, key);
	put_json_string(stdout, text);
}

/* Each call of a recursion has an element, and an equal share. */
static void print_chain(const struct dump *dump, const struct peak *peak, size_t chain,
			const char *key, bool as_shares)
{
	g_autoptr(GArray) calls = calls_of_chain(dump, peak, chain);
	const char *separator = "";

	printf(", \"%s\": [", key);
	array_for_each(struct chained_call, call, calls) {
		for (unsigned i = 0; i < call->times; i++) {
			fputs(separator, stdout);
			if (as_shares)
				printf("%lu", (call->bytes + i) / call->times);
			else
				put_json_string(stdout, call->function->full_name);
			separator = ", ";
		}
	}
	putchar(']');
}

static void print_calls(struct dump *dump, enum cw_peak_kind kind)
{
	g_autoptr(GArray) rows = calls_in_worst(dump, kind);

	fputs(", \"calls\": [", stdout);
	array_for_each(struct row, row, rows) {
		print_member((char *)row == rows->data ? "{" : ", {", "name", row->name);
		printf(row_knows(row, TOTAL) ? ", \"calls\": %lu, \"total_ns\": %lu}"
					     : ", \"calls\": %lu, \"total_ns\": null}",
		       row->values[CALLS], row->values[TOTAL]);
	}
	putchar(']');
}

static void print_stretch(const struct dump *dump, const struct peak *peak)
{
	printf("\"max_ns\": %lu, \"raw_ns\": %lu, \"cpu\": %u", dump_ns(dump, peak->is.size),
	       dump_ns(dump, peak->is.whole), peak->is.cpu);
	print_member(", ", "thread", dump_thread_name(dump, peak->is.cause));
	print_chain(dump, peak, 0, "stack", false);
	print_chain(dump, peak, 1, "end_stack", false);
}

static void print_irqsoff(struct dump *dump)
{
	const struct peak *worst = dump_worst(dump, CW_PEAK_IRQSOFF);

	putchar('{');
	if (worst)
		print_stretch(dump, worst);
	else
		fputs("\"max_ns\": 0, \"stack\": []", stdout);
	print_calls(dump, CW_PEAK_IRQSOFF);
	printf(", \"tracer_max_ns\": %lu, \"cpus\": [", dump_ns(dump, tracers_longest(dump)));
	array_for_each(struct peak, peak, dump->peaks[CW_PEAK_IRQSOFF].all) {
		if (!peak->is.size)
			continue;
		fputs(peak == worst ? "\n  {" : ",\n  {", stdout);
		print_stretch(dump, peak);
		putchar('}');
	}
	fputs("]}", stdout);
}

static void print_wakeup(struct dump *dump)
{
	const struct peak *peak = dump_worst(dump, CW_PEAK_WAKEUP);

	printf("{\"max_ns\": %lu, \"missed\": %lu", peak ? dump_ns(dump, peak->is.size) : 0,
	       dump->peaks[CW_PEAK_WAKEUP].missed);
	if (!peak) {
		fputs(", \"thread\": null}", stdout);
		return;
	}
	print_member(", ", "thread", peak->is.name);
	print_member(", ", "woken_by", waker_name(dump, peak));
	printf(", \"cpu\": %u, \"ran_instead\": [", peak->is.cpu);
	array_for_each(struct cw_link, link, peak->links[0]) {
		print_member((char *)link == peak->links[0]->data ? "{" : ", {", "thread",
			     dump_thread_name(dump, link->what));
		printf(", \"total_ns\": %lu}", dump_ns(dump, link->amount));
	}
	putchar(']');
	print_calls(dump, CW_PEAK_WAKEUP);
	putchar('}');
}

static void print_stacks_of(const struct dump *dump, const GArray *all)
{
	array_for_each(struct peak, peak, all) {
		print_member((char *)peak == all->data ? "\n  {" : ",\n  {", "thread",
			     peak->is.name);
		printf(peak->is.whole ? ", \"id\": %u, \"bytes\": %lu, \"size\": %lu"
				      : ", \"id\": %u, \"bytes\": %lu, \"size\": null",
		       peak->is.thread, peak->is.size, peak->is.whole);
		print_chain(dump, peak, 0, "chain", false);
		print_chain(dump, peak, 0, "shares", true);
		printf(", \"is_cut\": %s}",
		       peak->is.chains[0].flags & CW_CHAIN_IS_CUT ? "true" : "false");
	}
}

static void print_coverage(const struct selection *selection)
{
	static const char *const keys[] = { "{\"ran\": [", "],\n  \"missed\": [",
					    "],\n  \"unknown\": [" };
	g_autoptr(GArray) all = find_coverage(selection);

	for (enum coverage coverage = 0; coverage < COVERAGES; coverage++) {
		const char *separator = "{";

		fputs(keys[coverage], stdout);
		array_for_each(struct covered_function, function, all) {
			if (function->coverage != coverage)
				continue;
			print_member(separator, "name", function->name);
			print_member(", ", "file", function->file);
			putchar('}');
			separator = ", {";
		}
	}
	fputs("]}", stdout);
}

/* Prints a member's key, and `null` if it has no value. Says whether it has. */
static bool begin_member(const char *key, const void *value)
{
	printf("\n \"%s\": %s", key, value ? "" : "null");
	return value;
}

void print_findings_json(const struct selection *selection)
{
	struct dump *dump = selection->dump;

	if (begin_member("irqsoff", dump->peaks[CW_PEAK_IRQSOFF].all))
		print_irqsoff(dump);
	putchar(',');
	if (begin_member("wakeup", dump->peaks[CW_PEAK_WAKEUP].all))
		print_wakeup(dump);
	putchar(',');
	if (begin_member("coverage", dump->coverage))
		print_coverage(selection);
	printf(",\n \"stacks_missed\": %lu, \"stacks\": [", dump->peaks[CW_PEAK_STACK].missed);
	if (dump->peaks[CW_PEAK_STACK].all)
		print_stacks_of(dump, dump->peaks[CW_PEAK_STACK].all);
	fputs("],", stdout);
}
