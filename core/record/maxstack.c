/*
 * maxstack.c: keeps each thread's deepest stack, and the calls that were open then.
 *
 * The stack pointer is read at each chosen function's entry, before that makes its frame.
 */
#include "base/error.h"
#include "base/spinlock.h"
#include "base/thread.h"
#include "hook/return.h"
#include "hook/subscribe.h"
#include "record/chain.h"
#include "record/depth.h"
#include "record/maxstack.h"
#include "record/peak.h"
#include "record/recording.h"

#define LINKS	      (CW_MICROCONTROLLER ? 12 : 64)
#define SPARE_THREADS (CW_MICROCONTROLLER ? 4 : 64) /* for those that are yet to start */

static struct cw_spinlock table_lock;

/* The thread's own, or else a free one, or NULL. */
static struct cw_peak *find_peak(const struct cw_peaks *peaks, uint32_t thread)
{
	for (size_t i = 0; i < peaks->count; i++) {
		struct cw_peak *peak = cw_peak_at(peaks, i);

		if (!peak->end || peak->thread == thread)
			return peak;
	}
	return NULL;
}

static void take_chain(struct cw_chain chain, const struct cw_regs *regs, uintptr_t top)
{
	cw_chain_begin(chain, regs->pc, regs->sp);
	if (cw_system.port->is_stack)
		cw_chain_add_frames(chain, cw_real_return(regs->caller, regs->sp - 1), regs->fp);
	else
		cw_chain_add_hooked(chain, regs->sp, top);
}

static void keep(const struct cw_cpu *cpu, struct cw_real_stack *stack, const struct cw_regs *regs)
{
	struct cw_peaks *peaks = cw_findings.peaks[CW_PEAK_STACK];
	uint32_t thread = stack == &cw_handlers_stack ? 0 : cpu->thread->id;
	uintptr_t irq = cw_spin_lock(&table_lock);
	struct cw_peak *peak = find_peak(peaks, thread);

	if (!peak) {
		peaks->missed++;
		stack->floor = 0;
	} else if (regs->sp < stack->floor) {
		stack->floor = regs->sp;
		peak->cpu = cpu->id;
		peak->thread = thread;
		cw_copy_name(peak->name, thread ? cpu->thread->name : "interrupts");
		take_chain((struct cw_chain){ peak->chains, cw_peak_links(peaks, peak, 0), LINKS },
			   regs, stack->top);
	}
	if (peak) {
		peak->size = stack->top - stack->floor;
		peak->whole = stack->size;
		peak->end = stack->top;
	}
	cw_spin_unlock(&table_lock, irq);
}

/* A top that was only found may rise to where an outer call is made. */
static bool tells_more(const struct cw_real_stack *stack, uintptr_t sp)
{
	return sp < stack->floor || (!stack->size && stack->floor && sp == stack->top);
}

static void measure(struct cw_hook *hook, struct cw_regs *regs)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();
	struct cw_real_stack *stack = cw_real_stack_at(cpu, regs);

	(void)hook;
	if (stack && tells_more(stack, regs->sp) && cw_peaks_may_change(cpu))
		keep(cpu, stack, regs);
	if (!cw_system.port->is_stack && cw_return_has_room(cpu->thread, 1)) {
		struct cw_frame *frame = cw_return_reserve(cpu->thread, 1);

		frame->data = CW_ONLY_LISTED;
		cw_return_hook(frame, CW_FRAME_CALLBACK, regs, regs->pc);
	}
	cw_irq_restore(irq);
}

struct cw_hook cw_maxstack_hook = { .entry = measure, .built_in = true };

static bool raise_floor(struct cw_thread *thread, void *unused)
{
	(void)unused;
	cw_store(&cw_real_stack_of(thread)->floor, UINTPTR_MAX);
	return false;
}

void cw_maxstack_forget(void)
{
	cw_handlers_stack.floor = UINTPTR_MAX;
	cw_threads_any(raise_floor, NULL);
}

static bool count_thread(struct cw_thread *thread, void *count)
{
	(void)thread;
	++*(unsigned *)count;
	return false;
}

int cw_maxstack_start(const struct cw_selection *selection)
{
	struct cw_peak_room room = { .count = SPARE_THREADS, .chains = 1, .links = LINKS };
	int error;

	if (cw_system.port->hides_threads)
		return cw_fail(CW_EUNSUPPORTED, "this needs calls to cw_thread_switch()");
	cw_threads_any(count_thread, &room.count);
	error = cw_system.port->is_stack ? 0 : cw_returns_check();
	error = error ?: cw_peaks_prepare(CW_PEAK_STACK, room);
	if (error)
		return error;
	cw_maxstack_forget();
	/* Without frame pointers, every call has to be listed on the shadow stack. */
	cw_maxstack_hook.trampoline =
		cw_system.port->is_stack ? CW_TRAMPOLINE_MAXSTACK : CW_TRAMPOLINE_COMMON;
	error = cw_hook_attach_selection(&cw_maxstack_hook, selection);
	return cw_peaks_start(cw_maxstack_hook.sites || !error ? CW_SOURCE_MAXSTACK : 0) ?: error;
}
