/* stack.c: follows frame records, reading only what the port says is safe to read. */
#include <callwake/stack.h>

#include "base/atomic.h"
#include "base/system.h"
#include "hook/return.h"
#include "hook/stack.h"

#define MAX_STEPS 100000 /* a corrupt chain can be a circle */

struct frame_record {
	uintptr_t fp;
	uintptr_t return_address;
};

static bool is_readable(const struct frame_record *record)
{
	return (uintptr_t)record % sizeof(uintptr_t) == 0 &&
	       cw_stack_is_readable((uintptr_t)record, sizeof(*record));
}

uintptr_t cw_walk_next(struct cw_walk *walk)
{
	const struct frame_record *record = (const void *)(walk->fp + CW_FRAME_RECORD_OFFSET);
	uintptr_t address;

	if (!walk->fp || walk->broken)
		return 0;
	walk->broken = walk->steps++ == MAX_STEPS || !is_readable(record);
	if (walk->broken)
		return 0;

	address = cw_real_return_in(walk->thread, cw_plain_address(record->return_address),
				    (uintptr_t)&record->return_address);
	walk->fp = address ? record->fp : 0;
	return address;
}

static void begin(struct cw_stack *stack)
{
	stack->depth = 0;
	stack->may_miss_a_caller =
		cw_system.port && cw_this_thread() && cw_this_thread()->trap_depth;
}

static void add(struct cw_stack *stack, uintptr_t address)
{
	if (address)
		stack->addresses[stack->depth++] = address;
}

static void follow(struct cw_stack *stack, uintptr_t fp)
{
	struct cw_walk walk = { NULL, fp, 0, false };
	uintptr_t address;

	while ((address = cw_walk_next(&walk)) && stack->depth < CW_STACK_DEPTH)
		add(stack, address);
	stack->cut_short = address || walk.broken;
}

__attribute__((noinline)) void cw_stack_here(struct cw_stack *stack)
{
	begin(stack);
	follow(stack, (uintptr_t)__builtin_frame_address(0));
	/* No tail call, which would give this frame up before it is read. */
	cw_compiler_fence();
}

/* The function has no frame yet, so the first two addresses come from registers. */
void cw_stack_at_entry(struct cw_stack *stack, const struct cw_regs *regs)
{
	begin(stack);
	add(stack, regs->pc);
	add(stack, cw_real_return(regs->caller, regs->sp - 1));
	follow(stack, regs->fp);
}

void cw_stack_at_return(struct cw_stack *stack, const struct cw_return *call)
{
	begin(stack);
	add(stack, call->function + 1);
	add(stack, call->caller);
	follow(stack, call->fp);
}

void cw_stack_at_trap(struct cw_stack *stack, uintptr_t pc, uintptr_t fp)
{
	stack->depth = 1;
	stack->addresses[0] = pc;
	stack->may_miss_a_caller = true;
	follow(stack, fp);
}
