/*
 * sweep.c: an interrupt, an NMI or a switch of tasks at each instruction of a few traced calls,
 * with the ring's end at each of their records in turn. The tasks are those of a scheduler that
 * uses <callwake/freertos.h> as FreeRTOS does.
 *
 * Its input is a command, and then a line of: disturbance, burst, privilege, and
 * how many instructions to sweep.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <callwake.h>

#define CW_FREERTOS_DEPTH		23
#define configRECORD_STACK_HIGH_ADDRESS 0
#include <callwake/freertos.h>

#include "base/system.h"
#include "sweep.h"

#define GATED __attribute__((noinline, used))

#define CALLS_IN_WORK 4
#define RING_BYTES    1024
#define WATCHED_BYTES 1024
#define PATTERN_STEP  0x01010101u
#define MOST_FILLERS  (RING_BYTES / sizeof(cw_ring_slot))
#define LONGEST_WAIT  1000000

struct task {
	void *pvThreadLocalStoragePointers[configNUM_THREAD_LOCAL_STORAGE_POINTERS];
	const char *pcTaskName;
	uint32_t context[CONTEXT_WORDS];
};

extern const char cw_gate_trampoline[];

volatile unsigned handler_calls;

static struct task tasks[] = { { .pcTaskName = "swept" }, { .pcTaskName = "other" } };
static struct task *pxCurrentTCB = tasks;

static char plan[40];
static unsigned disturbance;
static unsigned burst; /* of calls, by whatever disturbs */
static unsigned is_privileged;
static unsigned instructions;

static unsigned calls;
static volatile unsigned other_calls;
static volatile bool is_disturbed;
static uint8_t hits[WATCHED_BYTES / 2 / 8];

void check_registers(const uint32_t *registers, size_t count, uint32_t first_pattern)
{
	for (size_t i = 0; i < count; i++) {
		if (registers[i] != (first_pattern + i) * PATTERN_STEP)
			fail("a register changed");
	}
}

GATED static uint64_t leaf(uint64_t wide, float narrow, int third, int fourth, int on_stack)
{
	return wide * 3 + (uint64_t)(int)(narrow * 2 + (float)(third + fourth + on_stack));
}

GATED static uint64_t middle(uint64_t wide, float narrow, int third, int fourth, int on_stack)
{
	return leaf(wide + 1, narrow, third, fourth, on_stack);
}

GATED static uint64_t subject(uint64_t wide, float narrow)
{
	static volatile int three = 3;

	return middle(wide, narrow, three, three + 1, three + 2) + 1;
}

GATED static void filler(void)
{
	__asm__ volatile("");
}

GATED static float in_handler(float value)
{
	return value * 3;
}

GATED static void other_thread_call(void)
{
	__asm__ volatile("");
}

static uintptr_t first_watched(void)
{
	return (uintptr_t)cw_gate_trampoline & ~(uintptr_t)CW_CODE_BIT;
}

bool disturb(uintptr_t pc)
{
	static volatile float five = 5;
	uintptr_t half = (pc - first_watched()) / 2;

	if (half < WATCHED_BYTES / 2)
		hits[half / 8] |= 1 << half % 8;
	for (unsigned i = 0; disturbance != SWITCH && i < burst; i++) {
		if (in_handler(five) != 15)
			fail("a handler's result is wrong");
		other_calls++;
	}
	is_disturbed = disturbance != SWITCH;
	return disturbance == SWITCH;
}

/* Its return is hooked in one task, and comes in the other. */
GATED void choose_task(uint32_t context[CONTEXT_WORDS])
{
	memcpy(pxCurrentTCB->context, context, sizeof(pxCurrentTCB->context));
	pxCurrentTCB = &tasks[pxCurrentTCB == tasks];
	memcpy(context, pxCurrentTCB->context, sizeof(pxCurrentTCB->context));
	other_calls++;
	traceTASK_SWITCHED_IN();
}

static void other_task(void)
{
	for (;;) {
		for (unsigned i = 0; i < burst; i++) {
			other_thread_call();
			other_calls++;
		}
		is_disturbed = true;
		yield();
	}
}

static void work(void)
{
	static volatile uint64_t wide = 0x123456789abcdef;
	static volatile float narrow = 1.5f;

	call_probed();
	if (subject(wide, narrow) != (0x123456789abcdef + 1) * 3 + 15 + 1)
		fail("a result is wrong");
	calls += CALLS_IN_WORK;
}

/* Leaves that many slots, or where each call takes several, as near to that as can be. */
static void fill_ring(size_t slots_left)
{
	const struct cw_ring *ring = cw_this_cpu()->ring;

	for (size_t i = 0; i < MOST_FILLERS; i++) {
		size_t left = (size_t)(ring->end - cw_peek(&ring->next));

		if (left >= slots_left && left < slots_left + 2)
			break;
		filler();
		calls++;
		if (i % 8 == 0)
			check_records(false);
	}
	if ((size_t)(ring->end - cw_peek(&ring->next)) == slots_left + 1)
		cw_clock_wrapped();
}

static void disturb_work(unsigned after, size_t slots_left)
{
	/* A handler that laps the writer under it loses a record. A task must not. */
	bool may_be_spoilt = burst >= MOST_FILLERS && disturbance != SWITCH;

	fill_ring(slots_left);
	check_records(false);
	is_disturbed = false;
	arm_timer(disturbance, after);
	set_privilege(is_privileged);
	work();
	for (unsigned i = 0; !is_disturbed; i++) {
		if (i == LONGEST_WAIT)
			fail("the timer did not fire");
	}
	set_privilege(true);
	check_records(may_be_spoilt);
}

static void print_hits(void)
{
	for (size_t half = 0; half < WATCHED_BYTES / 2; half++) {
		if (hits[half / 8] >> half % 8 & 1)
			printf("hit %zx\n", first_watched() + 2 * half);
	}
}

/* Not before the run-time's ticks have stopped, or one could switch to a task that is not made. */
static void take_plan(void)
{
	char *next = plan;

	disturbance = (unsigned)strtoul(next, &next, 10);
	burst = (unsigned)strtoul(next, &next, 10);
	is_privileged = (unsigned)strtoul(next, &next, 10);
	instructions = (unsigned)strtoul(next, &next, 10);
}

static void sweep(void)
{
	static const size_t slots_left[] = { 100, 0, 1 };
	struct cw_status status;

	take_plan();
	/* The run-time's own ticks may have been recorded. */
	handler_calls = 0;
	if (cw_clear())
		fail(cw_last_error());
	traceTASK_CREATE(&tasks[0]);
	traceTASK_CREATE(&tasks[1]);
	make_context(tasks[1].context, other_task);
	traceTASK_SWITCHED_IN();
	for (size_t place = 0; place < CW_COUNT(slots_left); place++) {
		for (unsigned after = 0; after < instructions; after++)
			disturb_work(after, slots_left[place]);
	}
	if (cw_finish() || cw_get_status(&status))
		fail(cw_last_error());
	print_hits();
	printf("calls: %u\n", calls + other_calls + handler_calls);
	printf("made: %u\n", (unsigned)status.events.made);
	printf("missed: %u\n", (unsigned)cw_this_cpu()->ring->dropped);
	printf("spoilt: %u\n", spoilt_records());
	cw_dump();
	exit(0);
}

int main(void)
{
	char command[80];

	if (!fgets(command, sizeof(command), stdin) || !fgets(plan, sizeof(plan), stdin))
		fail("no input");
	if (cw_set_buffer(RING_BYTES, CW_KEEP_NEWEST))
		fail(cw_last_error());
	if (CW_CONSOLE ? cw_command(command)
		       : (*command == 'g' ? cw_trace_graph : cw_trace_function)("*"))
		fail(cw_last_error());
	run_as_task(sweep);
	return 1;
}
