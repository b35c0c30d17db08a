/* tree.h: the calls, summed by the stack that they were made in. */
#ifndef MODEL_TREE_H
#define MODEL_TREE_H

#include "model/selection.h"

#define INTERRUPTS SIZE_MAX /* in place of a function: what the handlers call lies under this */

struct node {
	struct node *parent; /* NULL in a root */
	size_t function;
	const struct cw_probe_total *probe; /* if it stands for a probe's hits in that function */
	const char *thread;		    /* only in a root */
	struct node *first_child;
	struct node *next; /* child of the same parent */
	uint64_t calls;
	bool has_times;
	struct times times;
};

struct tree {
	GPtrArray *nodes; /* in the order in which they came, so each after its parent */
	struct findings findings;
	uint64_t left_out; /* calls without a duration, beside others that have one */
	uint64_t hits;	   /* of probes */
};

/* There is a root for each name of a thread, or with `is_merged`, just one. The dump is counted. */
struct tree grow_tree(const struct selection *selection, bool is_merged);

/* Such as "[probe main.c:12]". The caller frees it. */
char *probe_label(const struct node *node);

#endif
