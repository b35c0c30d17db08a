/* machine.h: single instructions, as functions. The host model has its own version of this file. */
#ifndef CW_MACHINE_H
#define CW_MACHINE_H

#include <stdint.h>

static inline void store32(uintptr_t address, uint32_t word)
{
	*(volatile uint32_t *)address = word;
}

static inline void dbar(void)
{
	__asm__ volatile("dbar 0" : : : "memory");
}

static inline void ibar(void)
{
	__asm__ volatile("ibar 0" : : : "memory");
}

/* The strongest form, which also covers IOCSR accesses. */
static inline void io_barrier(void)
{
	__asm__ volatile("dbar 0" : : : "memory");
}

#endif
