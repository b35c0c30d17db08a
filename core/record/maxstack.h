/* maxstack.h: each thread's deepest stack. Under the command lock. */
#ifndef CW_RECORD_MAXSTACK_H
#define CW_RECORD_MAXSTACK_H

#include <callwake/hook.h>

#include "site/selection.h"

extern struct cw_hook cw_maxstack_hook;

int cw_maxstack_start(const struct cw_selection *selection);
void cw_maxstack_forget(void); /* with the rings held, as its peaks are emptied */

#endif
