/* The Raspberry Pi 4 Model B. Its console is on header pins 8 (TX) and 10 (RX). */
#define BOARD_MAX_CPUS	4
#define BOARD_IS_QEMU	false
#define BOARD_RAM_START 0
#define BOARD_RAM_END	0x30000000 /* the GPU may have up to 256 MiB above this */
#define BOARD_CLOCK_HZ	54000000

#define CW_ORDERED_CLOCK 1 /* the Cortex-A72 runs out of order */

#define BOARD_UART     0xfe201000
#define BOARD_UART_IRQ 153
#define BOARD_UART_HZ  48000000 /* as config.txt asks */

#define BOARD_POWER	      0xfe100000
#define BOARD_GPIO	      0xfe200000 /* used before the MMU is on, as is the next */
#define BOARD_LOCAL_BLOCK     0xff800000
#define BOARD_GIC_DISTRIBUTOR 0xff841000
#define BOARD_GIC_CPU	      0xff842000

#define BOARD_DEVICES \
	{ BOARD_POWER, 0x1000 }, { BOARD_UART, 0x1000 }, { BOARD_GIC_DISTRIBUTOR, 0x2000 }
