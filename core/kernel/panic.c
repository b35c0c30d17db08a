/* panic.c: how a run ends. The console's last line is the verdict. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <callwake/stack.h>

#include "internal.h"

#define REGISTERS_PER_LINE 4

static struct k_cpu *ending_cpu;
static unsigned cpus_stopped;
static unsigned registers_printed;

CW_NOTRACE _Noreturn static void halt(void)
{
	for (;;)
		k_arch_sleep();
}

CW_NOTRACE void k_stop_if_ending(void)
{
	struct k_cpu *cpu = __atomic_load_n(&ending_cpu, __ATOMIC_RELAXED);

	if (cpu && cpu != k_this_cpu()) {
		/* Its last output before ours; pairs with the acquire in stop_other_cpus(). */
		__atomic_fetch_add(&cpus_stopped, 1, __ATOMIC_RELEASE);
		halt();
	}
}

CW_NOTRACE _Noreturn static void power_off(void)
{
	k_power_off();
	halt();
}

/* Only the first CPU to come here returns. */
CW_NOTRACE static void stop_other_cpus(void)
{
	struct k_cpu *nobody = NULL;
	unsigned others = 0;
	uint64_t deadline;

	k_arch_irq_save();
	if (!__atomic_compare_exchange_n(&ending_cpu, &nobody, k_this_cpu(), false,
					 __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
		static const char message[] =
			"\npanic: a second fault, while reporting the first\n";

		k_stop_if_ending();
		k_console_write_unlocked(message, sizeof(message) - 1);
		power_off();
	}

	for (struct k_cpu *cpu = k_cpus; cpu < k_cpus + k_machine.cpu_count; cpu++) {
		if (cpu != k_this_cpu() && cpu->current) {
			k_send_nmi(cpu->index);
			others++;
		}
	}
	deadline = k_clock() + k_clock_hz();
	/* Pairs with the release in k_stop_if_ending(). */
	while (__atomic_load_n(&cpus_stopped, __ATOMIC_ACQUIRE) < others && k_clock() < deadline)
		k_arch_relax();
}

CW_PRINTF(1) static void report(const char *format, ...)
{
	char text[320];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	k_console_write_unlocked(text, strlen(text));
}

void k_shut_down(int status)
{
	stop_other_cpus();
	k_console_end_line();
	report("exit: %d\n", status);
	power_off();
}

/* `returns` is the index of the first return address, which lies just past its call. */
static void print_backtrace(const struct cw_stack *trace, size_t returns)
{
	bool lacks_names = false;

	report("backtrace:\n");
	for (size_t i = 0; i < trace->depth; i++) {
		uintptr_t address = trace->addresses[i];
		size_t back = i >= returns;
		size_t offset;
		const char *name = cw_symbol(address - back, &offset);

		if (name)
			report("  #%-2zu 0x%lx %s+0x%zx\n", i, address, name, offset + back);
		else
			report("  #%-2zu 0x%lx ?\n", i, address);
		lacks_names |= !name && k_is_in_library(address - back);
	}
	if (lacks_names)
		report("  (`callwake symbolize` names the library's functions)\n");
	if (trace->cut_short)
		report("  (cut short)\n");
	if (trace->may_miss_a_caller)
		report("  (a function that a trap stopped before it had a frame hides its caller)\n");
}

void k_print_register(const char *name, uintptr_t value)
{
	report("%6s %016lx%s", name, value, ++registers_printed % REGISTERS_PER_LINE ? "" : "\n");
}

static void print_heading(const char *cause)
{
	const struct k_cpu *cpu = k_this_cpu();
	const struct cw_thread *thread = cpu->trace.thread;

	k_console_end_line();
	report("panic: CPU %u, thread %s: %s\n", cpu->index, thread ? thread->name : "boot", cause);
}

CW_NOTRACE _Noreturn static void dump_and_stop(void)
{
	cw_crash_dump();
	power_off();
}

/*
 * A function without a frame of its own, as in its prologue or after a call through a null
 * pointer, leaves its caller in a register or on top of the stack.
 */
CW_NOTRACE static void add_unframed_caller(struct cw_stack *trace, const struct k_frame *frame)
{
	uintptr_t returns[2] = { 0, 0 };
	size_t offsets[2] = { 0, 0 };
	const char *here = cw_symbol(frame->pc, &offsets[0]);
	const char *there;
	uintptr_t caller;

	if (!k_is_ram(frame->sp) || !k_is_ram(frame->sp + sizeof(uintptr_t)))
		return;
	k_arch_unframed_returns(frame, returns);
	/* Only a link register can be trusted once the function has begun to use the stack. */
	if (returns[1] && (here ? offsets[0] != 0 : k_is_in_library(frame->pc)))
		return;
	caller = cw_real_return(cw_plain_address(returns[0]), frame->sp - 1);
	there = cw_symbol(caller - 1, &offsets[1]);
	if (there ? there == here : !k_is_in_library(caller - 1))
		return;
	/* Without names, two addresses in the library may well be in one function. */
	if (!there && !here && k_is_in_library(frame->pc))
		return;
	if (trace->depth == CW_STACK_DEPTH || (trace->depth > 1 && trace->addresses[1] == caller))
		return;
	for (size_t i = trace->depth++; i > 1; i--)
		trace->addresses[i] = trace->addresses[i - 1];
	trace->addresses[1] = caller;
}

CW_NOTRACE void k_fault(const struct k_frame *frame, const char *cause, uintptr_t code,
			uintptr_t address)
{
	static struct cw_stack trace;
	uintptr_t pc = cw_real_pc(frame->pc);
	char text[160];

	cw_crash(cause, pc);
	stop_other_cpus();
	/* Before any traced call adds its own frames to the shadow stack. */
	cw_stack_at_trap(&trace, pc, k_arch_frame_pointer(frame));
	add_unframed_caller(&trace, frame);

	snprintf(text, sizeof(text), "%s%s at 0x%lx (code 0x%lx)",
		 k_is_guard_page(address) ? "stack overflow: " : "", cause, address, code);
	print_heading(text);
	k_arch_print_registers(frame);
	k_console_end_line();
	print_backtrace(&trace, 1);
	dump_and_stop();
}

CW_NOTRACE void k_panic(const char *format, ...)
{
	static struct cw_stack trace;
	char text[240];
	va_list arguments;

	cw_crash("panic", cw_plain_address((uintptr_t)__builtin_return_address(0)) - 1);
	stop_other_cpus();
	cw_stack_here(&trace);

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	print_heading(text);
	print_backtrace(&trace, 0);
	dump_and_stop();
}
