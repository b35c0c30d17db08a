/* depth.h: how deep the running thread's stack is. */
#ifndef CW_RECORD_DEPTH_H
#define CW_RECORD_DEPTH_H

#include <callwake/hook.h>

#include "base/real_stack.h"

/* A microcontroller's handlers may have a stack of their own. */
extern struct cw_real_stack cw_handlers_stack;

/* With interrupts masked: the stack that a call is made on, or NULL if that is not known. */
struct cw_real_stack *cw_real_stack_at(const struct cw_cpu *cpu, const struct cw_regs *regs);

uintptr_t cw_depth_at(const struct cw_regs *regs); /* any context; 0 if it is not known */

#endif
