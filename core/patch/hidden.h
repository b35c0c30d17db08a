/* hidden.h: hooks and grace periods among threads that the port hides. */
#ifndef CW_PATCH_HIDDEN_H
#define CW_PATCH_HIDDEN_H

#include <callwake/layout.h>

/*
 * Stays in the hook_depth of a struct cw_thread that hidden threads share. They cannot count
 * there: each may be preempted, or moved to another CPU, between any two instructions. A depth
 * that is never 0 also keeps the common trampoline from counting, and from reading a subscriber.
 */
#define CW_HOOK_DEPTH_SHARED (UINT32_C(1) << 31)

/* grace.c. They bracket each use of a subscriber. The second takes what the first returned. */
unsigned *cw_grace_enter_hidden(void);
void cw_grace_leave_hidden(unsigned *count);

/*
 * dispatch.c. Sets the running thread's in_callback in one step, and returns that thread, or NULL
 * if it was set already. Only whoever set it clears it, however hidden threads take turns.
 */
struct cw_thread *cw_hook_claim_callback(void);
void cw_hook_release_callback(struct cw_thread *claimed);

#endif
