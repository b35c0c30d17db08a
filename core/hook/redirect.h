/* redirect.h: sends calls elsewhere, or fakes their results. Under the command lock. */
#ifndef CW_HOOK_REDIRECT_H
#define CW_HOOK_REDIRECT_H

#include <callwake/hook.h>

#include "site/site.h"

/* Without a replacement, calls fail. */
int cw_redirect_site(struct cw_site *site, uintptr_t replacement, intptr_t result, uint64_t nth);
int cw_restore_site(struct cw_site *site);
const struct cw_hook *cw_redirect_at(const struct cw_site *site); /* `data` is the replacement */

#endif
