/* cpu.c: an RV32 core under the run-time. Only the timer interrupts it. */
#include "cpu.h"

#define MSTATUS_MIE 0x08
#define MIE_TIMER   0x80

#define ILLEGAL_INSTRUCTION 2
#define BREAKPOINT	    3

void rt_cpu_start(struct cw_port *port)
{
	port->reports_traps = true;
	RT_REGISTER(BOARD_MTIMECMP + 4) = UINT32_MAX;
	__asm__ volatile(WITH_CSRS("csrw mie, %0\ncsrsi mstatus, %1")
			 :
			 : "r"(MIE_TIMER), "i"(MSTATUS_MIE)
			 : "memory");
}

CW_NOTRACE void rt_interrupt(void)
{
	struct cw_trap trap;

	cw_trap_enter(&trap, 0);
	timer_handler();
	cw_trap_exit(&trap);
}

void rt_exception(uint32_t cause, uintptr_t pc)
{
	if (cause == ILLEGAL_INSTRUCTION)
		rt_fault("an illegal instruction", pc);
	rt_fault(cause == BREAKPOINT ? "a breakpoint" : "a bad access", pc);
}
