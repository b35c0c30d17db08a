/*
 * cover.h: the subscriber that notes which functions have run.
 *
 * Its trampoline has no time to search the table of sites. So where it is a function's only
 * subscriber, the pointer before the function leads to the site itself, and is odd to say so.
 */
#ifndef CW_HOOK_COVER_H
#define CW_HOOK_COVER_H

#include <callwake/hook.h>

#include "site/site.h"

#define CW_HAS_RUN_OFFSET (offsetof(struct cw_site, state) - 1)

extern struct cw_hook cw_cover_hook;

static CW_FOLDS bool cw_has_tagged_pointers(const struct cw_hook *set)
{
	return CW_COVER && !CW_GATED && set == &cw_cover_hook;
}

static CW_FOLDS uintptr_t cw_pointer_to(const struct cw_hook *set, const struct cw_site *site)
{
	return cw_has_tagged_pointers(set) ? (uintptr_t)site + CW_HAS_RUN_OFFSET - CW_TAGGED_HAS_RUN
					   : (uintptr_t)set;
}

static CW_FOLDS struct cw_hook *cw_subscriber_at(uintptr_t pointer)
{
	return CW_COVER && pointer % 2 ? &cw_cover_hook : (struct cw_hook *)pointer;
}

#endif
