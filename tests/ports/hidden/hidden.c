/* hidden.c: the kernel as a port that tells the library of neither its threads nor its traps. */
#include "check.h"

#define WRAPS(function) __asm__("__wrap_" #function)

#define ROUNDS	    40
#define SPINNERS    6
#define BUSY_ROUNDS 3

int start_hiding(struct cw_port *port) WRAPS(cw_start);
int start_library(const struct cw_port *port) __asm__("__real_cw_start");
void hide_switch(struct cw_thread *next) WRAPS(cw_thread_switch);
uintptr_t hide_trap(struct cw_trap *trap, uintptr_t pc) WRAPS(cw_trap_enter);
void hide_trap_exit(const struct cw_trap *trap) WRAPS(cw_trap_exit);
void leave_late(unsigned *count) WRAPS(cw_grace_leave_hidden);
void leave_library(unsigned *count) __asm__("__real_cw_grace_leave_hidden");

static atomic_bool stops_the_next;
static atomic_bool is_lingering;
static atomic_bool is_detached;
static atomic_bool is_over;
static atomic_long calls_made;
static atomic_long calls_seen;
static atomic_long idle_turns;

CW_NOTRACE int start_hiding(struct cw_port *port)
{
	port->hides_threads = true;
	port->reports_traps = false;
	port->reports_nmis = false;
	return start_library(port);
}

CW_NOTRACE void hide_switch(struct cw_thread *next)
{
	(void)next;
}

CW_NOTRACE uintptr_t hide_trap(struct cw_trap *trap, uintptr_t pc)
{
	(void)trap;
	return pc;
}

CW_NOTRACE void hide_trap_exit(const struct cw_trap *trap)
{
	(void)trap;
}

SUBJECT static void slow_subject(void)
{
}

SUBJECT static void busy_subject(void)
{
}

/* On one CPU, it returns only once the other thread has run and has been preempted. */
static void linger(struct cw_hook *hook, struct cw_regs *regs)
{
	long before = calls_made;

	(void)hook;
	(void)regs;
	is_lingering = true;
	YIELD_UNTIL(calls_made != before);
	is_lingering = false;
}

static void check_attached(struct cw_hook *hook, struct cw_regs *regs)
{
	CHECK(!is_detached);
	count_call(hook, regs);
}

static int call_while_lingering(void *unused)
{
	(void)unused;
	while (!is_over) {
		if (is_lingering) {
			busy_subject();
			calls_made++;
		} else {
			idle_turns++;
			thrd_yield();
		}
	}
	return 0;
}

/* One thread leaves a callback while another has been preempted on its way to one. */
static void detach_waits_for_a_preempted_thread(void)
{
	struct cw_hook slow = { .entry = linger, .flags = CW_HOOK_NO_FP };
	struct cw_hook busy = { .entry = check_attached, .data = &calls_seen };
	thrd_t caller = start(call_while_lingering, NULL);

	CHECK_EQUAL(cw_hook_attach(&slow, "slow_subject"), 0);
	for (int round = 0; round < ROUNDS; round++) {
		long turns;

		is_detached = false;
		CHECK_EQUAL(cw_hook_attach(&busy, "busy_subject"), 0);
		/* So that the tick lands on another instruction in each round. */
		k_set_time_slice(FAST_SLICE_NS + (uint64_t)round * 37);
		slow_subject();
		CHECK_EQUAL(cw_hook_detach(&busy), 0);
		is_detached = true;
		turns = idle_turns;
		YIELD_UNTIL(idle_turns != turns);
	}
	is_over = true;
	finish(caller);
	CHECK_EQUAL(cw_hook_detach(&slow), 0);
}

static int call_busily(void *unused)
{
	(void)unused;
	while (!is_over) {
		busy_subject();
		calls_made++;
	}
	return 0;
}

static void among_busy_threads(void (*body)(void))
{
	thrd_t spinners[SPINNERS];

	is_over = false;
	calls_made = 0;
	for (size_t i = 0; i < SPINNERS; i++)
		spinners[i] = start(call_busily, NULL);
	for (int round = 0; round < BUSY_ROUNDS; round++)
		body();
	is_over = true;
	for (size_t i = 0; i < SPINNERS; i++)
		finish(spinners[i]);
}

static void count_and_yield(struct cw_hook *hook, struct cw_regs *regs)
{
	count_call(hook, regs);
	thrd_yield();
}

static void every_call_is_seen_or_missed(void)
{
	struct cw_hook hook = { .entry = count_and_yield, .data = &calls_seen };

	calls_seen = 0;
	CHECK_EQUAL(cw_hook_attach(&hook, "busy_subject"), 0);
	among_busy_threads(thrd_yield);
	CHECK_EQUAL(cw_hook_detach(&hook), 0);
	CHECK(calls_seen > 0 && hook.missed > 0);
	CHECK_EQUAL(calls_seen + hook.missed, calls_made);
}

/* As if the thread that comes by were preempted in the library, and not run again for a while. */
CW_NOTRACE void leave_late(unsigned *count)
{
	if (atomic_exchange(&stops_the_next, false)) {
		is_lingering = true;
		YIELD_UNTIL(!is_lingering);
	}
	leave_library(count);
}

static void detach_from_a_stuck_thread(void)
{
	struct cw_hook hook = COUNTING_HOOK(&calls_seen);

	CHECK_EQUAL(cw_hook_attach(&hook, "slow_subject"), 0);
	stops_the_next = true;
	YIELD_UNTIL(is_lingering);
	CHECK_EQUAL(cw_hook_detach(&hook), CW_ETIMEDOUT);
	CHECK(strstr(cw_last_error(), "a thread was still inside a callback"));
	is_lingering = false;
	CHECK_EQUAL(cw_hook_detach(&hook), 0);
}

/* With an option each call takes the C path, so busy threads are often preempted there. */
static void only_stuck_threads_hold_up_a_detach(void)
{
	COMMAND("patch timeout 5; function busy_subject --cpu 0");
	among_busy_threads(detach_from_a_stuck_thread);
	COMMAND("off");
}

static void move_and_linger(struct cw_hook *hook, struct cw_regs *regs)
{
	(void)hook;
	(void)regs;
	run_on(0);
	is_lingering = true;
	YIELD_UNTIL(is_over);
	for (int round = 0; round < ROUNDS; round++)
		thrd_yield();
	is_lingering = false;
}

static int call_from_cpu_1(void *unused)
{
	(void)unused;
	run_on(1);
	slow_subject();
	return 0;
}

static void detach_waits_for_a_thread_that_moved(void)
{
	struct cw_hook moving = { .entry = move_and_linger, .flags = CW_HOOK_NO_FP };
	struct cw_hook counting = COUNTING_HOOK(&calls_seen);
	thrd_t caller;

	run_on(0);
	CHECK_EQUAL(cw_hook_attach(&moving, "slow_subject"), 0);
	CHECK_EQUAL(cw_hook_attach(&counting, "busy_subject"), 0);
	caller = start(call_from_cpu_1, NULL);
	YIELD_UNTIL(is_lingering);
	is_over = true;
	CHECK_EQUAL(cw_hook_detach(&moving), 0);
	CHECK(!is_lingering);
	finish(caller);

	for (unsigned cpu = 0; cpu < 2; cpu++) {
		run_on(cpu);
		busy_subject();
	}
	CHECK_EQUAL(calls_seen, 2);
	CHECK_EQUAL(cw_hook_detach(&counting), 0);
}

int main(void)
{
	k_set_time_slice(FAST_SLICE_NS);
	if (k_cpu_count() > 1) {
		detach_waits_for_a_thread_that_moved();
		return 0;
	}
	detach_waits_for_a_preempted_thread();
	every_call_is_seen_or_missed();
	only_stuck_threads_hold_up_a_detach();
	return 0;
}
