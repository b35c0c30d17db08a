/* machine.h: single instructions, as functions. The host model has its own version of this file. */
#ifndef CW_MACHINE_H
#define CW_MACHINE_H

#include <stdint.h>

static inline void store8(uintptr_t address, uint8_t byte)
{
	*(volatile uint8_t *)address = byte;
}

static inline void store32(uintptr_t address, uint32_t word)
{
	typedef volatile uint32_t __attribute__((aligned(1))) unaligned_word;

	*(unaligned_word *)address = word;
}

/* CPUID serialises on every CPU and at any privilege. IRET does too, but would unmask NMIs. */
static inline void serialize(void)
{
	uint32_t leaf = 0;

	__asm__ volatile("cpuid" : "+a"(leaf) : : "rbx", "rcx", "rdx", "memory");
}

static inline void pause(void)
{
	__asm__ volatile("pause");
}

/* A write to an x2APIC register does not serialise, and mfence alone does not hold it back. */
static inline void io_barrier(void)
{
	__asm__ volatile("mfence; lfence" : : : "memory");
}

#endif
