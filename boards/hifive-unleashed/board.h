/* SiFive's HiFive Unleashed, with the FU540-C000. Its first-stage loader has brought up the DDR. */
#define BOARD_MAX_CPUS 4
#define BOARD_IS_QEMU  false
#define BOARD_RAM_END  0xc0000000 /* the first of its 8 GiB */

#define BOARD_FIRST_HART 1 /* hart 0, the E51, has neither S-mode nor an FPU */
#define BOARD_CLINT	 0x02000000
#define BOARD_MTIME	 (BOARD_CLINT + 0xbff8) /* the `time` CSR traps */
#define BOARD_CLOCK_HZ	 1000000
#define BOARD_CRYSTAL_HZ 33333333

#define BOARD_UART	0x10010000
#define BOARD_UART_IRQ	4
#define BOARD_UART_BAUD 115200

#define BOARD_PLIC	   0x0c000000
#define BOARD_PLIC_SOURCES 53
/* The E51 has one context. Each other hart has one for M-mode, then one for S-mode. */
#define BOARD_PLIC_CONTEXT(hart) (2 * (hart))

#define BOARD_PRCI	 0x10000000
#define BOARD_GPIO	 0x10060000
#define BOARD_RESET_GPIO 10

#define BOARD_DEVICES                                                               \
	{ BOARD_CLINT, 0x10000 }, { BOARD_PLIC, 0x209000 }, { BOARD_PRCI, 0x1000 }, \
		{ BOARD_UART, 0x1000 }, { BOARD_GPIO, 0x1000 }
