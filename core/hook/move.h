/* move.h: the passes that a change of subscribers makes over the sites. Under the command lock. */
#ifndef CW_HOOK_MOVE_H
#define CW_HOOK_MOVE_H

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

enum cw_pass {
	/*
	 * Compares the bytes of each call that changes, and notes how to undo the change. It also
	 * makes every list node, so that no later pass can run out of them. If there are too few,
	 * it returns CW_ENOMEM without a message.
	 */
	CW_PASS_CHECK,
	/* Writes the pointers. With one CPU it writes the calls too; with more, a batch does. */
	CW_PASS_WRITE,
	CW_PASS_UNDO,
};

/*
 * Goes over the sites within the selection's bounds, of which those with its mark are selected.
 * Only the check needs `survey`, and only with CW_SMP.
 */
int cw_move_sites(enum cw_pass pass, const struct cw_change *change, struct cw_survey *survey);

#endif
