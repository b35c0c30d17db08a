/*
 * subjects.c: one empty function, compiled three ways, and the hook that the third calls.
 * That hook has no filter and is safe from neither interrupts nor other CPUs: it is a floor.
 */
#include <callwake/base.h>

#include "subjects.h"

#define STAMPS 4096
#define PLAIN  __attribute__((no_instrument_function))

PLAIN static inline __attribute__((always_inline)) uint64_t read_counter(void)
{
	uint64_t count;

#if defined(__aarch64__)
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
#elif defined(__riscv)
	__asm__ volatile("rdtime %0" : "=r"(count));
#elif defined(__loongarch__)
	__asm__ volatile("rdtime.d %0, $zero" : "=r"(count));
#else
	count = __builtin_ia32_rdtsc();
#endif
	return count;
}

static struct {
	uint64_t time;
	void *function;
} volatile stamps[STAMPS];
static size_t stored;

void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller)
	__attribute__((alias("__cyg_profile_func_enter")));

PLAIN CW_NOTRACE void __cyg_profile_func_enter(void *function, void *caller)
{
	size_t slot = stored++ % STAMPS;

	(void)caller;
	stamps[slot].time = read_counter();
	stamps[slot].function = function;
}

PLAIN size_t stamps_stored(void)
{
	return stored;
}

PLAIN CW_NOTRACE void bare_subject(void)
{
	__asm__ volatile("");
}

PLAIN void traced_subject(void)
{
	__asm__ volatile("");
}

CW_NOTRACE void instrumented_subject(void)
{
	__asm__ volatile("");
}

double float_subject(double value)
{
	return value;
}
