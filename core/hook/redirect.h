/* redirect.h: sends calls elsewhere, or fakes their results. Under the command lock. */
#ifndef CW_HOOK_REDIRECT_H
#define CW_HOOK_REDIRECT_H

#include <callwake/hook.h>

#include "site/site.h"

struct cw_redirect {
	uint32_t key; /* 0 in a free one */
	enum {
		CW_REPLACES,
		CW_FAILS_ALWAYS,
		CW_FAILS_ONCE,
	} action;
	uintptr_t value;    /* the replacement, or the result */
	uint64_t countdown; /* to the one call that fails; any context */
};

/* Without a replacement, calls fail. */
int cw_redirect_site(struct cw_site *site, uintptr_t replacement, intptr_t result, uint64_t nth);
int cw_restore_site(struct cw_site *site);
const struct cw_redirect *cw_redirect_at(const struct cw_site *site); /* or NULL */
uintptr_t cw_replacement_at(const struct cw_site *site);	      /* or 0 */

#endif
