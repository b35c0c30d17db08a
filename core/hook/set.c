/*
 * set.c: sets of subscribers.
 *
 * A set is nobody, one subscriber, or a list node: a subscriber that calls one subscriber and then
 * the set of the rest. Nodes never change, and equal sets share them. So one pointer store moves a
 * function from one set to another, and a call never meets a subscriber that does not watch it.
 */
#include "base/memory.h"
#include "hook/dispatch.h"
#include "hook/set.h"
#include "site/site.h"

/* The first pool is static. With port.alloc there can be more. */
#define NODES_PER_POOL (CW_HOOKS ? 32 : 8)

/* A node's `flags`, while free nodes are being collected. */
#define REACHABLE 1u

/*
 * A node's `data` is its first subscriber, which lies at a lower address than any of the `rest`.
 * In a free node it is NULL.
 */
static struct pool {
	struct cw_hook nodes[NODES_PER_POOL];
	struct pool *next;
} first_pool;

#define cw_for_each_node(node)                                                                  \
	for (struct pool *pool = &first_pool; pool; pool = pool->next)                          \
		for (struct cw_hook *node = pool->nodes; (node) < pool->nodes + NODES_PER_POOL; \
		     (node)++)

static void walk_list(struct cw_hook *set, struct cw_regs *regs);

static struct cw_hook *first_of(const struct cw_hook *set)
{
	return set->entry == walk_list ? set->data : (struct cw_hook *)set;
}

static struct cw_hook *rest_of(const struct cw_hook *set)
{
	return set->entry == walk_list ? set->rest : &cw_hook_nobody;
}

/* Each subscriber sees the function that was called, even if another has sent it elsewhere. */
static void walk_list(struct cw_hook *set, struct cw_regs *regs)
{
	uintptr_t resume = regs->pc;
	uintptr_t next = resume;

	for (; set != &cw_hook_nobody; set = rest_of(set)) {
		regs->pc = resume;
		cw_hook_call(first_of(set), regs);
		if (regs->pc != resume)
			next = regs->pc;
	}
	regs->pc = next;
}

static bool records_plainly(const struct cw_hook *set)
{
	return set->trampoline == CW_TRAMPOLINE_GRAPH ||
	       set->trampoline == CW_TRAMPOLINE_WATCHED_GRAPH;
}

/* Only `graph` beside tests of the duration has a fast path for several subscribers. */
static enum cw_trampoline trampoline_for(const struct cw_hook *first, const struct cw_hook *rest)
{
	if ((records_plainly(first) && rest->tests_duration) ||
	    (first->tests_duration && records_plainly(rest)))
		return CW_TRAMPOLINE_WATCHED_GRAPH;
	return CW_TRAMPOLINE_COMMON;
}

static struct cw_hook *join(struct cw_hook *first, struct cw_hook *rest)
{
	struct cw_hook *spare = NULL;

	if (!rest)
		return NULL;
	if (rest == &cw_hook_nobody)
		return first;

	cw_for_each_node(node) {
		if (node->data == first && node->rest == rest)
			return node;
		if (!node->data)
			spare = node;
	}
	if (!spare)
		return NULL;

	spare->entry = walk_list;
	if (CW_HOOKS)
		spare->direct = first->direct ?: rest->direct;
	spare->built_in = true;
	spare->trampoline = trampoline_for(first, rest);
	spare->tests_duration = first->tests_duration && rest->tests_duration;
	spare->data = first;
	spare->rest = rest;
	return spare;
}

struct cw_hook *cw_hook_set_find(const struct cw_hook *set, cw_hook_test *test, const void *context)
{
	for (; set != &cw_hook_nobody; set = rest_of(set)) {
		if (test(first_of(set), context))
			return first_of(set);
	}
	return NULL;
}

bool cw_hook_list_has(const struct cw_hook *set, const struct cw_hook *hook)
{
	for (; set->entry == walk_list; set = rest_of(set)) {
		if (first_of(set) == hook)
			return true;
	}
	return set == hook;
}

void cw_hook_list_count(struct cw_hook *set, int32_t sites)
{
	for (; set != &cw_hook_nobody; set = rest_of(set))
		first_of(set)->sites += (uint32_t)sites;
}

struct cw_hook *cw_hook_set_add(struct cw_hook *set, struct cw_hook *hook)
{
	if (set == &cw_hook_nobody || (uintptr_t)hook < (uintptr_t)first_of(set))
		return join(hook, set);
	if (hook == first_of(set))
		return set;
	return join(first_of(set), cw_hook_set_add(rest_of(set), hook));
}

struct cw_hook *cw_hook_set_remove(struct cw_hook *set, const struct cw_hook *hook)
{
	if (!cw_hook_set_has(set, hook))
		return set;
	if (hook == first_of(set))
		return rest_of(set);
	return join(first_of(set), cw_hook_set_remove(rest_of(set), hook));
}

void cw_hook_sets_collect(void)
{
	cw_for_each_site(site) {
		struct cw_hook *set = cw_site_subscriber(site);

		for (; set->entry == walk_list; set = rest_of(set))
			set->flags = REACHABLE;
	}
	cw_for_each_node(node) {
		if (node->flags != REACHABLE)
			node->data = NULL;
		node->flags = 0;
	}
}

/* Doubles the number of pools, so that a change which needs many is checked only a few times. */
bool cw_hook_sets_grow(void)
{
	static unsigned pool_count = 1;
	struct pool *pools = cw_alloc(pool_count * sizeof(*pools));

	if (!pools)
		return false;
	__builtin_memset(pools, 0, pool_count * sizeof(*pools));
	for (struct pool *pool = pools; pool < pools + pool_count; pool++) {
		pool->next = first_pool.next;
		first_pool.next = pool;
	}
	pool_count *= 2;
	return true;
}
