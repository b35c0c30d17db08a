/* arm_timer.c: the Arm generic timer, through its virtual counter. */
#include "platform.h"

#define TIMER_ENABLE 1

CW_NOTRACE uint64_t k_clock(void)
{
#ifdef CW_ORDERED_CLOCK
	/* Earlier code before the read; pairs with the counter, which all cores share. */
	__asm__ volatile("isb");
#endif
	return read_sysreg(cntvct_el0);
}

/* CNTFRQ is only a note that firmware leaves, and it may have seen no CPU but the first. */
uint64_t k_clock_hz(void)
{
	static uint64_t hz; /* set before other CPUs start */

	if (!hz)
		hz = read_sysreg(cntfrq_el0) ?: BOARD_CLOCK_HZ;
	return hz;
}

void k_timer_set(uint64_t deadline)
{
	if (deadline != K_FOREVER)
		write_sysreg(cntv_cval_el0, deadline);
	write_sysreg(cntv_ctl_el0, deadline == K_FOREVER ? 0 : TIMER_ENABLE);
	/* The line drops before the interrupt is ended; pairs with the write in k_irq_done(). */
	__asm__ volatile("isb");
}
