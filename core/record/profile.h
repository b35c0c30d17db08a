/* profile.h: times calls for the profile. */
#ifndef CW_RECORD_PROFILE_H
#define CW_RECORD_PROFILE_H

#include <callwake/hook.h>

#include "hook/return.h"

extern struct cw_hook cw_profile_hook;

cw_return_handler cw_profile_returned;
cw_return_handler cw_cut_returned;

/* The rest run with interrupts masked. */

/* Counts the thread's open calls if there has been a cut. Call it before its times change. */
void cw_profile_settle(struct cw_cpu *cpu, struct cw_thread *thread);

/* Counts them all as untimed, with no time. */
void cw_profile_give_up(struct cw_cpu *cpu, struct cw_thread *thread);

/* Opens or closes the fast paths, for what the CPU is running now. */
void cw_profile_follow(struct cw_cpu *cpu);

/* Begins to time a call. The shadow stack must have room. */
void cw_profile_hook_return(struct cw_thread *thread, struct cw_regs *regs);

/* Adds to the thread's innermost profiled call. */
void cw_profile_charge(struct cw_thread *thread, struct cw_absence absence);

/* Says whether the clock went on. If it stepped back, no call that is open gets a time. */
bool cw_profile_check_ticks(int64_t ticks);

#endif
