/* mps2.c: the counter of an MPS2's FPGA, which runs from reset. */
#include "cpu.h"

void rt_board_start(struct cw_port *port)
{
	port->counter = &RT_REGISTER(BOARD_COUNTER);
	port->clock_hz = BOARD_CLOCK_HZ;
	rt_systick_start();
}
