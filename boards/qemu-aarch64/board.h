/* QEMU's AArch64 `virt` machine, with a GICv2 or a GICv3. */
#define BOARD_MAX_CPUS	 8
#define BOARD_IS_QEMU	 true
#define BOARD_RAM_START	 0x40000000
#define BOARD_DEVICETREE BOARD_RAM_START /* an ELF image gets no pointer to it */
#define BOARD_CLOCK_HZ	 62500000

#define BOARD_UART     0x09000000
#define BOARD_UART_IRQ 33
#define BOARD_UART_HZ  0

#define BOARD_GIC_DISTRIBUTOR	 0x08000000
#define BOARD_GIC_CPU		 0x08010000
#define BOARD_GIC_REDISTRIBUTORS 0x080a0000
#define BOARD_CHOOSES_GIC	 1
#define BOARD_SEE_DEVICE(name)	 k_gic_see_device(name)

#define BOARD_PSCI_BY_HVC      true
#define BOARD_START_AT_EL3(id) true /* all CPUs have entered together */

#define BOARD_DEVICES                                                               \
	{ BOARD_GIC_DISTRIBUTOR, 0x20000 }, { BOARD_GIC_REDISTRIBUTORS, 0x200000 }, \
		{ BOARD_UART, 0x1000 }

#ifndef __ASSEMBLER__
void k_gic_see_device(const char *compatible);
#endif
