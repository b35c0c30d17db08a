/* tree.c: grows the call tree, for `report --tree` and for flame graphs. */
#include <glib.h>
#include <string.h>

#include "base/array.h"
#include "model/tree.h"

/* An open call. */
struct place {
	struct node *node;
	unsigned interrupts; /* that it lies in */
};

struct growth {
	const struct dump *dump;
	struct tree tree;
	bool is_merged;
	GHashTable *roots;	 /* by the thread's name */
	GHashTable *children;	 /* a set of the other nodes */
	struct node **last_node; /* by function; most calls come from the same stack as the last */
	GArray *paths;		 /* by stack, a GArray of struct place, from its root */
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

	return a->parent == b->parent && a->function == b->function && a->probe == b->probe;
}

static struct node *add_node(struct growth *growth, struct node node)
{
	struct node *copy = g_memdup2(&node, sizeof(node));

	g_ptr_array_add(growth->tree.nodes, copy);
	return copy;
}

static struct node *root_of(struct growth *growth, const struct event *event)
{
	const char *name = event->ring->lane == CW_LANE_MAIN
				   ? dump_thread_name(growth->dump, event->thread)
				   : "NMI";
	struct node *root;

	name = growth->is_merged ? "" : name;
	root = g_hash_table_lookup(growth->roots, name);
	if (!root) {
		root = add_node(growth, (struct node){ .thread = name });
		g_hash_table_insert(growth->roots, (char *)name, root);
	}
	return root;
}

static struct node *find_child(struct growth *growth, struct node *parent, size_t function,
			       const struct cw_probe_total *probe)
{
	struct node key = {
		.parent = parent, .function = function, .probe = probe, .next = parent->first_child
	};
	struct node *child = g_hash_table_lookup(growth->children, &key);

	if (!child) {
		child = add_node(growth, key);
		parent->first_child = child;
		g_hash_table_add(growth->children, child);
	}
	return child;
}

static struct node *child_of(struct growth *growth, struct node *parent, size_t function)
{
	struct node **last = &growth->last_node[function];

	if (!*last || (*last)->parent != parent)
		*last = find_child(growth, parent, function, NULL);
	return *last;
}

/* The innermost open call, or the handlers that have interrupted it. */
static struct node *context_of(struct growth *growth, const struct place *outer,
			       const struct event *event)
{
	if (event->interrupts > outer->interrupts)
		return find_child(growth, outer->node, INTERRUPTS, NULL);
	return outer->node;
}

static void add_hit(struct growth *growth, const struct place *outer, const struct event *event)
{
	const struct cw_probe_total *probe = dump_probe(growth->dump, event->number);
	struct node *node;

	if (!probe)
		return;
	node = context_of(growth, outer, event);
	if (!growth->dump->has_entries)
		node = child_of(growth, node, event->function);
	find_child(growth, node, event->function, probe)->calls++;
	growth->tree.hits++;
}

static struct node *enter(struct growth *growth, const struct place *outer,
			  const struct event *event)
{
	struct node *node = context_of(growth, outer, event);

	/* Without a graph, all that is known of a stack is the caller. */
	if (!growth->dump->has_entries)
		node = child_of(growth, node, event->caller);
	node = child_of(growth, node, event->function);
	node->calls++;
	return node;
}

static void add_times(struct node *node, const struct event *event)
{
	node->has_times |= event_is_timed(event) || times_total(event->times) > 0;
	node->times.self += event->times->self;
	node->times.interrupted += event->times->interrupted;
	node->times.switched_out += event->times->switched_out;
	node->times.callees += event->times->callees;
}

static void add_event(const struct event *event, void *context)
{
	struct growth *growth = context;
	GArray **path = array_at(growth->paths, GArray *, event->stack);
	struct place place;

	if (!event_begins_call(event) && !event_closes(event) && event->kind != CW_LINE_PROBE)
		return;
	if (!*path) {
		*path = array_new(struct place);
		array_add(*path, struct place)->node = root_of(growth, event);
	}
	place = g_array_index(*path, struct place, (*path)->len - 1);
	if (event->kind == CW_LINE_PROBE) {
		add_hit(growth, &place, event);
		return;
	}
	growth->tree.left_out += event->kind == CW_LINE_CALL && growth->dump->has_entries;

	if (event_begins_call(event))
		place = (struct place){ enter(growth, &place, event), event->interrupts };
	else if ((*path)->len > 1)
		g_array_set_size(*path, (*path)->len - 1);
	if (event->kind == CW_LINE_OPEN)
		g_array_append_val(*path, place);
	if (event->times)
		add_times(place.node, event);
}

/* Calls that keep step with the clock's ticks can sum to less than nothing; their caller has it. */
static void settle(GPtrArray *nodes)
{
	/* A node comes after its parent. */
	for (size_t i = nodes->len; i--;) {
		struct node *node = g_ptr_array_index(nodes, i);
		fine_ticks owed = -node->times.self;

		if (owed <= 0)
			continue;
		node->times.self = 0;
		if (node->parent && node->parent->has_times) {
			node->parent->times.self -= owed;
			node->parent->times.callees += owed;
		}
	}
}

struct tree grow_tree(const struct selection *selection, bool is_merged)
{
	struct growth growth = {
		.dump = selection->dump,
		.tree.nodes = g_ptr_array_new_with_free_func(g_free),
		.is_merged = is_merged,
		.roots = g_hash_table_new(g_str_hash, g_str_equal),
		.children = g_hash_table_new(hash_child, children_equal),
		.last_node = g_new0(struct node *, dump_nameless(selection->dump) + 1),
		.paths = array_new(GArray *),
	};

	growth.tree.findings = replay_selected(selection, add_event, &growth);
	settle(growth.tree.nodes);
	array_for_each(GArray *, path, growth.paths)
		g_clear_pointer(path, g_array_unref);
	g_array_unref(growth.paths);
	g_free(growth.last_node);
	g_hash_table_unref(growth.children);
	g_hash_table_unref(growth.roots);
	return growth.tree;
}

char *probe_label(const struct node *node)
{
	const char *text = node->probe->text;

	return g_strdup_printf("[probe %.*s]", (int)strcspn(text, " "), text);
}
