/* subscribe.h: changes who watches which functions. Under the command lock. */
#ifndef CW_HOOK_SUBSCRIBE_H
#define CW_HOOK_SUBSCRIBE_H

#include <callwake/hook.h>

#include "site/selection.h"

/* Any of the three hooks may be NULL. */
struct cw_change {
	struct cw_selection selection;
	struct cw_hook *leaving;   /* every site */
	struct cw_hook *joining;   /* the selected sites */
	struct cw_hook *displaced; /* leaves the selected sites */
	bool took_effect;	   /* which it can have done despite an error */
};

int cw_hook_change(struct cw_change *change);
int cw_hook_await_leavers(void);
int cw_hook_check(struct cw_hook *hook, const struct cw_selection *selection); /* a user's */
int cw_hook_attach_selection(struct cw_hook *hook, const struct cw_selection *selection);
int cw_hook_remove(struct cw_hook *hook);
void cw_hooks_forget_range(const struct cw_range *range); /* before it goes */

#endif
