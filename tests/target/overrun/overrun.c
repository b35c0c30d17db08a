/* overrun.c: overruns the UART through its own loopback, and then reads a line and a command. */
#include "check.h"

#ifdef __riscv
#define DATA	 ((volatile uint8_t *)0x10000000)
#define MODE	 ((volatile uint8_t *)0x10000004)
#define LOOPBACK 0x10
#else
#define DATA	 ((volatile uint32_t *)0xff000030)
#define MODE	 ((volatile uint32_t *)0xff000004)
#define LOOPBACK 0x200
#endif

/* What the FIFO keeps of this is whole lines, none of which may get through. */
static void overrun(void)
{
	uintptr_t irq = k_irq_save();

	*MODE |= LOOPBACK;
	for (unsigned i = 0; i < 200; i++)
		*DATA = i % 2 ? '\n' : 'x';
	*MODE &= ~LOOPBACK;
	k_irq_restore(irq);
}

int main(void)
{
	overrun();
	printf("heard %s\n", read_mode());
	overrun();
	printf("heard %s\n", k_read_command("> "));
	return 0;
}
