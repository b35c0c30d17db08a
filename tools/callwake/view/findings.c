/* findings.c: prints the peaks and the coverage as text. */
#include <stdio.h>

#include "base/array.h"
#include "base/escape.h"
#include "model/chain.h"
#include "model/coverage.h"
#include "model/summary.h"
#include "view/findings.h"

#define CALLS_SHOWN 8

bool has_findings(const struct dump *dump)
{
	return dump->peaks[CW_PEAK_IRQSOFF].all || dump->peaks[CW_PEAK_WAKEUP].all ||
	       dump->peaks[CW_PEAK_STACK].all || dump->coverage || dump->probes;
}

static int compare_totals(const void *left, const void *right)
{
	const struct row *a = left;
	const struct row *b = right;

	return compare_numbers(b->values[TOTAL], a->values[TOTAL])
		       ?: compare_numbers(b->values[CALLS], a->values[CALLS]);
}

GArray *calls_in_worst(struct dump *dump, enum cw_peak_kind kind)
{
	struct selection selection = { .dump = dump };
	GArray *rows = array_new(struct row);
	struct summary summary;

	if (!find_worst(dump, kind, &selection.limits))
		return rows;
	summarise(&summary, &selection, TRACE_ONLY, WITHOUT_WARNINGS);
	array_for_each(struct row, row, summary.functions) {
		if (row->values[TIMED] || (row->values[CALLS] && !row_knows(row, TOTAL)))
			g_array_append_val(rows, *row);
	}
	summary_free(&summary);
	selection_free(&selection);
	g_array_sort(rows, compare_totals);
	return rows;
}

uint64_t tracers_longest(const struct dump *dump)
{
	uint64_t ticks = 0;

	array_for_each(struct peak, peak, dump->peaks[CW_PEAK_IRQSOFF].all)
		ticks = MAX(ticks, peak->is.own);
	return ticks;
}

const char *waker_name(const struct dump *dump, const struct peak *peak)
{
	return peak->is.cause ? dump_thread_name(dump, peak->is.cause) : "an interrupt";
}

static void print_ns(const char *before, uint64_t ns, const char *after)
{
	printf("%s%lu.%03lu us%s", before, ns / 1000, ns % 1000, after);
}

static void print_text(const char *before, const char *text, const char *after)
{
	fputs(before, stdout);
	put_terminal_text(stdout, text);
	fputs(after, stdout);
}

static void print_stack(const struct dump *dump, const struct peak *peak, size_t chain)
{
	g_autoptr(GArray) calls = calls_of_chain(dump, peak, chain);
	const char *separator = chain ? "  ended in  " : "  began in  ";

	array_for_each(struct chained_call, call, calls) {
		print_text(separator, call->function->name, "");
		if (call->times > 1)
			printf(" (%u times)", call->times);
		separator = " <- ";
	}
	puts(peak->is.chains[chain].flags & CW_CHAIN_IS_CUT ? " <- ..." : "");
}

static void print_calls(struct dump *dump, enum cw_peak_kind kind)
{
	g_autoptr(GArray) rows = calls_in_worst(dump, kind);

	for (size_t i = 0; i < MIN(rows->len, CALLS_SHOWN); i++) {
		const struct row *row = &g_array_index(rows, struct row, i);

		print_text(i ? "            " : "  calls     ", row->name, "");
		printf(", %lu time%s", row->values[CALLS], row->values[CALLS] == 1 ? "" : "s");
		if (row_knows(row, TOTAL))
			print_ns(", ", row->values[TOTAL], "");
		putchar('\n');
	}
}

static void print_irqsoff(struct dump *dump)
{
	putchar('\n');
	if (!dump_worst(dump, CW_PEAK_IRQSOFF))
		puts("irqsoff: no stretch was seen; a port has to report its masks and handlers");
	array_for_each(struct peak, peak, dump->peaks[CW_PEAK_IRQSOFF].all) {
		if (!peak->is.size)
			continue;
		print_ns("irqsoff: ", dump_ns(dump, peak->is.size), "");
		printf(" on CPU %u", peak->is.cpu);
		if (peak->is.whole > peak->is.size)
			print_ns(", or ", dump_ns(dump, peak->is.whole), " with the tracer's cost");
		print_text(", in ", dump_thread_name(dump, peak->is.cause), "\n");
		print_stack(dump, peak, 0);
		print_stack(dump, peak, 1);
		if (peak == dump_worst(dump, CW_PEAK_IRQSOFF))
			print_calls(dump, CW_PEAK_IRQSOFF);
	}
	print_ns("irqsoff: the tracer's own longest was ", dump_ns(dump, tracers_longest(dump)),
		 "\n");
}

static void print_wakeup(struct dump *dump)
{
	const struct peak *peak = dump_worst(dump, CW_PEAK_WAKEUP);

	putchar('\n');
	if (dump->peaks[CW_PEAK_WAKEUP].missed)
		printf("wakeup: %lu wake-ups found no room, and were not timed\n",
		       dump->peaks[CW_PEAK_WAKEUP].missed);
	if (!peak) {
		puts("wakeup: no wait was seen; a port has to report its wake-ups");
		return;
	}
	print_text("wakeup: ", peak->is.name, "");
	print_ns(" waited ", dump_ns(dump, peak->is.size), "");
	printf(" for CPU %u", peak->is.cpu);
	print_text(", once ", waker_name(dump, peak), " had woken it\n");
	array_for_each(struct cw_link, link, peak->links[0]) {
		print_text("  instead   ", dump_thread_name(dump, link->what), "");
		print_ns(" ran for ", dump_ns(dump, link->amount), "\n");
	}
	if (peak->is.chains[0].flags & CW_CHAIN_IS_CUT)
		puts("  instead   more, which was not kept");
	print_calls(dump, CW_PEAK_WAKEUP);
}

static void print_deepest(const struct dump *dump, const struct peak *peak)
{
	g_autoptr(GArray) calls = calls_of_chain(dump, peak, 0);
	uint64_t left = peak->is.size;

	printf("\nmaxstack: %lu", peak->is.size);
	if (peak->is.whole)
		printf(" of %lu", peak->is.whole);
	print_text(" bytes in ", peak->is.name, "\n");
	printf("%9s %9s  %s\n", "depth", "bytes", "function");
	array_for_each(struct chained_call, call, calls) {
		bool is_innermost = (char *)call == calls->data;

		printf(is_innermost ? "%9lu         ?" : "%9lu %9lu", left, call->bytes);
		print_text("  ", call->function->full_name, "");
		printf(call->times > 1 ? ", %u times\n" : "\n", call->times);
		left -= MIN(left, call->bytes);
	}
	if (left || peak->is.chains[0].flags & CW_CHAIN_IS_CUT)
		printf("%9lu %9lu  %s\n", left, left,
		       peak->is.chains[0].flags & CW_CHAIN_IS_CUT ? "(the chain is not whole)"
								  : "(outer calls)");
}

static void print_maxstack(const struct dump *dump)
{
	const struct peaks *peaks = &dump->peaks[CW_PEAK_STACK];

	if (!peaks->all->len)
		puts("\nmaxstack: no chosen function was called");
	array_for_each(struct peak, peak, peaks->all)
		print_deepest(dump, peak);
	if (peaks->missed)
		printf("\nmaxstack: %lu threads found no room, and were not measured\n",
		       peaks->missed);
}

static void print_coverage(const struct selection *selection)
{
	static const char *const labels[] = {
		[MISSED] = "  never ran  ", [UNKNOWN] = "  unknown    "
	};
	g_autoptr(GArray) all = find_coverage(selection);
	size_t counts[COVERAGES] = { 0 };

	array_for_each(struct covered_function, function, all)
		counts[function->coverage]++;
	printf("\ncover: %zu functions ran, %zu never did, and %zu are unknown as they were inlined\n",
	       counts[RAN], counts[MISSED], counts[UNKNOWN]);
	for (enum coverage coverage = MISSED; coverage < COVERAGES; coverage++) {
		array_for_each(struct covered_function, function, all) {
			if (function->coverage != coverage)
				continue;
			print_text(labels[coverage], function->name, *function->file ? "" : "\n");
			if (*function->file)
				print_text(" (", function->file, ")\n");
		}
	}
}

void print_findings(const struct selection *selection)
{
	struct dump *dump = selection->dump;

	if (dump->peaks[CW_PEAK_IRQSOFF].all)
		print_irqsoff(dump);
	if (dump->peaks[CW_PEAK_WAKEUP].all)
		print_wakeup(dump);
	if (dump->peaks[CW_PEAK_STACK].all)
		print_maxstack(dump);
	if (dump->coverage)
		print_coverage(selection);
}
