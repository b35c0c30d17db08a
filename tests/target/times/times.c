/* times.c: programs whose true times are known. Its input is one's name, and a number. */
#include <setjmp.h>

#include "check.h"

#define TINY_CALLS 10000

static inline __attribute__((always_inline)) void work(long rounds)
{
	for (volatile long i = 0; i < rounds; i++)
		continue;
}

SUBJECT static void tiny(void)
{
	__asm__ volatile("");
}

SUBJECT static void loop(long calls)
{
	while (calls--)
		tiny();
}

SUBJECT static long fibonacci(long n)
{
	return n < 2 ? n : OPAQUE(fibonacci(n - 1)) + OPAQUE(fibonacci(n - 2));
}

SUBJECT static void recursion(long n)
{
	OPAQUE(fibonacci(n));
}

SUBJECT static void heavy(long rounds)
{
	work(rounds);
}

CW_NOTRACE static void print_time(const char *name, void (*function)(long), long argument)
{
	uintptr_t irq = k_irq_save();
	uint64_t began = k_time_ns();
	uint64_t ns;

	function(argument);
	ns = k_time_ns() - began;
	k_irq_restore(irq);
	printf("%s: %lu\n", name, ns);
}

CW_NOTRACE static void mostly_tiny_calls(long unused)
{
	(void)unused;
	print_time("loop", loop, TINY_CALLS);
	print_time("recursion", recursion, 18);
	print_time("heavy", heavy, 30000);
}

CW_NOTRACE static void top(long unused)
{
	mostly_tiny_calls(unused);
	COMMAND("top; top --raw");
}

SUBJECT static void job(long rounds)
{
	work(rounds);
	exit(EXIT_SUCCESS);
}

CW_NOTRACE static void never_returns(long rounds)
{
	heavy(10000);
	job(rounds);
}

CW_NOTRACE static void pauses(long rounds)
{
	heavy(10000);
	COMMAND("pause");
	heavy(rounds);
	COMMAND("resume");
}

CW_NOTRACE static void freezes(long rounds)
{
	heavy(10000);
	cw_freeze();
	heavy(rounds);
}

SUBJECT static void descend(long depth)
{
	work(depth < 10 ? 2000 : 0);
	if (depth)
		descend(depth - 1);
	__asm__ volatile("");
}

/* The pauses keep the calls from meeting the clock's ticks at one place. */
CW_NOTRACE static void short_calls(long rounds)
{
	for (long i = 0; i < 5000; i++) {
		heavy(rounds);
		work(i % 7);
	}
}

static jmp_buf back;

SUBJECT static void parse(long rounds)
{
	work(rounds);
	longjmp(back, 1);
}

SUBJECT static void try_parse(long rounds)
{
	if (!setjmp(back))
		parse(rounds);
}

CW_NOTRACE static void jumps(long rounds)
{
	print_time("try_parse", try_parse, rounds);
}

static int loop_in_thread(void *name)
{
	k_thread_name(name);
	loop(5 * TINY_CALLS);
	return 0;
}

CW_NOTRACE static void shares_a_cpu(long slice_ns)
{
	thrd_t first;
	thrd_t second;

	k_set_time_slice((uint64_t)slice_ns);
	first = start(loop_in_thread, "net_rx");
	second = start(loop_in_thread, "net_poll");
	loop_in_thread("main");
	finish(first);
	finish(second);
}

SUBJECT static void turn_off(long rounds)
{
	heavy(rounds);
	work(rounds);
	COMMAND("off");
	work(10 * rounds);
}

SUBJECT static void move_to(unsigned cpu)
{
	run_on(cpu);
	__asm__ volatile("");
}

static int flood(void *unused)
{
	(void)unused;
	run_on(1);
	loop(2000);
	return 0;
}

/* It leaves CPU 0 inside one call and comes back inside another, and CPU 1's records are lost. */
CW_NOTRACE static void comes_back_unseen(long naps)
{
	run_on(0);
	COMMAND("buffer 16K; graph move_to tiny");
	move_to(1);
	while (naps--)
		thrd_sleep(&(struct timespec){ .tv_nsec = 20000 }, NULL);
	move_to(0);
	finish(start(flood, NULL));
	COMMAND("off; dump");
}

#define PROGRAM(function) { #function, function }

static const struct {
	const char *name;
	void (*run)(long number);
} programs[] = {
	PROGRAM(mostly_tiny_calls),
	PROGRAM(never_returns),
	PROGRAM(pauses),
	PROGRAM(top),
	PROGRAM(freezes),
	PROGRAM(descend),
	PROGRAM(short_calls),
	PROGRAM(jumps),
	PROGRAM(shares_a_cpu),
	PROGRAM(turn_off),
	PROGRAM(comes_back_unseen),
};

CW_NOTRACE int main(void)
{
	const char *name = read_mode();
	long number;

	CHECK_EQUAL(scanf("%ld", &number), 1);
	for (size_t i = 0; i < COUNT(programs); i++) {
		if (!strcmp(name, programs[i].name)) {
			programs[i].run(number);
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
