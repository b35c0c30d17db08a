/* irqsoff.h: the longest stretch with interrupts masked. */
#ifndef CW_RECORD_IRQSOFF_H
#define CW_RECORD_IRQSOFF_H

#include <callwake/layout.h>

/* Under the command lock. The rings must be held between the second and the next start. */
int cw_irqsoff_start(void);
int cw_irqsoff_stop(void);

/* With interrupts masked, while cw_irqsoff_key is on. `caller` and `fp` are of the handler. */
void cw_irqsoff_follow_handler(struct cw_cpu *cpu, bool is_entering, uintptr_t caller,
			       uintptr_t fp);

#endif
