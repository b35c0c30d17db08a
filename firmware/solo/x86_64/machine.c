/* machine.c: QEMU's x86-64 `q35` machine. */
#include "machine.h"

#define UART_DATA	0x3f8
#define UART_STATUS	0x3fd
#define UART_EMPTY	(1u << 5)
#define POWER_CONTROL	0x604
#define POWER_OFF	0x2000
#define POWER_TIMER	0x608
#define POWER_TIMER_HZ	3579545
#define POWER_TIMER_MAX 0xffffff

#define MAX_POLLS 10000000

static uint32_t read_power_timer(void)
{
	uint32_t value;

	__asm__ volatile("inl %w1, %0" : "=a"(value) : "d"(POWER_TIMER));
	return value;
}

void machine_put(char c)
{
	uint8_t status = 0;

	for (unsigned i = 0; i < MAX_POLLS && !(status & UART_EMPTY); i++)
		__asm__ volatile("inb %w1, %0" : "=a"(status) : "d"(UART_STATUS));
	__asm__ volatile("outb %0, %w1" : : "a"(c), "d"(UART_DATA));
}

/* Nothing tells the TSC's rate, so compare it with the ACPI timer for 20 ms. */
uint64_t machine_clock_hz(void)
{
	uint32_t first = read_power_timer();
	uint64_t start = __builtin_ia32_rdtsc();
	uint32_t ticks = 0;

	for (unsigned i = 0; i < MAX_POLLS && ticks < POWER_TIMER_HZ / 50; i++)
		ticks = (read_power_timer() - first) & POWER_TIMER_MAX;
	return ticks ? (__builtin_ia32_rdtsc() - start) * POWER_TIMER_HZ / ticks : 0;
}

void machine_power_off(void)
{
	__asm__ volatile("outw %w0, %w1" : : "a"(POWER_OFF), "d"(POWER_CONTROL));
	for (;;)
		;
}
