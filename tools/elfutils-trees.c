/*
 * elfutils-trees.c: what the static libraries of elfutils 0.192, as in Debian 13, call but lack.
 *
 * Each is given a structure whose first word is the root of a tree for <search.h>. The host tool
 * has one thread, and so needs no lock. This is linked last, from an archive, so that a complete
 * elfutils never meets it.
 */
#include <search.h>
#include <stddef.h>

#define FORWARD(name)                                                       \
	void *eu_##name(const void *key, void **root, __compar_fn_t order); \
	void *eu_##name(const void *key, void **root, __compar_fn_t order)  \
	{                                                                   \
		return name(key, root, order);                              \
	}

FORWARD(tsearch)
FORWARD(tfind)
FORWARD(tdelete)

void eu_search_tree_init(void **root);
void eu_tdestroy(void **root, void (*release)(void *));
void eu_search_tree_fini(void **root, void (*release)(void *))
	__attribute__((alias("eu_tdestroy")));

void eu_search_tree_init(void **root)
{
	*root = NULL;
}

void eu_tdestroy(void **root, void (*release)(void *))
{
	tdestroy(*root, release);
	eu_search_tree_init(root);
}
