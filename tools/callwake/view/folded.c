/* folded.c: a line for each stack, with its own nanoseconds; or its calls, without a graph. */
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/message.h"
#include "base/table.h"
#include "view/export.h"

#define NO_PARENT UINT32_MAX

/* A node's key is its parent and its function; a root's is its thread's name. */
struct folding {
	const struct dump *dump;
	struct table nodes;
	uint64_t *weights;
	size_t weight_count;
	struct path {
		uint32_t *nodes; /* by depth, from its root */
		size_t count;
	} *paths; /* by stack */
	size_t path_count;
	uint64_t left_out; /* calls without a duration, beside others that have one */
};

static uint32_t child_of(struct folding *folding, uint32_t parent, size_t function)
{
	return (uint32_t)table_index(&folding->nodes, (uint64_t)parent << 32 | function, NULL);
}

static void weigh(struct folding *folding, uint32_t node, uint64_t weight)
{
	*ELEMENT(folding->weights, folding->weight_count, node) += weight;
}

static void fold_event(const struct event *event, void *context)
{
	struct folding *folding = context;
	struct path *path = ELEMENT(folding->paths, folding->path_count, event->stack);
	uint32_t *nodes;

	if (!path->count)
		*APPEND(path->nodes, path->count) = (uint32_t)table_index(
			&folding->nodes, (uint64_t)NO_PARENT << 32,
			event->ring->lane == CW_LANE_MAIN
				? dump_thread_name(folding->dump, event->thread)
				: "NMI");
	nodes = ELEMENT(path->nodes, path->count, event->depth + 1) - 1;

	if (event->kind == CW_LINE_OPEN || event->kind == CW_LINE_LEAF)
		nodes[1] = child_of(folding, nodes[0], event->function);
	if (event_is_timed(event))
		weigh(folding, nodes[1], event->self);
	folding->left_out += event->kind == CW_LINE_CALL && folding->dump->has_entries;
	if (event->kind == CW_LINE_CALL && !folding->dump->has_entries)
		weigh(folding,
		      child_of(folding, child_of(folding, nodes[0], event->caller),
			       event->function),
		      1);
}

static void put_stack(const struct folding *folding, size_t node, FILE *out)
{
	static size_t chain[MAX_DEPTH + 3];
	const struct key *keys = folding->nodes.keys;
	size_t depth = 0;

	for (; !keys[node].text; node = keys[node].number >> 32)
		chain[depth++] = (uint32_t)keys[node].number;
	put_escaped(out, *keys[node].text ? keys[node].text : "?", ";");
	while (depth--) {
		const struct function *function = dump_function(folding->dump, chain[depth]);

		putc(';', out);
		if (function->shares_its_name) {
			put_escaped(out, function_file(function), ";");
			putc(':', out);
		}
		put_escaped(out, function->full_name, ";");
	}
}

void export_folded(struct dump *dump, FILE *out)
{
	struct folding folding = { .dump = dump };
	uint64_t lost = dump_counts(dump, ALL_CPUS).lost;
	bool is_empty = true;

	replay_calls(dump, fold_event, &folding);
	for (size_t node = 0; node < folding.weight_count; node++) {
		uint64_t weight = dump->has_entries ? dump_ns(dump, folding.weights[node])
						    : folding.weights[node];

		if (!weight)
			continue;
		/* As the root, since a frame of its own would be too thin to see. */
		if (lost)
			fprintf(out, "[%lu events lost];", lost);
		put_stack(&folding, node, out);
		fprintf(out, " %lu\n", weight);
		is_empty = false;
	}
	if (is_empty && lost)
		fprintf(out, "[%lu events lost] 1\n", lost);
	if (folding.left_out)
		warn("%lu calls that `function` recorded have no duration, and are left out",
		     folding.left_out);
	if (is_empty)
		warn("the trace holds no call that was seen whole, so there are no stacks");

	for (size_t i = 0; i < folding.path_count; i++)
		free(folding.paths[i].nodes);
	free(folding.paths);
	free(folding.weights);
	table_free(&folding.nodes);
}
