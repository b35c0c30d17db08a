/* fe310.c: the crystal, the pins of UART0, and a timer that follows the wraps of mcycle. */
#include "cpu.h"

#define PRCI_CRYSTAL	RT_REGISTER(0x10008004)
#define PRCI_PLL	RT_REGISTER(0x10008008)
#define PRCI_PLL_DIVIDE RT_REGISTER(0x1000800c)
#define GPIO_IOF_ENABLE RT_REGISTER(0x10012038)
#define GPIO_IOF_SELECT RT_REGISTER(0x1001203c)

#define CRYSTAL_ON	 (1u << 30)
#define CRYSTAL_READY	 (1u << 31)
#define PLL_SELECTED	 (1u << 16)
#define PLL_FROM_CRYSTAL (1u << 17)
#define PLL_BYPASSED	 (1u << 18)
#define PLL_DIVIDE_BY_1	 (1u << 8)
#define UART_PINS	 (3u << 16)

#define MOST_TRIES	 1000000
#define POLLS_PER_SECOND 8
#define MEGAHERTZ	 1000000

/* QEMU 7.2's. Later ones have the chip's, in whose tick any host runs far more cycles than this. */
#define OLD_QEMU_MTIME_HZ    10000000
#define MOST_CYCLES_PER_TICK 2000
#define MEASURED_CYCLES	     4000000

static uint32_t mtime_hz = BOARD_MTIME_HZ;

static uint64_t read_mtime(void)
{
	uint32_t high = RT_REGISTER(BOARD_MTIME + 4);
	uint32_t low = RT_REGISTER(BOARD_MTIME);
	uint32_t later = RT_REGISTER(BOARD_MTIME + 4);

	return (uint64_t)later << 32 | (later == high ? low : 0);
}

static void set_timer(void)
{
	uint64_t due = read_mtime() + mtime_hz / POLLS_PER_SECOND;

	RT_REGISTER(BOARD_MTIMECMP + 4) = UINT32_MAX;
	RT_REGISTER(BOARD_MTIMECMP) = (uint32_t)due;
	RT_REGISTER(BOARD_MTIMECMP + 4) = (uint32_t)(due >> 32);
}

__attribute__((weak)) void timer_handler(void)
{
	set_timer();
	cw_clock_poll();
}

static void use_crystal(void)
{
	PRCI_CRYSTAL |= CRYSTAL_ON;
	for (unsigned tries = 0; tries < MOST_TRIES && !(PRCI_CRYSTAL & CRYSTAL_READY); tries++)
		continue;
	PRCI_PLL &= ~PLL_SELECTED;
	PRCI_PLL |= PLL_FROM_CRYSTAL | PLL_BYPASSED;
	PRCI_PLL_DIVIDE = PLL_DIVIDE_BY_1;
	PRCI_PLL |= PLL_SELECTED;
}

/* The cycle at which mtime next changes. */
static uint32_t await_tick(uint32_t *tick)
{
	uint32_t before = RT_REGISTER(BOARD_MTIME);
	uint32_t cycle;

	for (unsigned tries = 0;
	     tries < MOST_TRIES && (*tick = RT_REGISTER(BOARD_MTIME)) == before;)
		tries++;
	__asm__ volatile(WITH_CSRS("csrr %0, mcycle") : "=r"(cycle));
	return cycle;
}

/* In QEMU, mcycle counts the host's cycles, or with -icount, nanoseconds. */
static uint64_t measure_qemu(void)
{
	uint32_t first_tick;
	uint32_t tick;
	uint32_t start = await_tick(&first_tick);
	uint32_t cycles;

	do
		cycles = await_tick(&tick) - start;
	while (cycles < MEASURED_CYCLES);
	tick -= first_tick;
	if (cycles / tick < MOST_CYCLES_PER_TICK)
		mtime_hz = OLD_QEMU_MTIME_HZ;
	return ((uint64_t)cycles * mtime_hz / tick + MEGAHERTZ / 2) / MEGAHERTZ * MEGAHERTZ;
}

void rt_board_start(struct cw_port *port)
{
	use_crystal();
	GPIO_IOF_SELECT &= ~UART_PINS;
	GPIO_IOF_ENABLE |= UART_PINS;
	port->clock_hz = k_launch.emulated ? measure_qemu() : BOARD_CLOCK_HZ;
	set_timer();
}
