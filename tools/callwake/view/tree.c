/* tree.c: prints the call tree, with the longest callee of each call first. */
#include <glib.h>
#include <stdio.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/message.h"
#include "model/merge.h"
#include "model/summary.h"
#include "model/tree.h"
#include "view/overhead.h"
#include "view/tree.h"

#define MAX_INDENT 60

/* A function, a thread, a probe, or a part of a call that is no function's. */
struct line {
	const char *name;
	const struct function *function;
	const struct node *node; /* whose children come under it; may be NULL */
	unsigned depth;
	uint64_t calls;
	bool has_times;
	fine_ticks total;
	fine_ticks self;
};

static fine_ticks total_of_children(const struct node *node)
{
	fine_ticks total = 0;

	for (const struct node *child = node ? node->first_child : NULL; child; child = child->next)
		total += times_total(&child->times) +
			 (child->function == INTERRUPTS ? total_of_children(child) : 0);
	return total;
}

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = left;
	const struct line *b = right;

	if (a->total != b->total)
		return a->total < b->total ? 1 : -1;
	return compare_numbers(b->calls, a->calls) ?: g_strcmp0(a->name, b->name);
}

/* With these two parts, the lines under a call add up to it. */
static void add_absences(GArray *lines, const struct node *node, const struct node *handlers)
{
	fine_ticks in_handlers = total_of_children(handlers);
	fine_ticks interrupted = MAX(node->times.interrupted, in_handlers);

	if (interrupted > 0 || handlers)
		*array_add(lines, struct line) = (struct line){ .name = "[interrupts]",
								.node = handlers,
								.has_times = interrupted > 0,
								.total = interrupted,
								.self = interrupted - in_handlers };
	if (node->times.switched_out > 0)
		*array_add(lines, struct line) = (struct line){ .name = "[switched out]",
								.has_times = true,
								.total = node->times.switched_out,
								.self = node->times.switched_out };
}

static GArray *lines_under(const struct dump *dump, const struct node *node)
{
	GArray *lines = array_new(struct line);
	const struct node *handlers = NULL;

	for (const struct node *child = node->first_child; child; child = child->next) {
		const struct function *function = dump_function(dump, child->function);

		if (child->function == INTERRUPTS)
			handlers = child;
		else if (child->probe)
			*array_add(lines, struct line) =
				(struct line){ .name = probe_label(child), .calls = child->calls };
		else
			*array_add(lines, struct line) = (struct line){
				.name = function->full_name,
				.function = function,
				.node = child,
				.calls = child->calls,
				.has_times = child->has_times,
				.total = MAX(times_total(&child->times), child->times.self),
				.self = child->times.self,
			};
	}
	add_absences(lines, node, handlers);
	return lines;
}

/* Puts the first `top` of the lines on a stack, so that they come off it in order. */
static void push_lines(GArray *stack, GArray *lines, unsigned depth, uint64_t top)
{
	g_array_sort(lines, compare_lines);
	for (size_t i = MIN(lines->len, top); i-- > 0;) {
		g_array_index(lines, struct line, i).depth = depth;
		g_array_append_val(stack, g_array_index(lines, struct line, i));
	}
	g_array_unref(lines);
}

static GArray *first_lines(const struct dump *dump, const struct tree *tree, bool is_merged)
{
	GArray *lines;

	if (is_merged && tree->nodes->len)
		return lines_under(dump, g_ptr_array_index(tree->nodes, 0));
	lines = array_new(struct line);
	for (size_t i = 0; i < tree->nodes->len; i++) {
		const struct node *root = g_ptr_array_index(tree->nodes, i);

		if (!root->parent)
			*array_add(lines, struct line) =
				(struct line){ .name = root->thread,
					       .node = root,
					       .has_times = dump->has_entries,
					       .total = total_of_children(root) };
	}
	return lines;
}

static void print_text(const struct dump *dump, const struct line *line)
{
	const uint64_t times[] = { fine_ns(dump, line->total), fine_ns(dump, line->self) };

	printf(line->calls ? "%9lu" : "         ", line->calls);
	for (size_t i = 0; i < COUNT(times); i++) {
		if (line->has_times)
			printf(" %7lu.%03lu", times[i] / 1000, times[i] % 1000);
		else
			printf(" %11s", "-");
	}
	printf("  %*s", 2 * (int)MIN(line->depth, MAX_INDENT), "");
	if (line->function && line->function->shares_its_name) {
		put_terminal_text(stdout, function_file(line->function));
		putchar(':');
	}
	put_terminal_text(stdout, line->name);
	putchar('\n');
}

static void print_json(const struct dump *dump, const struct line *line)
{
	printf("\n  {\"depth\": %u, \"name\": ", line->depth);
	put_json_string(stdout, line->name);
	fputs(", \"file\": ", stdout);
	put_json_string(stdout, line->function ? function_file(line->function) : "");
	printf(line->has_times ? ", \"calls\": %lu, \"total_ns\": %lu, \"self_ns\": %lu}"
			       : ", \"calls\": %lu, \"total_ns\": null, \"self_ns\": null}",
	       line->calls, fine_ns(dump, line->total), fine_ns(dump, line->self));
}

static void print_heading(const struct selection *selection, const struct tree *tree, bool as_json)
{
	const struct dump *dump = selection->dump;
	struct counts all = dump_counts(dump, ALL_CPUS);
	uint64_t overhead_ns = fine_ns(dump, tree->findings.overhead);
	g_autofree char *remark = describe_overhead(overhead_ns, false, selection->limits.is_raw);

	if (as_json)
		printf("{\"events\": %lu, \"lost\": %lu, \"made\": %lu, \"overhead_ns\": %lu, "
		       "\"unhooked\": %lu,\n \"tree\": [",
		       all.kept, all.lost, all.made, overhead_ns, dump_unhooked(dump));
	else
		printf("# events: made %lu, kept %lu, lost %lu\n# %s\n%9s %11s %11s  function\n",
		       all.made, all.kept, all.lost, remark, "calls", "total us", "self us");
}

void print_tree(const struct selection *selection, uint64_t top, bool as_json)
{
	struct dump *dump = selection->dump;
	/* Whoever names a root asks about that function, whichever threads call it. */
	bool is_merged = selection->roots;
	g_autoptr(GArray) stack = array_new(struct line);
	struct tree tree;

	if (!dump->is_counted)
		dump_count(dump);
	if (dump->tallies->len && !dump_counts(dump, ALL_CPUS).made)
		die("a profile has no stacks; record with `graph` for --tree");
	tree = grow_tree(selection, is_merged);
	warn_of_unhooked(dump, dump_unhooked(dump), &tree.findings);
	warn_of_coarse_clock(selection, &tree.findings);
	print_heading(selection, &tree, as_json);
	push_lines(stack, first_lines(dump, &tree, is_merged), 0, top);
	for (bool is_first = true; stack->len; is_first = false) {
		struct line line = g_array_index(stack, struct line, stack->len - 1);

		g_array_set_size(stack, stack->len - 1);
		if (as_json && !is_first)
			putchar(',');
		(as_json ? print_json : print_text)(dump, &line);
		if (line.node)
			push_lines(stack, lines_under(dump, line.node), line.depth + 1, top);
	}
	if (as_json)
		puts("]}");
	g_ptr_array_unref(tree.nodes);
}
