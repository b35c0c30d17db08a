/* stack.h: which memory may be read as a stack. Any context. */
#ifndef CW_HOOK_STACK_H
#define CW_HOOK_STACK_H

#include "base/real_stack.h"
#include "base/system.h"

/* From the running function up to the top of its thread's stack, if the port has told of that. */
static inline bool cw_is_on_own_stack(const struct cw_thread *thread, uintptr_t address,
				      size_t size)
{
	const struct cw_real_stack *stack = CW_MAXSTACK && thread ? cw_real_stack_of(thread) : NULL;
	uintptr_t here = (uintptr_t)__builtin_frame_address(0);

	return stack && stack->top - here < stack->size && address >= here &&
	       address < stack->top && size <= stack->top - address;
}

/* For at most two words. The port's answer can be dear, as when it walks its page tables. */
static inline bool cw_stack_is_readable(uintptr_t address, size_t size)
{
	bool (*is_stack)(uintptr_t address) = cw_system.port ? cw_system.port->is_stack : NULL;
	uintptr_t first = address & -sizeof(uintptr_t);
	uintptr_t last = (address + size - 1) & -sizeof(uintptr_t);

	if (!is_stack)
		return false;
	return cw_is_on_own_stack(CW_MAXSTACK ? cw_this_thread() : NULL, address, size) ||
	       (is_stack(first) && (last == first || is_stack(last)));
}

#endif
