/* probe.c: instructions added by a probe's hit. Its app.mk sets the probes. */
#include <callwake/probe.h>

#include "bench.h"

#define HITS 200000 /* wraps the buffer several times */

#define SUBJECT __attribute__((noinline, used))

SUBJECT static long probed_bare(long value)
{
	__asm__ volatile("" : "+r"(value));
	return value + 1;
}

SUBJECT static long probed_with_value(long value)
{
	__asm__ volatile("" : : "r"(value));
	return value + 2;
}

SUBJECT static long probed_on_stack(long value)
{
	volatile long stored = value;

	return stored + 3;
}

static volatile long global;

SUBJECT static long probed_with_global(long value)
{
	return value + global;
}

CW_NOTRACE static double cost_of(long (*volatile subject)(long))
{
	uintptr_t irq = k_irq_save();
	uint64_t start = k_clock();
	double instructions;

	for (long i = 0; i < HITS; i++)
		subject(i);
	instructions = instructions_since(start);
	k_irq_restore(irq);
	return instructions / HITS;
}

int main(void)
{
	double bare = cost_of(probed_bare);
	double with_value = cost_of(probed_with_value);
	double on_stack = cost_of(probed_on_stack);
	double with_global = cost_of(probed_with_global);

	require(cw_probe_hits("probed_bare") == HITS &&
			status_now().events.made == (uint64_t)4 * HITS,
		"not every hit was recorded");
	command("off; clear");
	print_figure("probe", bare - cost_of(probed_bare));
	print_figure("probe-value", with_value - cost_of(probed_with_value));
	print_figure("probe-stack", on_stack - cost_of(probed_on_stack));
	print_figure("probe-global", with_global - cost_of(probed_with_global));
	return 0;
}
