/* sifive_uart.c: SiFive's UART. It always has 8 data bits and no parity, and its pins are fixed. */
#include "internal.h"

#define TX_DATA		 (BOARD_UART + 0x00)
#define RX_DATA		 (BOARD_UART + 0x04)
#define TX_CONTROL	 (BOARD_UART + 0x08)
#define RX_CONTROL	 (BOARD_UART + 0x0c)
#define INTERRUPT_ENABLE (BOARD_UART + 0x10)
#define PENDING		 (BOARD_UART + 0x14)
#define DIVISOR		 (BOARD_UART + 0x18)

#define TX_FULL		(1u << 31)
#define RX_EMPTY	(1u << 31)
#define ENABLE		(1u << 0) /* with one stop bit, and an interrupt for even one byte */
#define INTERRUPT_ON_RX (1u << 1)
#define TX_MARK_OF_ONE	(1u << 16) /* fewer bytes than one: the FIFO is empty */
#define BELOW_TX_MARK	(1u << 0)

#define BITS_PER_BYTE 10 /* with the start and stop bits */

/* The UART tells when its FIFO is empty, but not when the last byte has left. That is timed. */
void k_uart_drain(void)
{
	uint64_t deadline = k_patience_deadline();

	while (!(k_read32(PENDING) & BELOW_TX_MARK) && k_clock() < deadline)
		k_arch_relax();

	deadline = k_clock() + k_clock_hz() * BITS_PER_BYTE / BOARD_UART_BAUD + 1;
	while (k_clock() <= deadline)
		k_arch_relax();
}

void k_uart_init(void)
{
	uint64_t cycles_per_bit = (k_uart_clock_hz() + BOARD_UART_BAUD / 2) / BOARD_UART_BAUD;

	k_write32(INTERRUPT_ENABLE, 0);
	k_write32(TX_CONTROL, ENABLE | TX_MARK_OF_ONE);
	k_uart_drain();
	k_write32(DIVISOR, (uint32_t)cycles_per_bit - 1);
	k_write32(RX_CONTROL, ENABLE);
}

CW_NOTRACE bool k_uart_put(char c)
{
	if (k_read32(TX_DATA) & TX_FULL)
		return false;
	k_write32(TX_DATA, (uint8_t)c);
	return true;
}

int k_uart_get(void)
{
	uint32_t data = k_read32(RX_DATA);

	return data & RX_EMPTY ? -1 : (uint8_t)data;
}

void k_uart_interrupt_on_input(bool on)
{
	k_write32(INTERRUPT_ENABLE, on ? INTERRUPT_ON_RX : 0);
}
