/*
 * depth.h: how deep the running thread's stack is.
 *
 * The frame at the bottom of a shadow stack is no call's, and so has room for what is known of the
 * thread's real stack. A library that never asks pays nothing for that.
 */
#ifndef CW_RECORD_DEPTH_H
#define CW_RECORD_DEPTH_H

#include <callwake/hook.h>
#include <callwake/layout.h>

struct __attribute__((may_alias)) cw_real_stack {
	uintptr_t size; /* 0 unless the port has told it */
	uintptr_t top;	/* 0 until it is told, or found */
	uintptr_t no_sp;
	uintptr_t floor; /* `maxstack` has nothing to do at or above this */
};

_Static_assert(sizeof(struct cw_real_stack) == sizeof(struct cw_frame) &&
		       offsetof(struct cw_real_stack, floor) == CW_FRAME_DATA,
	       "it takes the place of a frame");

static inline struct cw_real_stack *cw_real_stack_of(const struct cw_thread *thread)
{
	return (struct cw_real_stack *)thread->bottom;
}

/* A microcontroller's handlers may have a stack of their own. */
extern struct cw_real_stack cw_handlers_stack;

/* With interrupts masked: the stack that a call is made on, or NULL if that is not known. */
struct cw_real_stack *cw_real_stack_at(const struct cw_cpu *cpu, const struct cw_regs *regs);

uintptr_t cw_depth_at(const struct cw_regs *regs); /* any context; 0 if it is not known */

#endif
