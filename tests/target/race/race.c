/* race.c: a thread stands still between the two instructions of a site while that site changes. */
#include "breakpoint.h"

int __real_cw_grace_sites(void);
int __wrap_cw_grace_sites(void);

static bool without_grace;
static volatile uintptr_t park_at;
static atomic_bool parked;
static thrd_t victim;

CW_NOTRACE int __wrap_cw_grace_sites(void)
{
	return without_grace ? 0 : __real_cw_grace_sites();
}

SUBJECT static long subject(long n)
{
	return n * 3;
}

SUBJECT static int caller(void *unused)
{
	(void)unused;
	run_on(1);
	return (int)OPAQUE(subject(14));
}

/* The IPI is taken as soon as this returns, before the instruction that it uncovered. */
CW_NOTRACE static bool interrupt_here(uintptr_t *pc)
{
	clear_breakpoint();
	park_at = *pc;
	k_send_ipi(1);
	return true;
}

static void park_victim(uintptr_t pc)
{
	if (pc == park_at) {
		park_at = 0;
		k_thread_pin(thrd_current(), 0);
		parked = true;
	}
}

static void park(void)
{
	parked = false;
	set_breakpoint(call_in_site((uintptr_t)subject));
	victim = start(caller, NULL);
	YIELD_UNTIL(parked);
}

static void resume(long expected_events)
{
	uint64_t before = events().made;

	k_thread_pin(victim, K_ALL_CPUS);
	CHECK_EQUAL(finish(victim), 42);
	CHECK_EQUAL(events().made - before, expected_events);
}

static void change_while_parked(const char *commands, long expected_events)
{
	park();
	COMMAND(commands);
	resume(expected_events);
}

static void armed_at_boot(void)
{
	change_while_parked("function subject", 1);
	change_while_parked("graph subject", 2);
	change_while_parked("off", 0);
}

static int resume_once_armed(void *unarmed_text)
{
	YIELD_UNTIL(!text_equals(unarmed_text));
	k_thread_pin(victim, K_ALL_CPUS);
	return finish(victim);
}

static void armed_on_demand(void)
{
	char *plain;
	thrd_t resumer;
	int error;

	COMMAND("patch arming demand");
	plain = copy_text();

	park();
	COMMAND("patch timeout 1000");
	error = cw_trace_graph("subject");
	printf("enabling: %s\n", error ? cw_last_error() : "done");
	COMMAND(error ? "patch timeout 20000; off" : "");
	resume(0);
	CHECK_EQUAL(error, CW_ETIMEDOUT);
	CHECK(text_equals(plain));

	/* Enabling waits for as long as the thread stands there, and no longer. */
	park();
	resumer = start(resume_once_armed, plain);
	COMMAND("clear; graph subject");
	CHECK_EQUAL(finish(resumer), 42);
	CHECK_EQUAL(events().made, 0);

	change_while_parked("off", 0);
	CHECK(text_equals(plain));
	free(plain);
}

int main(void)
{
	without_grace = !strcmp(read_mode(), "without-grace");
	run_on(0);
	k_on_breakpoint(interrupt_here);
	k_on_ipi(park_victim);

	armed_at_boot();
	if (cw_isa.saver_size)
		armed_on_demand();
	return 0;
}
