/* nrf51_uart.c: the UART of an nRF51, polled. */
#include "runtime.h"

#define START_RX  RT_REGISTER(BOARD_UART + 0x000)
#define START_TX  RT_REGISTER(BOARD_UART + 0x008)
#define RECEIVED  RT_REGISTER(BOARD_UART + 0x108)
#define SENT	  RT_REGISTER(BOARD_UART + 0x11c)
#define ERRORS	  RT_REGISTER(BOARD_UART + 0x480)
#define ENABLE	  RT_REGISTER(BOARD_UART + 0x500)
#define TX_PIN	  RT_REGISTER(BOARD_UART + 0x50c)
#define RX_PIN	  RT_REGISTER(BOARD_UART + 0x514)
#define RX_DATA	  RT_REGISTER(BOARD_UART + 0x518)
#define TX_DATA	  RT_REGISTER(BOARD_UART + 0x51c)
#define BAUD_RATE RT_REGISTER(BOARD_UART + 0x524)

#define GPIO_SET      RT_REGISTER(0x50000508)
#define GPIO_PIN(pin) RT_REGISTER(0x50000700 + 4 * (pin))

#define PIN_INPUT   0
#define PIN_OUTPUT  3
#define OVERRUN	    1
#define ENABLED	    4
#define BAUD_115200 0x01d7e000

static bool is_sending;

void rt_uart_start(void)
{
	GPIO_SET = 1u << BOARD_UART_TX_PIN;
	GPIO_PIN(BOARD_UART_TX_PIN) = PIN_OUTPUT;
	GPIO_PIN(BOARD_UART_RX_PIN) = PIN_INPUT;
	TX_PIN = BOARD_UART_TX_PIN;
	RX_PIN = BOARD_UART_RX_PIN;
	BAUD_RATE = BAUD_115200;
	ENABLE = ENABLED;
	START_TX = 1;
	START_RX = 1;
}

bool rt_uart_put(char character)
{
	if (is_sending && !SENT)
		return false;
	SENT = 0;
	is_sending = true;
	TX_DATA = (unsigned char)character;
	return true;
}

int rt_uart_get(void)
{
	if (ERRORS & OVERRUN) {
		ERRORS = OVERRUN;
		return RT_UART_OVERRUN;
	}
	if (!RECEIVED)
		return -1;
	/* The event first, since the read brings the next character and its event. */
	RECEIVED = 0;
	return (unsigned char)RX_DATA;
}
