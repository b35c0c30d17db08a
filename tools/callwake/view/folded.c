/* folded.c: a line for each stack, with its own nanoseconds; or its calls, without a graph. */
#include <glib.h>
#include <stdio.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/message.h"
#include "model/summary.h"
#include "model/tree.h"
#include "view/export.h"
#include "view/overhead.h"

static void put_stack(const struct dump *dump, const struct node *node, FILE *out)
{
	g_autoptr(GArray) chain = array_new(size_t);
	g_autofree char *probe = node->probe ? probe_label(node) : NULL;

	for (; node->parent; node = node->parent) {
		if (node->function != INTERRUPTS && !node->probe)
			g_array_append_val(chain, node->function);
	}
	put_escaped(out, *node->thread ? node->thread : "?", ";");
	for (size_t i = chain->len; i-- > 0;) {
		const struct function *function =
			dump_function(dump, g_array_index(chain, size_t, i));

		putc(';', out);
		if (function->shares_its_name) {
			put_escaped(out, function_file(function), ";");
			putc(':', out);
		}
		put_escaped(out, function->full_name, ";");
	}
	if (probe) {
		putc(';', out);
		put_escaped(out, probe, ";");
	}
}

void export_folded(const struct selection *selection, FILE *out)
{
	const struct dump *dump = selection->dump;
	struct tree tree = grow_tree(selection, false);
	uint64_t overhead_ns = fine_ns(dump, tree.findings.overhead);
	uint64_t lost = dump_counts(dump, ALL_CPUS).lost;
	bool is_empty = true;

	for (size_t i = 0; i < tree.nodes->len; i++) {
		const struct node *node = g_ptr_array_index(tree.nodes, i);
		uint64_t weight = dump->has_entries ? fine_ns(dump, node->times.self) : node->calls;

		if (!weight)
			continue;
		/* The loss is the root of every stack: by itself it would be too thin to see. */
		if (lost)
			fprintf(out, "[%lu events lost];", lost);
		put_stack(dump, node, out);
		fprintf(out, " %lu\n", weight);
		is_empty = false;
	}
	if (is_empty && lost)
		fprintf(out, "[%lu events lost] 1\n", lost);
	warn_of_coarse_clock(selection, &tree.findings);
	if (tree.left_out)
		warn("%lu calls that `function` recorded have no duration, and are left out",
		     tree.left_out);
	if (tree.hits && dump->has_entries)
		warn("%lu hits of probes have no duration, and are left out", tree.hits);
	if (is_empty) {
		warn("the trace holds no call that took any time, so there are no stacks");
	} else if (dump->has_entries && overhead_ns) {
		g_autofree char *remark =
			describe_overhead(overhead_ns, false, selection->limits.is_raw);

		warn("%s", remark);
	}
	g_ptr_array_unref(tree.nodes);
}
