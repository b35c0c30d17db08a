/* subscribe.h: changes who watches which functions. Under the command lock. */
#ifndef CW_HOOK_SUBSCRIBE_H
#define CW_HOOK_SUBSCRIBE_H

#include <callwake/hook.h>

#include "hook/move.h"

int cw_hook_change(struct cw_change *change);

/* A grace period: waits until no call can reach a subscriber that has left. */
int cw_hook_await_leavers(void);

int cw_hook_check(struct cw_hook *hook, const struct cw_selection *selection); /* a user's */
int cw_hook_attach_selection(struct cw_hook *hook, const struct cw_selection *selection);
int cw_hook_remove(struct cw_hook *hook);
void cw_hooks_forget_range(const struct cw_range *range); /* before it goes */

#endif
