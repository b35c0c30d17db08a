/* depth.c: tells which stack a call is made on, and where that begins. */
#include <callwake/stack.h>

#include "base/system.h"
#include "base/thread.h"
#include "record/depth.h"

/* A scheduler may go on this far below the deepest call that was seen on a stack. */
#define SCHEDULER_ROOM (CW_MICROCONTROLLER ? 0 : 4096)

/* Farther down than this from a top that was only found, it is another stack. */
#define LARGEST_STACK (UINT32_C(16) << 20)

struct cw_real_stack cw_handlers_stack;

void cw_thread_set_stack(struct cw_thread *thread, const void *lowest, size_t size)
{
	if (!CW_MAXSTACK)
		return;
	cw_real_stack_of(thread)->size = size;
	cw_real_stack_of(thread)->top = (uintptr_t)lowest + size;
}

static bool holds(const struct cw_real_stack *stack, uintptr_t sp)
{
	if (stack->size)
		return stack->top - sp <= stack->size;
	return sp <= stack->top && stack->floor <= stack->top &&
	       sp + SCHEDULER_ROOM >= stack->floor;
}

/* The thread may have been removed and freed, so it is looked at only if it is listed. */
struct search {
	const struct cw_thread *thread;
	uintptr_t sp;
};

static bool is_on_its_stack(struct cw_thread *thread, void *context)
{
	const struct search *search = context;

	return thread == search->thread && holds(cw_real_stack_of(thread), search->sp);
}

/* Just above the outermost frame record, or without any, where this call begins. */
static uintptr_t find_top(const struct cw_regs *regs)
{
	struct cw_walk walk = { NULL, regs->fp, 0, false };
	uintptr_t top = regs->sp;

	for (uintptr_t fp = walk.fp; cw_walk_next(&walk); fp = walk.fp) {
		uintptr_t above = fp + CW_FRAME_RECORD_OFFSET + 2 * sizeof(uintptr_t);

		if (above - top >= LARGEST_STACK)
			break;
		top = above;
	}
	return top;
}

static struct cw_real_stack *adopt(struct cw_real_stack *stack, const struct cw_regs *regs)
{
	if (!stack->top || (!cw_system.port->is_stack && regs->sp > stack->top))
		stack->top = find_top(regs);
	return stack->top - regs->sp < LARGEST_STACK ? stack : NULL;
}

struct cw_real_stack *cw_real_stack_at(const struct cw_cpu *cpu, const struct cw_regs *regs)
{
	struct search previous = { cpu->previous_thread, regs->sp };
	struct cw_real_stack *stack = cw_real_stack_of(cpu->thread);

	if (stack->size && holds(stack, regs->sp))
		return stack;
	if (cw_is_in_interrupt(cpu->thread) || cw_load(&cpu->irq_depth))
		return CW_MICROCONTROLLER ? adopt(&cw_handlers_stack, regs) : NULL;
	/* A scheduler tells of a switch before it has left the old stack. */
	if (previous.thread && cw_threads_any(is_on_its_stack, &previous))
		return NULL;
	if (!stack->size)
		return adopt(stack, regs);
	/* It has overflowed. */
	return stack->top - regs->sp <= 2 * stack->size ? stack : NULL;
}

uintptr_t cw_depth_at(const struct cw_regs *regs)
{
	uintptr_t irq = cw_irq_save();
	const struct cw_real_stack *stack = cw_real_stack_at(cw_this_cpu(), regs);
	uintptr_t depth = stack ? stack->top - regs->sp : 0;

	cw_irq_restore(irq);
	return depth;
}
