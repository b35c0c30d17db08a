/* loongarch_virt.c: sizes up QEMU's LoongArch machine, and powers it off. */
#include "platform.h"

#define FW_CFG_DATA	 (BOARD_FW_CFG + 0)
#define FW_CFG_SELECTOR	 (BOARD_FW_CFG + 8) /* big-endian */
#define FW_CFG_CPU_COUNT 5

#define ACPI_SOFT_OFF	  (5u << 2)
#define ACPI_SLEEP_ENABLE (1u << 5)

/* QEMU 7.2 passes no pointer to its device tree, which names no memory anyway. */
void k_machine_probe(struct k_machine *machine, uintptr_t boot_argument)
{
	unsigned count;

	(void)boot_argument;
	*(volatile uint16_t *)FW_CFG_SELECTOR = __builtin_bswap16(FW_CFG_CPU_COUNT);
	count = k_read8(FW_CFG_DATA);

	machine->ram_end = BOARD_RAM_END;
	machine->cpu_count = count < BOARD_MAX_CPUS ? count : BOARD_MAX_CPUS;
	for (unsigned i = 0; i < machine->cpu_count; i++)
		machine->hardware_ids[i] = i;
}

void k_power_off(void)
{
	k_uart_drain();
	k_write8(BOARD_SLEEP_CONTROL, ACPI_SOFT_OFF | ACPI_SLEEP_ENABLE);
}
