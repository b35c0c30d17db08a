/*
 * real_stack.h: what is known of the stack that a thread runs on.
 *
 * The frame at the bottom of a shadow stack is no call's, and so has room for this. A library that
 * never asks pays nothing for that.
 */
#ifndef CW_BASE_REAL_STACK_H
#define CW_BASE_REAL_STACK_H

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

#endif
