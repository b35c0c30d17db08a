/* workers.c: threads, interrupts and NMIs that make traced calls, and check every result. */
#include <setjmp.h>

#include <callwake/redirect.h>
#include <callwake/stack.h>

#include "soak.h"

#define WORKERS	       3
#define ROUNDS_PER_NMI 16

struct cw_key soak_key;
phase redirected, failing;
atomic_long rounds, nmis, guest_calls;
long (*guest_entry)(long n);

static thrd_t workers[WORKERS];
static atomic_bool stop;

SUBJECT long soak_twice(long n)
{
	return 2 * n;
}

SUBJECT long soak_sum(long n)
{
	return OPAQUE(n) + n;
}

CW_DEFINE_STATIC_CALL(doubled, soak_twice);

SUBJECT long soak_fib(long n)
{
	if (n < 2)
		return cw_key_is_on(soak_key) ? soak_sum(n) / 2 : n;
	return OPAQUE(soak_fib(n - 1)) + OPAQUE(soak_fib(n - 2));
}

SUBJECT long soak_same(long n)
{
	return OPAQUE(n);
}

SUBJECT long soak_next(long n)
{
	return cw_call_original(soak_same, n) + 1;
}

SUBJECT long soak_status(void)
{
	return OPAQUE(0);
}

SUBJECT static double soak_mean(double a, long weight, double b)
{
	return (a * (double)weight + b) / (double)(weight + 1);
}

SUBJECT static long soak_throw(jmp_buf target, long depth)
{
	if (!depth)
		longjmp(target, 1);
	return depth < 0 ? 0 : OPAQUE(soak_throw(target, depth - 1));
}

/* Whoever has hooked its return, a stack trace shows the real caller. */
SUBJECT static const char *soak_caller(void)
{
	struct cw_stack stack;
	size_t offset;

	cw_stack_here(&stack);
	CHECK(stack.depth >= 2 && !stack.cut_short);
	return cw_symbol(stack.addresses[1], &offset);
}

static void check_replaced_functions(void)
{
	unsigned before = redirected;
	long result = soak_same(7);

	CHECK(result == 7 || (result == 8 && overlapped(&redirected, before)));
	before = failing;
	result = soak_status();
	CHECK(result == 0 || (result == FAKED && overlapped(&failing, before)));
}

static void make_calls(void)
{
	cw_span_begin("calls");
	CHECK_EQUAL(soak_fib(4), 3);
	CHECK_EQUAL(doubled(21), 42);
	CHECK(soak_mean(1.5, 3, 3.5) == 2);
	check_replaced_functions();
	cw_span_end("calls");
}

static void in_nmi(uintptr_t pc)
{
	cw_mark_value("NMI", pc);
	make_calls();
	nmis++;
}

/* Each timer tick also sends the other CPU an NMI, which may land in the middle of a batch. */
static void in_tick(uintptr_t pc)
{
	(void)pc;
	cw_mark("tick");
	make_calls();
	k_send_nmi(k_cpu_index() ^ 1);
}

SUBJECT static void soak_round(void)
{
	jmp_buf target;
	char text[16];

	make_calls();
	snprintf(text, sizeof(text), "%.1f", (double)soak_fib(7) / 2);
	CHECK(!strcmp(text, "6.5"));
	CHECK(!strcmp(soak_caller(), "soak_round"));
	if (!setjmp(target))
		soak_throw(target, 3);
}

static int work(void *cpus)
{
	k_thread_name("worker");
	k_thread_pin(thrd_current(), (uintptr_t)cpus);
	while (!stop) {
		soak_round();
		cw_counter("rounds", rounds);
		if (++rounds % ROUNDS_PER_NMI == 0)
			k_send_nmi((unsigned)(rounds / ROUNDS_PER_NMI % 2));
	}
	return 0;
}

/* CPU 1 always has calls to make. The first worker roams, and shares CPU 0 with the commands. */
void start_workers(void)
{
	k_on_timer(in_tick);
	k_on_nmi(in_nmi);
	for (size_t i = 0; i < WORKERS; i++)
		workers[i] = start(work, (void *)(uintptr_t)(i ? 1 << 1 : K_ALL_CPUS));
}

void await_round(void)
{
	long before = rounds;

	SPIN_UNTIL(rounds > before);
}

void stop_workers(void)
{
	stop = true;
	for (size_t i = 0; i < WORKERS; i++)
		finish(workers[i]);
}
