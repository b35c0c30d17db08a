/* subscribe.h: changes who watches which functions. Under the command lock. */
#ifndef CW_HOOK_SUBSCRIBE_H
#define CW_HOOK_SUBSCRIBE_H

#include <callwake/hook.h>

#include "patch/text.h"

/* Any of the three may be NULL. */
struct cw_change {
	struct cw_hook *leaving;   /* every site */
	struct cw_hook *joining;   /* the chosen sites */
	struct cw_hook *displaced; /* leaves the chosen sites */
	bool took_effect;	   /* which it can have done despite an error */
};

int cw_hook_change(struct cw_change *change);
int cw_hook_await_leavers(void);
int cw_hook_check(struct cw_hook *hook); /* a user's, for the chosen sites */
int cw_hook_attach_chosen(struct cw_hook *hook);
int cw_hook_remove(struct cw_hook *hook);
void cw_hooks_forget_range(const struct cw_range *range); /* before it goes */

#endif
