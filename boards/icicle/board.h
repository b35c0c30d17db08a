/*
 * Microchip's PolarFire SoC Icicle kit, with the reference design in its FPGA. The Hart Software
 * Services have brought up the DDR, and U-Boot has set the speed of the console, which is MMUART 1.
 */
#define BOARD_MAX_CPUS 4
#define BOARD_IS_QEMU  false
#define BOARD_RAM_END  0xb0000000 /* those services keep the top of the first GiB */

#define BOARD_FIRST_HART 1 /* hart 0, the E51, has neither S-mode nor an FPU */
#define BOARD_CLINT	 0x02000000
#define BOARD_MTIME	 (BOARD_CLINT + 0xbff8) /* the `time` CSR traps */
#define BOARD_CLOCK_HZ	 1000000

#define BOARD_UART		     0x20100000
#define BOARD_UART_IRQ		     91
#define BOARD_UART_READ(reg)	     ((uint8_t)k_read32(BOARD_UART + 4 * (reg)))
#define BOARD_UART_WRITE(reg, value) k_write32(BOARD_UART + 4 * (reg), value)

#define BOARD_PLIC	   0x0c000000
#define BOARD_PLIC_SOURCES 185
/* The E51 has one context. Each other hart has one for M-mode, then one for S-mode. */
#define BOARD_PLIC_CONTEXT(hart) (2 * (hart))

#define BOARD_DEVICES { BOARD_CLINT, 0x10000 }, { BOARD_PLIC, 0x209000 }, { BOARD_UART, 0x1000 }
