/* fe310_uart.c: the UART of SiFive's microcontrollers, polled. */
#include "runtime.h"

#define TX_DATA	   RT_REGISTER(BOARD_UART + 0x00)
#define RX_DATA	   RT_REGISTER(BOARD_UART + 0x04)
#define TX_CONTROL RT_REGISTER(BOARD_UART + 0x08)
#define RX_CONTROL RT_REGISTER(BOARD_UART + 0x0c)
#define PENDING	   RT_REGISTER(BOARD_UART + 0x14)
#define DIVIDER	   RT_REGISTER(BOARD_UART + 0x18)

#define NOT_NOW (1u << 31) /* full, or empty */
#define ENABLED 1u

#define TX_MARK_OF_ONE (1u << 16) /* fewer bytes than one: the FIFO is empty */
#define BELOW_TX_MARK  1u
#define MOST_TRIES     10000000

void rt_uart_start(void)
{
	DIVIDER = (BOARD_CLOCK_HZ + RT_BAUD / 2) / RT_BAUD - 1;
	TX_CONTROL = ENABLED | TX_MARK_OF_ONE;
	RX_CONTROL = ENABLED;
}

bool rt_uart_put(char character)
{
	if (TX_DATA & NOT_NOW)
		return false;
	TX_DATA = (unsigned char)character;
	/* The run may end after any line, and takes the FIFO with it. */
	for (unsigned tries = 0; character == '\n' && tries < MOST_TRIES; tries++) {
		if (PENDING & BELOW_TX_MARK)
			break;
	}
	return true;
}

int rt_uart_get(void)
{
	uint32_t data = RX_DATA;

	return data & NOT_NOW ? -1 : (unsigned char)data;
}
