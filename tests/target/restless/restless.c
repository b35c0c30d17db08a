/* restless.c: `selftest` in a thread that often moves to a CPU with its request still pending. */
#include "check.h"

#define ROUNDS	8
#define MASK_NS (4 * FAST_SLICE_NS)

static atomic_bool is_done;

/* It gives way without unmasking, so the next thread on its CPU takes the pending IPI. */
static int mask_and_yield(void *unused)
{
	(void)unused;
	while (!is_done) {
		uintptr_t irq = k_irq_save();

		for (uint64_t until = k_time_ns() + MASK_NS; k_time_ns() < until;)
			;
		thrd_yield();
		k_irq_restore(irq);
	}
	return 0;
}

int main(void)
{
	thrd_t others[2];

	/* Longer than the run may take, so that a wait for the time-out fails the test. */
	COMMAND("patch timeout 600000");
	k_set_time_slice(FAST_SLICE_NS);
	for (size_t i = 0; i < COUNT(others); i++)
		others[i] = start(mask_and_yield, NULL);
	for (int round = 0; round < ROUNDS; round++)
		COMMAND("selftest");
	is_done = true;
	for (size_t i = 0; i < COUNT(others); i++)
		finish(others[i]);
	return 0;
}
