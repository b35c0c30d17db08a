/* cmsdk_uart.c: Arm's simplest UART, polled. */
#include "runtime.h"

#define DATA	RT_REGISTER(BOARD_UART + 0x00)
#define STATE	RT_REGISTER(BOARD_UART + 0x04)
#define CONTROL RT_REGISTER(BOARD_UART + 0x08)
#define DIVIDER RT_REGISTER(BOARD_UART + 0x10)

#define STATE_TX_FULL	  1u
#define STATE_RX_FULL	  2u
#define STATE_OVERRUN	  8u
#define CONTROL_BOTH_WAYS 3u

void rt_uart_start(void)
{
	DIVIDER = BOARD_CLOCK_HZ / RT_BAUD;
	CONTROL = CONTROL_BOTH_WAYS;
}

bool rt_uart_put(char character)
{
	if (STATE & STATE_TX_FULL)
		return false;
	DATA = (unsigned char)character;
	return true;
}

int rt_uart_get(void)
{
	if (STATE & STATE_OVERRUN) {
		STATE = STATE_OVERRUN;
		return RT_UART_OVERRUN;
	}
	return STATE & STATE_RX_FULL ? (unsigned char)DATA : -1;
}
