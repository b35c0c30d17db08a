/* machine.h: single instructions, as functions. The host model has its own version of this file. */
#ifndef CW_MACHINE_H
#define CW_MACHINE_H

#include <stdint.h>

static inline void store32(uintptr_t address, uint32_t word)
{
	*(volatile uint32_t *)address = word;
}

static inline void dc_cvau(uintptr_t address)
{
	__asm__ volatile("dc cvau, %0" : : "r"(address) : "memory");
}

static inline void ic_ivau(uintptr_t address)
{
	__asm__ volatile("ic ivau, %0" : : "r"(address) : "memory");
}

static inline void dsb_ish(void)
{
	__asm__ volatile("dsb ish" : : : "memory");
}

static inline void isb(void)
{
	__asm__ volatile("isb" : : : "memory");
}

static inline void yield(void)
{
	__asm__ volatile("yield");
}

/* A GICv3 is driven through system registers, which a dmb does not order. */
static inline void io_barrier(void)
{
	__asm__ volatile("dsb sy" : : : "memory");
}

#endif
