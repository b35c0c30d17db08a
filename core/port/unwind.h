/* unwind.h: ends hooked calls. */
#ifndef CW_PORT_UNWIND_H
#define CW_PORT_UNWIND_H

#include "hook/return.h"

/* For the call that returns with stack pointer `sp`, and any inside it. Returns where to go. */
uintptr_t cw_end_call(struct cw_thread *thread, uintptr_t sp, struct cw_exit exit);

/* Ends the top frame's call, which has not returned and never will. */
void cw_abandon_top(struct cw_thread *thread);

/* At a switch, before any call of `previous` can return while `next` is the current thread. */
void cw_disown_dead_calls(struct cw_thread *next, const struct cw_thread *previous);

#endif
