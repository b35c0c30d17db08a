/* stack.h: stack traces by frame pointer. Hooked returns show as the real callers. Any context. */
#ifndef CALLWAKE_STACK_H
#define CALLWAKE_STACK_H

#include <callwake/hook.h>

CW_BEGIN_DECLS

#define CW_STACK_DEPTH 64

struct cw_stack {
	size_t depth;
	uintptr_t addresses[CW_STACK_DEPTH]; /* innermost first; most lie just past a call */
	cw_bool cut_short;	   /* it is deeper than this or corrupt, or the port cannot tell */
	cw_bool may_miss_a_caller; /* an interrupted function may have had no frame yet */
};

/* From the calling function, or the hooked one, down to the thread's entry. */
void cw_stack_here(struct cw_stack *stack);
void cw_stack_at_entry(struct cw_stack *stack, const struct cw_regs *regs);
void cw_stack_at_return(struct cw_stack *stack, const struct cw_return *call);

/* From the registers of a trap that this thread took. */
void cw_stack_at_trap(struct cw_stack *stack, uintptr_t pc, uintptr_t fp);

/* One frame at a time, on the stack of any thread that stands still. */
struct cw_thread;

struct cw_walk {
	const struct cw_thread *thread;
	uintptr_t fp;
	size_t steps;
	cw_bool broken;
};

uintptr_t cw_walk_next(struct cw_walk *walk); /* the next return address, or 0 */

CW_END_DECLS

#endif
