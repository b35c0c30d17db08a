/*
 * ns16550.c: the 16550 UART. board.h reaches its registers, by number, with BOARD_UART_READ(reg)
 * and BOARD_UART_WRITE(reg, value).
 */
#include "internal.h"

#define DATA		 0
#define INTERRUPT_ENABLE 1
#define LINE_CONTROL	 3
#define MODEM_CONTROL	 4
#define LINE_STATUS	 5

#define INTERRUPT_ON_RX (1u << 0)
#define LINE_8_BITS	3u
#define MODEM_READY	(1u << 0 | 1u << 1) /* DTR and RTS */
#define MODEM_OUT2	(1u << 3)	    /* on a PC, connects the interrupt line */
#define STATUS_RX_READY (1u << 0)
#define STATUS_OVERRUN	(1u << 1)
#define STATUS_TX_EMPTY (1u << 5)
#define STATUS_ALL_SENT (1u << 6)

/* Any read of the status clears its note of an overrun, so that is kept here. */
static unsigned overruns;

K_INLINE uint8_t line_status(void)
{
	uint8_t status = BOARD_UART_READ(LINE_STATUS);

	if (status & STATUS_OVERRUN)
		__atomic_store_n(&overruns, 1, __ATOMIC_RELAXED);
	return status;
}

void k_uart_drain(void)
{
	uint64_t deadline = k_patience_deadline();

	while (!(line_status() & STATUS_ALL_SENT) && k_clock() < deadline)
		k_arch_relax();
}

/* The baud rate and the FIFOs stay as the loader left them: switching a FIFO drops its input. */
void k_uart_init(void)
{
	BOARD_UART_WRITE(LINE_CONTROL, LINE_8_BITS);
	BOARD_UART_WRITE(INTERRUPT_ENABLE, 0);
	BOARD_UART_WRITE(MODEM_CONTROL, MODEM_READY | MODEM_OUT2);
}

CW_NOTRACE bool k_uart_put(char c)
{
	if (!(line_status() & STATUS_TX_EMPTY))
		return false;
	BOARD_UART_WRITE(DATA, (uint8_t)c);
	return true;
}

int k_uart_get(void)
{
	uint8_t status = line_status();

	if (__atomic_exchange_n(&overruns, 0, __ATOMIC_RELAXED))
		return K_UART_OVERRUN;
	return status & STATUS_RX_READY ? BOARD_UART_READ(DATA) : -1;
}

void k_uart_interrupt_on_input(bool on)
{
	BOARD_UART_WRITE(INTERRUPT_ENABLE, on ? INTERRUPT_ON_RX : 0);
}
