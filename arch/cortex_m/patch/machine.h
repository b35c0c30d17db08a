/* machine.h: single instructions, as functions. */
#ifndef CW_MACHINE_H
#define CW_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#define CW_KNOWS_HANDLERS 1
#define CONTROL_NPRIV	  1u

/* The number of the exception that is being handled, or 0 in a thread. */
static inline uint32_t read_ipsr(void)
{
	uint32_t number;

	__asm__("mrs %0, ipsr" : "=r"(number));
	return number;
}

static inline bool cw_isa_in_handler(void)
{
	return read_ipsr();
}

/* Tells each handler from the others and from threads. 0 for a thread that cannot mask. */
static inline uint32_t cw_isa_context(void)
{
	uint32_t control;

	__asm__ volatile("mrs %0, control" : "=r"(control));
	return read_ipsr() ?: !(control & CONTROL_NPRIV);
}

/* From <callwake/trampolines.inc>. */
uintptr_t cw_isa_mask(void);
void cw_isa_unmask(uintptr_t state);

static inline uint32_t load_exclusive(const volatile void *word)
{
	uint32_t value;

	__asm__ volatile("ldrex %0, [%1]" : "=r"(value) : "r"(word) : "memory");
	return value;
}

/* Stores nothing, and returns false, if an exception has come since the load. */
static inline bool store_exclusive(volatile void *word, uint32_t value)
{
	uint32_t failed;

	__asm__ volatile("strex %0, %2, [%1]" : "=&r"(failed) : "r"(word), "r"(value) : "memory");
	return !failed;
}

#endif
