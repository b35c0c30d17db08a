/* machine.c: QEMU's LoongArch `virt` machine. */
#include "machine.h"

#define UART_DATA	  ((volatile uint8_t *)0x1fe001e0)
#define SLEEP_CONTROL	  ((volatile uint8_t *)0x100e001c)
#define ACPI_SOFT_OFF	  0x34
#define CPUCFG_CRYSTAL_HZ 4

void machine_put(char c)
{
	*UART_DATA = (uint8_t)c;
}

/* Here the counter runs at the crystal's own rate. */
uint64_t machine_clock_hz(void)
{
	return __builtin_loongarch_cpucfg(CPUCFG_CRYSTAL_HZ);
}

void machine_power_off(void)
{
	*SLEEP_CONTROL = ACPI_SOFT_OFF;
	for (;;)
		;
}
