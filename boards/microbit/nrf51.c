/* nrf51.c: the crystal, and TIMER0 as the counter. */
#include "cpu.h"

#define CLOCK_START_CRYSTAL RT_REGISTER(0x40000000)

#define TIMER_START	      RT_REGISTER(BOARD_TIMER + 0x000)
#define TIMER_COMPARED(index) RT_REGISTER(BOARD_TIMER + 0x140 + 4 * (index))
#define TIMER_INTERRUPTS      RT_REGISTER(BOARD_TIMER + 0x304)
#define TIMER_WIDTH	      RT_REGISTER(BOARD_TIMER + 0x508)
#define TIMER_PRESCALER	      RT_REGISTER(BOARD_TIMER + 0x510)
#define TIMER_CC(index)	      RT_REGISTER(BOARD_TIMER + 0x540 + 4 * (index))

#define TIMER_32_BITS	    3
#define TIMER_ON_COMPARE(n) (1u << (16 + (n)))
#define TIMER_IRQ	    8

/* CC 0 takes the captures. The other three interrupt at each third of a period. */
#define TIMER_CCS 4

static void start_timer(void)
{
	TIMER_WIDTH = TIMER_32_BITS;
	TIMER_PRESCALER = 0;
	for (unsigned i = 1; i < TIMER_CCS; i++) {
		TIMER_CC(i) = UINT32_MAX / 3 * i;
		TIMER_INTERRUPTS = TIMER_ON_COMPARE(i);
	}
	NVIC_ENABLE = 1u << TIMER_IRQ;
	TIMER_START = 1;
}

/* An application that defines its own must do this too, for interrupt 8. */
__attribute__((weak)) void IRQ_Handler(void)
{
	bool is_timer = false;

	for (unsigned i = 1; i < TIMER_CCS; i++) {
		is_timer |= TIMER_COMPARED(i);
		TIMER_COMPARED(i) = 0;
	}
	if (!is_timer)
		rt_unexpected(0);
	cw_clock_poll();
}

void rt_board_start(struct cw_port *port)
{
	CLOCK_START_CRYSTAL = 1;
	port->clock_hz = BOARD_CLOCK_HZ;
	if (!k_launch.emulated) {
		start_timer();
		port->counter = &TIMER_CC(0);
		return;
	}
	/* QEMU 7.2's TIMER0 loses part of a tick at each capture, which is most of a short call. */
	rt_systick_start();
	port->counter = &SYSTICK_VALUE;
	port->clock_bits = SYSTICK_BITS;
	port->counts_down = true;
}
