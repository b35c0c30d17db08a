/* machine.h: single instructions, as functions. The host model has its own version of this file. */
#ifndef CW_MACHINE_H
#define CW_MACHINE_H

#include <stdint.h>

static inline void store16(uintptr_t address, uint16_t half)
{
	*(volatile uint16_t *)address = half;
}

static inline void store32(uintptr_t address, uint32_t word)
{
	*(volatile uint32_t *)address = word;
}

static inline void fence(void)
{
	__asm__ volatile("fence" : : : "memory");
}

/* Spelt out, so that -march need not name Zifencei. */
static inline void fence_i(void)
{
	__asm__ volatile(".insn i MISC_MEM, 1, zero, zero, 0" : : : "memory");
}

/* PAUSE, which older assemblers do not know. Older CPUs take it for a fence that orders nothing. */
static inline void pause_hint(void)
{
	__asm__ volatile(".insn i MISC_MEM, 0, zero, zero, 0x010");
}

/* The fences that compilers emit need not cover device accesses. */
static inline void io_barrier(void)
{
	__asm__ volatile("fence iorw, iorw" : : : "memory");
}

#endif
