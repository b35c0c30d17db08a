/* masked.c: a driver that holds interrupts off. docs/how-to/interrupts-off.md finds where. */
#include <stdio.h>

#include <callwake/kernel.h>

#define STEP __attribute__((noinline))

#define SAMPLES		 20000
#define SAMPLES_PER_PAGE 12000
#define WORDS_PER_PAGE	 16
#define PROGRAM_NS	 50000

static volatile unsigned page[WORDS_PER_PAGE];

STEP static void flash_program_word(unsigned index)
{
	uint64_t until = k_time_ns() + PROGRAM_NS;

	page[index] = index;
	while (k_time_ns() < until)
		continue;
}

STEP static void flash_write_page(void)
{
	for (unsigned i = 0; i < WORDS_PER_PAGE; i++)
		flash_program_word(i);
}

/* The planted fault: a full page is written before interrupts are unmasked. */
STEP static void log_append(void)
{
	static unsigned samples;
	uintptr_t irq = k_irq_save();

	if (++samples % SAMPLES_PER_PAGE == 0)
		flash_write_page();
	k_irq_restore(irq);
	__asm__ volatile("");
}

int main(void)
{
	for (int i = 0; i < SAMPLES; i++)
		log_append();
	printf("%d samples\n", SAMPLES);
	return 0;
}
