/* interrupt.c: interrupts, NMIs and breakpoints, inside the brackets that the library asks for. */
#include "internal.h"

static k_handler *timer_handler;
static k_handler *ipi_handler;
static k_handler *nmi_handler;
static bool (*breakpoint_handler)(uintptr_t *pc);

/* The releases pair with the acquire in call_handler() and in k_breakpoint(). */
void k_on_timer(k_handler *handler)
{
	__atomic_store_n(&timer_handler, handler, __ATOMIC_RELEASE);
}

void k_on_ipi(k_handler *handler)
{
	__atomic_store_n(&ipi_handler, handler, __ATOMIC_RELEASE);
}

void k_on_nmi(k_handler *handler)
{
	if (!CW_SMP)
		k_panic("NMIs need CONFIG=full");
	__atomic_store_n(&nmi_handler, handler, __ATOMIC_RELEASE);
}

void k_on_breakpoint(bool (*handler)(uintptr_t *pc))
{
	__atomic_store_n(&breakpoint_handler, handler, __ATOMIC_RELEASE);
}

K_INLINE void call_handler(k_handler **slot, uintptr_t pc)
{
	k_handler *handler = __atomic_load_n(slot, __ATOMIC_ACQUIRE);

	if (handler)
		handler(pc);
}

CW_NOTRACE uintptr_t k_irq_save(void)
{
	return k_mask();
}

CW_NOTRACE void k_irq_restore(uintptr_t state)
{
	k_unmask(state);
}

K_INLINE void serve(struct k_irq irq, uintptr_t pc)
{
	cw_trace_irq_enter(irq.number);
	if (irq.source == K_IRQ_TIMER) {
		k_sched_tick();
		call_handler(&timer_handler, pc);
	} else if (irq.source == K_IRQ_IPI) {
		cw_ipi();
		call_handler(&ipi_handler, pc);
	} else {
		k_console_interrupt();
	}
	k_irq_done(irq);
	cw_trace_irq_exit(irq.number);
}

CW_NOTRACE void k_interrupt(struct k_frame *frame)
{
	uintptr_t pc = frame->pc;
	struct k_thread *thread = k_this_cpu()->current;
	struct cw_trap trap;
	struct k_irq irq;

	frame->pc = cw_trap_enter(&trap, pc);
	cw_trace_irqs_off();
	thread->interrupted = frame;
	irq = k_irq_claim(frame);
	if (irq.source != K_IRQ_NONE)
		serve(irq, pc);
	if (__atomic_load_n(&k_this_cpu()->should_reschedule, __ATOMIC_RELAXED))
		k_reschedule();
	thread->interrupted = NULL;
	cw_trace_irqs_on();
	cw_trap_exit(&trap);
}

CW_NOTRACE void k_nmi(struct k_frame *frame)
{
	struct cw_nmi nmi;

	k_nmi_acknowledge();
	k_stop_if_ending();
	cw_nmi_enter(&nmi);
	call_handler(&nmi_handler, frame->pc);
	cw_nmi_exit(&nmi);
}

CW_NOTRACE void k_breakpoint(struct k_frame *frame, uintptr_t *link)
{
	struct cw_breakpoint registers = { frame->pc, frame->sp, *link };
	bool (*handler)(uintptr_t *pc);

	if (!cw_breakpoint(&registers)) {
		handler = __atomic_load_n(&breakpoint_handler, __ATOMIC_ACQUIRE);
		if (!handler || !handler(&registers.pc))
			k_fault(frame, "breakpoint", 0, frame->pc);
	}
	frame->pc = registers.pc;
	frame->sp = registers.sp;
	*link = registers.link;
}
