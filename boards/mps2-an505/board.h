/* QEMU's MPS2 with a Cortex-M33, which is ARMv8-M, in its secure state. */
#define BOARD_CLOCK_HZ		20000000
#define BOARD_INTERRUPTS	32
#define BOARD_COUNTS_BY_SYSTICK 0

#define BOARD_UART    0x50200000
#define BOARD_COUNTER 0x50302018
