/*
 * fu540.c: the FU540's clocks and reset. Its caches need no care: they are on and coherent
 * from reset, and atomics work wherever they cache, which is all of the DDR.
 */
#include "launch.h"
#include "platform.h"

#define PRCI_CORE_PLL	  (BOARD_PRCI + 0x04)
#define PRCI_CORE_CLOCK	  (BOARD_PRCI + 0x24)
#define PRCI_CLOCK_STATUS (BOARD_PRCI + 0x2c)

#define PLL_DIVR(pll)	     ((pll) & 0x3f)
#define PLL_DIVF(pll)	     ((pll) >> 6 & 0x1ff)
#define PLL_DIVQ(pll)	     ((pll) >> 15 & 0x7)
#define PLL_BYPASS	     (1u << 24)
#define CORE_ON_CRYSTAL	     (1u << 0)
#define STATUS_BUS_UNDIVIDED (1u << 1)

#define GPIO_OUTPUT_ENABLE (BOARD_GPIO + 0x08)
#define GPIO_OUTPUT	   (BOARD_GPIO + 0x0c)

/* The bus clock, at whatever speed the loader chose. */
uint64_t k_uart_clock_hz(void)
{
	uint32_t pll = k_read32(PRCI_CORE_PLL);
	uint64_t hz = BOARD_CRYSTAL_HZ;

	if (!(k_read32(PRCI_CORE_CLOCK) & CORE_ON_CRYSTAL) && !(pll & PLL_BYPASS))
		hz = hz * 2 * (PLL_DIVF(pll) + 1) / (PLL_DIVR(pll) + 1) >> PLL_DIVQ(pll);
	return k_read32(PRCI_CLOCK_STATUS) & STATUS_BUS_UNDIVIDED ? hz : hz / 2;
}

/* The board can only reset. That ends QEMU; a real one is left to halt, and keeps its trace. */
void k_power_off(void)
{
	if (!k_launch.emulated)
		return;
	k_uart_drain();
	k_write32(GPIO_OUTPUT, k_read32(GPIO_OUTPUT) & ~(1u << BOARD_RESET_GPIO));
	k_write32(GPIO_OUTPUT_ENABLE, k_read32(GPIO_OUTPUT_ENABLE) | 1u << BOARD_RESET_GPIO);
}
