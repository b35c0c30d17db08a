/* tree.h: `report --tree`. */
#ifndef VIEW_TREE_H
#define VIEW_TREE_H

#include "model/selection.h"

/* Prints at most `top` callees of each call. */
void print_tree(const struct selection *selection, uint64_t top, bool as_json);

#endif
