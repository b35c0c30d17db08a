/* folded.c: a line for each stack, with its own nanoseconds; or its calls, without a graph. */
#include <glib.h>
#include <stdio.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/message.h"
#include "view/export.h"

/* The stacks form a tree for each name of a thread. */
struct node {
	struct node *parent; /* NULL in a root */
	size_t function;
	const char *thread; /* only in a root */
	uint64_t weight;
};

struct folding {
	const struct dump *dump;
	GPtrArray *nodes;	 /* in the order in which they came */
	GHashTable *roots;	 /* by the thread's name */
	GHashTable *children;	 /* a set of the other nodes */
	struct node **last_node; /* by function; most calls come from the same stack as the last */
	GArray *paths;	   /* by stack, a GArray of the nodes of its open calls, from its root */
	uint64_t left_out; /* calls without a duration, beside others that have one */
};

static guint hash_child(const void *key)
{
	const struct node *node = key;

	return (guint)((uintptr_t)node->parent * 0x9e3779b1 + node->function);
}

static gboolean children_equal(const void *left, const void *right)
{
	const struct node *a = left;
	const struct node *b = right;

	return a->parent == b->parent && a->function == b->function;
}

static struct node *add_node(struct folding *folding, struct node node)
{
	struct node *copy = g_memdup2(&node, sizeof(node));

	g_ptr_array_add(folding->nodes, copy);
	return copy;
}

static struct node *root_of(struct folding *folding, const struct event *event)
{
	const char *name = event->ring->lane == CW_LANE_MAIN
				   ? dump_thread_name(folding->dump, event->thread)
				   : "NMI";
	struct node *root = g_hash_table_lookup(folding->roots, name);

	if (!root) {
		root = add_node(folding, (struct node){ .thread = name });
		g_hash_table_insert(folding->roots, (char *)name, root);
	}
	return root;
}

static struct node *child_of(struct folding *folding, struct node *parent, size_t function)
{
	struct node key = { .parent = parent, .function = function };
	struct node *child = folding->last_node[function];

	if (child && child->parent == parent)
		return child;
	child = g_hash_table_lookup(folding->children, &key);
	if (!child) {
		child = add_node(folding, key);
		g_hash_table_add(folding->children, child);
	}
	folding->last_node[function] = child;
	return child;
}

static void fold_event(const struct event *event, void *context)
{
	struct folding *folding = context;
	GArray **path = array_at(folding->paths, GArray *, event->stack);
	struct node **call;
	struct node *outer;

	if (!*path) {
		*path = array_new(struct node *);
		*array_add(*path, struct node *) = root_of(folding, event);
	}
	call = array_at(*path, struct node *, event->depth + 1);
	outer = call[-1];

	if (event->kind == CW_LINE_OPEN || event->kind == CW_LINE_LEAF)
		*call = child_of(folding, outer, event->function);
	if (event_is_timed(event))
		(*call)->weight += event->self;
	if (event->kind != CW_LINE_CALL)
		return;
	if (folding->dump->has_entries)
		folding->left_out++;
	else
		child_of(folding, child_of(folding, outer, event->caller), event->function)
			->weight++;
}

static void put_stack(const struct dump *dump, const struct node *node, FILE *out)
{
	g_autoptr(GArray) chain = array_new(size_t);

	for (; node->parent; node = node->parent)
		g_array_append_val(chain, node->function);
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
}

void export_folded(struct dump *dump, FILE *out)
{
	struct folding folding = {
		.dump = dump,
		.nodes = g_ptr_array_new_with_free_func(g_free),
		.roots = g_hash_table_new(g_str_hash, g_str_equal),
		.children = g_hash_table_new(hash_child, children_equal),
		.last_node = g_new0(struct node *, dump_nameless(dump) + 1),
		.paths = array_new(GArray *),
	};
	uint64_t lost = dump_counts(dump, ALL_CPUS).lost;
	bool is_empty = true;

	replay_calls(dump, fold_event, &folding);
	for (size_t i = 0; i < folding.nodes->len; i++) {
		const struct node *node = g_ptr_array_index(folding.nodes, i);
		uint64_t weight = dump->has_entries ? dump_ns(dump, node->weight) : node->weight;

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
	if (folding.left_out)
		warn("%lu calls that `function` recorded have no duration, and are left out",
		     folding.left_out);
	if (is_empty)
		warn("the trace holds no call that was seen whole, so there are no stacks");

	array_for_each(GArray *, path, folding.paths)
		g_clear_pointer(path, g_array_unref);
	g_array_unref(folding.paths);
	g_free(folding.last_node);
	g_hash_table_unref(folding.children);
	g_hash_table_unref(folding.roots);
	g_ptr_array_unref(folding.nodes);
}
