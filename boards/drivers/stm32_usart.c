/* stm32_usart.c: the USART of an STM32F4, polled. */
#include "runtime.h"

#define STATUS	RT_REGISTER(BOARD_UART + 0x00)
#define DATA	RT_REGISTER(BOARD_UART + 0x04)
#define DIVIDER RT_REGISTER(BOARD_UART + 0x08)
#define CONTROL RT_REGISTER(BOARD_UART + 0x0c)

#define STATUS_OVERRUN	  (1u << 3)
#define STATUS_RX_FULL	  (1u << 5)
#define STATUS_TX_EMPTY	  (1u << 7)
#define CONTROL_BOTH_WAYS (1u << 13 | 1u << 3 | 1u << 2)

void rt_uart_start(void)
{
	DIVIDER = (BOARD_CLOCK_HZ + RT_BAUD / 2) / RT_BAUD;
	CONTROL = CONTROL_BOTH_WAYS;
}

bool rt_uart_put(char character)
{
	if (!(STATUS & STATUS_TX_EMPTY))
		return false;
	DATA = (unsigned char)character;
	return true;
}

int rt_uart_get(void)
{
	uint32_t status = STATUS;
	/* Reading the data after the status also clears an overrun. */
	int character = status & (STATUS_RX_FULL | STATUS_OVERRUN) ? (unsigned char)DATA : -1;

	return status & STATUS_OVERRUN ? RT_UART_OVERRUN : character;
}
