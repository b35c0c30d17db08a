/* cpu.c: a Cortex-M under the run-time. */
#include "cpu.h"

#define AIRCR RT_REGISTER(0xe000ed0c)
#define CPACR RT_REGISTER(0xe000ed88)

#define AIRCR_RESET	0x05fa0004
#define CPACR_FPU	(0xfu << 20)
#define SYSTICK_RUNNING 7 /* on, with its interrupt, from the CPU's clock */

#define NMI	   2
#define HARD_FAULT 3
#define LAST_FAULT 7

void rt_cpu_start(struct cw_port *port)
{
	port->fp = CW_WIDEST_FP;
	if (port->fp == CW_FP_NONE)
		return;
	CPACR |= CPACR_FPU;
	/* The FPU must be on before the next instruction is fetched. */
	__asm__ volatile("dsb; isb" : : : "memory");
}

/* `callwake run` has QEMU end at a reset. */
void rt_leave_emulator(void)
{
	AIRCR = AIRCR_RESET;
}

void rt_systick_start(void)
{
	SYSTICK_RELOAD = (1u << SYSTICK_BITS) - 1;
	SYSTICK_VALUE = 0;
	SYSTICK_CONTROL = SYSTICK_RUNNING;
}

/* An application that defines its own must call cw_clock_poll() in it. */
__attribute__((weak)) void SysTick_Handler(void)
{
	if (BOARD_COUNTS_BY_SYSTICK)
		cw_clock_wrapped();
	else
		cw_clock_poll();
}

#ifndef BOARD_HANDLES_INTERRUPTS
__attribute__((weak)) void IRQ_Handler(void)
{
	rt_unexpected(0);
}
#endif

void rt_unexpected(uintptr_t pc)
{
	uint32_t exception;

	__asm__("mrs %0, ipsr" : "=r"(exception));
	if (exception >= HARD_FAULT && exception <= LAST_FAULT)
		rt_fault("HardFault", pc);
	rt_fault(exception == NMI ? "an NMI" : "an exception without a handler", pc);
}
