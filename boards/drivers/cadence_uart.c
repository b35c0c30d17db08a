/* cadence_uart.c: the UART of the Zynq chips. */
#include "internal.h"

#define CONTROL		  (BOARD_UART + 0x00)
#define MODE		  (BOARD_UART + 0x04)
#define INTERRUPT_ENABLE  (BOARD_UART + 0x08)
#define INTERRUPT_DISABLE (BOARD_UART + 0x0c)
#define INTERRUPT_STATUS  (BOARD_UART + 0x14)
#define CLOCK_DIVISOR	  (BOARD_UART + 0x18)
#define RX_MARK		  (BOARD_UART + 0x20)
#define STATUS		  (BOARD_UART + 0x2c)
#define DATA		  (BOARD_UART + 0x30)
#define BIT_DIVISOR	  (BOARD_UART + 0x34) /* less one */

#define CONTROL_RESET	 (1u << 0 | 1u << 1)
#define CONTROL_ENABLE	 (1u << 2 | 1u << 4)
#define CONTROL_DISABLE	 (1u << 3 | 1u << 5)
#define CONTROL_NO_BREAK (1u << 8)
#define MODE_8N1	 (1u << 5)
#define STATUS_RX_EMPTY	 (1u << 1)
#define STATUS_TX_EMPTY	 (1u << 3)
#define STATUS_TX_FULL	 (1u << 4)
#define STATUS_TX_ACTIVE (1u << 11)
#define INTERRUPT_ON_RX	 (1u << 0)
#define RX_OVERRUN	 (1u << 5)
#define ALL_INTERRUPTS	 0x3fff

#define BAUD		115200
#define SAMPLES_PER_BIT 7 /* from 100 MHz, this comes within 0.01% */
#define SAMPLE_HZ	(BAUD * SAMPLES_PER_BIT)

void k_uart_drain(void)
{
	uint64_t deadline = k_patience_deadline();

	while ((k_read32(STATUS) & (STATUS_TX_EMPTY | STATUS_TX_ACTIVE)) != STATUS_TX_EMPTY &&
	       k_clock() < deadline)
		k_arch_relax();
}

void k_uart_init(void)
{
	k_uart_drain();
	k_write32(INTERRUPT_DISABLE, ALL_INTERRUPTS);
	k_write32(CONTROL, CONTROL_DISABLE);
	k_write32(CLOCK_DIVISOR, (BOARD_UART_HZ + SAMPLE_HZ / 2) / SAMPLE_HZ);
	k_write32(BIT_DIVISOR, SAMPLES_PER_BIT - 1);
	k_write32(MODE, MODE_8N1);
	k_write32(RX_MARK, 1);
	k_write32(CONTROL, CONTROL_DISABLE | CONTROL_RESET);
	k_write32(INTERRUPT_STATUS, ALL_INTERRUPTS);
	k_write32(CONTROL, CONTROL_ENABLE | CONTROL_NO_BREAK);
}

CW_NOTRACE bool k_uart_put(char c)
{
	if (k_read32(STATUS) & STATUS_TX_FULL)
		return false;
	k_write32(DATA, (unsigned char)c);
	return true;
}

int k_uart_get(void)
{
	if (k_read32(INTERRUPT_STATUS) & RX_OVERRUN) {
		k_write32(INTERRUPT_STATUS, RX_OVERRUN);
		return K_UART_OVERRUN;
	}
	/* The interrupt is latched. Clear it before looking, so that later input raises it anew. */
	k_write32(INTERRUPT_STATUS, INTERRUPT_ON_RX);
	return k_read32(STATUS) & STATUS_RX_EMPTY ? -1 : (int)(k_read32(DATA) & 0xff);
}

void k_uart_interrupt_on_input(bool on)
{
	k_write32(on ? INTERRUPT_ENABLE : INTERRUPT_DISABLE, INTERRUPT_ON_RX);
}
