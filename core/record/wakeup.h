/* wakeup.h: the longest wait from a thread's wake-up to its running. */
#ifndef CW_RECORD_WAKEUP_H
#define CW_RECORD_WAKEUP_H

#include <callwake/layout.h>

int cw_wakeup_start(void); /* under the command lock */

/* With interrupts masked, while it is a source. The second comes once cpu->thread is the next. */
void cw_wakeup_follow_wake(struct cw_cpu *cpu, const struct cw_thread *thread);
void cw_wakeup_follow_switch(struct cw_cpu *cpu, const struct cw_thread *previous);

#endif
