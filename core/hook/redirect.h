/* redirect.h: sends calls elsewhere, or fakes their results. Under the command lock. */
#ifndef CW_HOOK_REDIRECT_H
#define CW_HOOK_REDIRECT_H

#include <callwake/hook.h>

#include "site/site.h"

struct cw_redirect {
	uint32_t key; /* 0 in a free one */
	bool fails_always;
	uintptr_t replacement; /* without one, calls fail */
	uintptr_t result;
	uint64_t countdown; /* to the one call that fails; any context */
};

int cw_redirect_site(struct cw_site *site, uintptr_t replacement, intptr_t result, uint64_t nth);
int cw_restore_site(struct cw_site *site);
const struct cw_redirect *cw_redirect_at(const struct cw_site *site); /* or NULL */

#endif
