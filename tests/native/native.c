/*
 * native.c: real cores fetch code that is being changed. CPU 0 switches recorders, a static key and
 * a static call; CPU 1 runs through them all the while, as do interrupts and NMIs on both.
 * Usage: native PROTOCOL MILLISECONDS
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "machine.h"
#include "base/system.h"
#include "record/reader.h"
#include "../target/straddle/straddlers.h"

#define SUBJECT __attribute__((noipa))

#define FIB_OF	     6
#define FIB_RESULT   8
#define FIB_CALLS    25
#define PATIENCE_MS  60000
#define TRACED	     "fib straddler_*"
#define ARGUMENT     7
#define MIN_SWITCHES 12

/* Three recorders and two states of the key, so that every pairing comes up. */
static const struct {
	const char *command;
	unsigned events_per_call;
} recorders[] = { { "off", 0 }, { "function " TRACED, 1 }, { "graph " TRACED, 2 } };

/* Twice the number of switches made, plus one during a switch. */
static atomic_ulong phase;
static atomic_ulong checked_phase = -1ul;
static atomic_bool finished;
static _Thread_local atomic_ulong calls_made;
static unsigned long exact_checks;

struct cw_key compiled_key;

static unsigned recorder_in(unsigned long switches)
{
	return switches % CW_COUNT(recorders);
}

static bool key_in(unsigned long switches)
{
	return switches % 2;
}

static uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

SUBJECT static long fib(long n)
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

/* Returns how many of the keys and static calls it found switched on. */
static unsigned work(void)
{
	unsigned on = cw_key_is_on(compiled_key);

	CHECK(fib(FIB_OF) == FIB_RESULT);
	for (const struct straddler *one = straddlers; one < straddlers + STRADDLERS; one++) {
		long result = one->static_call(ARGUMENT);

		CHECK(labs(result) == ARGUMENT && one->add_one(result) == result + 1);
		on += one->key_is_on() + (result < 0);
	}
	calls_made += FIB_CALLS + STRADDLERS;
	return on;
}

void on_interrupt(void)
{
	work();
}

struct tally {
	uint64_t calls;
	uint64_t events;
};

static struct tally take_tally(void)
{
	sigset_t before = machine_silence();
	const struct cw_cpu *cpu = cw_this_cpu();
	struct tally tally = { calls_made, 0 };

	for (size_t lane = 0; lane < CW_LANES; lane++)
		tally.events += cw_ring_events_made(&cpu->lanes[lane]);
	machine_unsilence(before);
	return tally;
}

/* Results must always be right. Counts and branches must be too, unless a switch overlapped. */
static void work_and_check(void)
{
	const unsigned passes = 20;
	unsigned long began = phase;
	struct tally before = take_tally();
	struct tally after;
	unsigned on = 0;

	for (unsigned i = 0; i < passes; i++)
		on += work();
	after = take_tally();
	if (began % 2 || phase != began)
		return;

	CHECK(on == (key_in(began / 2) ? passes * (1 + 2 * STRADDLERS) : 0));
	CHECK(after.events - before.events ==
	      (after.calls - before.calls) * recorders[recorder_in(began / 2)].events_per_call);
	exact_checks++;
	checked_phase = began;
}

static void *run_second_cpu(void *unused)
{
	machine_join(1);
	while (!finished)
		work_and_check();
	machine_leave();
	return unused;
}

static void await_check(void)
{
	uint64_t deadline = now_ms() + PATIENCE_MS;

	while (checked_phase != phase) {
		CHECK(now_ms() < deadline);
		sched_yield();
	}
}

static void switch_everything(void)
{
	unsigned long switches = ++phase / 2 + 1;
	bool on = key_in(switches);

	CHECK(!cw_command(recorders[recorder_in(switches)].command));
	CHECK(!cw_key_set(&compiled_key, on) && !cw_key_set(&straddling_key, on));
	CHECK(!cw_key_set_target(&straddling_call, (uintptr_t)(on ? return_negated : return_same)));
	phase++;
}

int main(int argc, char **argv)
{
	char command[64];
	pthread_t second_cpu;
	uint64_t end;

	machine_start();
	CHECK(argc == 3);
	snprintf(command, sizeof(command), "patch protocol %s", argv[1]);
	CHECK(!cw_command(command));
	CHECK(!pthread_create(&second_cpu, NULL, run_second_cpu, NULL));
	await_check();

	for (end = now_ms() + strtoul(argv[2], NULL, 10);
	     now_ms() < end || phase / 2 < MIN_SWITCHES;) {
		switch_everything();
		await_check();
	}
	finished = true;
	CHECK(!pthread_join(second_cpu, NULL));

	CHECK(!cw_command("status"));
	printf("switches: %lu\nexact checks: %lu\n", phase / 2, exact_checks);
	machine_leave();
	return 0;
}
