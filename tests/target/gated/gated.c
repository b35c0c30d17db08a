/* gated.c: every recorder is switched on and off under another CPU, and the text never changes. */
#include "check.h"

#define SWITCHES 40

static atomic_bool stop;
static atomic_long rounds;

SUBJECT static long fib(long n)
{
	return n < 2 ? n : OPAQUE(fib(n - 1)) + OPAQUE(fib(n - 2));
}

SUBJECT static double weigh(long a, long b, long c, long d, long e, long f, double scale)
{
	return (double)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f) * scale;
}

static int compute(void *unused)
{
	(void)unused;
	run_on(1);
	while (!stop) {
		CHECK_EQUAL(fib(OPAQUE(6)), 8);
		CHECK(weigh(OPAQUE(1), 2, 3, 4, 5, 6, 0.5) == 45.5);
		rounds++;
	}
	return 0;
}

int main(void)
{
	static const char *const commands[] = { "function *", "graph *", "graph * --args 2 --ret",
						"profile *", "off" };
	char *after_boot = copy_text();
	thrd_t thread;

	run_on(0);
	k_set_time_slice(FAST_SLICE_NS);
	thread = start(compute, NULL);
	for (size_t i = 0; i < SWITCHES; i++) {
		COMMAND(commands[i % COUNT(commands)]);
		for (long before = rounds; rounds < before + 3;)
			thrd_sleep(&(struct timespec){ .tv_nsec = 100000 }, NULL);
		CHECK(text_equals(after_boot));
	}
	stop = true;
	finish(thread);
	free(after_boot);

	COMMAND("clear; graph *");
	cw_mark("gated");
	CHECK_EQUAL(fib(OPAQUE(6)), 8);
	COMMAND("off; dump");
	return 0;
}
