/* pl011.c: the Arm PrimeCell UART. A BOARD_UART_HZ of 0 keeps the loader's baud rate and FIFOs. */
#include "internal.h"

#define DATA		 (BOARD_UART + 0x00)
#define ERRORS		 (BOARD_UART + 0x04)
#define FLAGS		 (BOARD_UART + 0x18)
#define DIVISOR		 (BOARD_UART + 0x24)
#define DIVISOR_FRACTION (BOARD_UART + 0x28)
#define LINE_CONTROL	 (BOARD_UART + 0x2c)
#define CONTROL		 (BOARD_UART + 0x30)
#define INTERRUPT_MASK	 (BOARD_UART + 0x38)

#define ERROR_OVERRUN	(1u << 3)
#define FLAG_BUSY	(1u << 3)
#define FLAG_RX_EMPTY	(1u << 4)
#define FLAG_TX_FULL	(1u << 5)
#define LINE_FIFOS	(1u << 4)
#define LINE_8_BITS	(3u << 5)
#define CONTROL_ENABLE	(1u << 0 | 1u << 8 | 1u << 9)
#define INTERRUPT_ON_RX (1u << 4 | 1u << 6) /* at the FIFO's mark, and after a pause */

#define BAUD 115200
/* A bit takes 16 divided clocks. */
#define DIVISOR_IN_64THS ((BOARD_UART_HZ * UINT64_C(4) + BAUD / 2) / BAUD)

void k_uart_drain(void)
{
	uint64_t deadline = k_patience_deadline();

	while (k_read32(FLAGS) & FLAG_BUSY && k_clock() < deadline)
		k_arch_relax();
}

void k_uart_init(void)
{
	uint32_t line = BOARD_UART_HZ ? LINE_FIFOS : k_read32(LINE_CONTROL);

	if (BOARD_UART_HZ) {
		k_uart_drain();
		k_write32(CONTROL, 0);
		k_write32(DIVISOR, DIVISOR_IN_64THS / 64);
		k_write32(DIVISOR_FRACTION, DIVISOR_IN_64THS % 64);
	}
	k_write32(LINE_CONTROL, line | LINE_8_BITS); /* also latches the divisor */
	k_write32(CONTROL, CONTROL_ENABLE);
}

CW_NOTRACE bool k_uart_put(char c)
{
	if (k_read32(FLAGS) & FLAG_TX_FULL)
		return false;
	k_write32(DATA, (unsigned char)c);
	return true;
}

int k_uart_get(void)
{
	if (k_read32(ERRORS) & ERROR_OVERRUN) {
		k_write32(ERRORS, 0);
		return K_UART_OVERRUN;
	}
	return k_read32(FLAGS) & FLAG_RX_EMPTY ? -1 : (int)(k_read32(DATA) & 0xff);
}

void k_uart_interrupt_on_input(bool on)
{
	k_write32(INTERRUPT_MASK, on ? INTERRUPT_ON_RX : 0);
}
