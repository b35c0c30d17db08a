/* QEMU's MPS2 with a Cortex-M4, which has much RAM, and a watchdog that raises NMIs. */
#define BOARD_CLOCK_HZ		25000000
#define BOARD_INTERRUPTS	32
#define BOARD_COUNTS_BY_SYSTICK 0

#define BOARD_UART    0x40004000
#define BOARD_COUNTER 0x40028018
