/* grace.h: grace periods: waits until no thread can be using what was just replaced. */
#ifndef CW_PATCH_GRACE_H
#define CW_PATCH_GRACE_H

#include <callwake/layout.h>

int cw_grace_hooks(void);
int cw_grace_sites(void);
void cw_grace_park_in_site(struct cw_thread *thread);
void cw_grace_leave_site(struct cw_thread *thread);

/*
 * Stays in the hook_depth of a struct cw_thread that hidden threads share. They cannot count
 * there: each may be preempted, or moved to another CPU, between any two instructions. A depth
 * that is never 0 also keeps the common trampoline from counting, and from reading a subscriber.
 */
#define CW_HOOK_DEPTH_SHARED (UINT32_C(1) << 31)

/* For hidden threads, around each use of a subscriber. The second takes what the first returned. */
unsigned *cw_grace_enter_hidden(void);
void cw_grace_leave_hidden(unsigned *count);

#endif
