/* mpfs.c: the end of a run on the PolarFire SoC. */
#include "launch.h"
#include "platform.h"

#define SEMIHOSTING_EXIT 0x18
#define APPLICATION_EXIT 0x20026

/* A real board is left to halt, and keeps its trace. QEMU's has no reset, so ask QEMU itself. */
void k_power_off(void)
{
	static const uint64_t reason[] = { APPLICATION_EXIT, 0 };

	if (!k_launch.emulated)
		return;
	k_uart_drain();
	__asm__ volatile("li a0, %0; mv a1, %1\n"
			 ".balign 16; .option push; .option norvc\n"
			 "slli zero, zero, 0x1f; ebreak; srai zero, zero, 7\n"
			 ".option pop"
			 :
			 : "i"(SEMIHOSTING_EXIT), "r"(reason)
			 : "a0", "a1", "memory");
}
