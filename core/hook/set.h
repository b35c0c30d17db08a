/* set.h: who watches a function. Under the command lock. */
#ifndef CW_HOOK_SET_H
#define CW_HOOK_SET_H

#include <callwake/hook.h>

#include "hook/cover.h"
#include "hook/dispatch.h"
#include "site/gate.h"

static CW_FOLDS struct cw_hook *cw_site_subscriber(const struct cw_site *site)
{
	if (CW_GATED)
		return cw_gate_subscriber(site);
	return cw_subscriber_at((uintptr_t)cw_text_read(cw_site_pointer(site), CW_POINTER_SIZE));
}

/* A set of subscribers is itself a subscriber. Changes return NULL when out of room. */
typedef bool cw_hook_test(const struct cw_hook *member, const void *context);

struct cw_hook *cw_hook_set_find(const struct cw_hook *set, cw_hook_test *test,
				 const void *context);
struct cw_hook *cw_hook_set_add(struct cw_hook *set, struct cw_hook *hook);
struct cw_hook *cw_hook_set_remove(struct cw_hook *set, const struct cw_hook *hook);
bool cw_hook_list_has(const struct cw_hook *set, const struct cw_hook *hook);
void cw_hook_list_count(struct cw_hook *set, int32_t sites);

/* Without CW_SHARING a set is nobody or one subscriber, and there are no lists. */
static CW_FOLDS bool cw_hook_set_has(const struct cw_hook *set, const struct cw_hook *hook)
{
	return CW_SHARING ? cw_hook_list_has(set, hook) : set == hook;
}

/* Adds to each member's count of sites. */
static CW_FOLDS void cw_hook_set_count(struct cw_hook *set, int32_t sites)
{
	if (CW_SHARING)
		cw_hook_list_count(set, sites);
	else
		set->sites += (uint32_t)sites;
}

void cw_hook_sets_collect(void); /* only straight after a grace period */
bool cw_hook_sets_grow(void);

#endif
