/*
 * small.c: uses only what CONFIG=minimal holds. Each line of its input is ".ACTION", or a list of
 * patterns, for which it prints what cw_trace_function() says and how many sites that chose.
 */
#include <setjmp.h>

#include <callwake/redirect.h>
#include <callwake/trigger.h>

#include "check.h"

#define ROUNDS 5

static jmp_buf way_out;

SUBJECT static long leaf(long value)
{
	return OPAQUE(value);
}

SUBJECT static long branch(long value)
{
	return OPAQUE(leaf(value) + leaf(value));
}

SUBJECT static void jump_out(void)
{
	longjmp(way_out, 1);
}

static atomic_int workers_done;

/* Stays alive, as only a library with names remembers those of threads that have ended. */
static int work(void *name)
{
	k_thread_name(name);
	for (long round = 0; round < ROUNDS; round++) {
		cw_mark_value("round", round);
		branch(round);
		thrd_yield();
	}
	workers_done++;
	for (;;)
		thrd_sleep(&(struct timespec){ .tv_sec = 3600 }, NULL);
	return 0;
}

static void run_threads(void)
{
	start(work, "left");
	start(work, "right");
	YIELD_UNTIL(workers_done == 2);
	if (!setjmp(way_out))
		jump_out();
}

static void ask_for_what_is_left_out(void)
{
	static atomic_long calls;
	static struct cw_hook hook = COUNTING_HOOK(&calls);
	static uint64_t log[512];
	int trigger = cw_trigger_add("#1", &(struct cw_trigger){ .count = 1 });

	printf("command: %d\n", cw_command("off"));
	printf("profile: %d\n", cw_profile("#1"));
	printf("options: %d\n",
	       cw_trace_graph_with("#1", &(struct cw_trace_options){ .depth = 1 }));
	printf("trigger: %d\n", trigger < 0 ? trigger : cw_trigger_remove(trigger));
	printf("hook: %d\n", cw_hook_attach(&hook, "#1"));
	printf("address: %d\n", cw_hook_attach_address(&hook, (uintptr_t)leaf));
	printf("fail: %d\n", cw_fail_address((uintptr_t)leaf, 0, 0));
	printf("stream: %d\n", cw_stream_start());
	printf("previous: %d\n", cw_dump_previous());
	printf("log: %d\n", cw_text_log_start(log, sizeof(log)));
}

static void act(const char *action)
{
	if (!strncmp(action, "graph ", strlen("graph "))) {
		CHECK_EQUAL(cw_trace_graph(action + strlen("graph ")), 0);
	} else if (!strncmp(action, "command ", strlen("command "))) {
		COMMAND(action + strlen("command "));
	} else if (!strcmp(action, "threads")) {
		run_threads();
	} else if (!strcmp(action, "wrap")) {
		CHECK_EQUAL(cw_set_buffer(2048, CW_KEEP_NEWEST), 0);
		for (long i = 0; i < 1000; i++)
			branch(i);
	} else if (!strcmp(action, "dump")) {
		CHECK_EQUAL(cw_trace_off(), 0);
		CHECK_EQUAL(cw_dump(), 0);
	} else if (!strcmp(action, "selftest")) {
		CHECK_EQUAL(cw_selftest(), 0);
	} else if (!strcmp(action, "left-out")) {
		ask_for_what_is_left_out();
	} else if (!strcmp(action, "stop")) {
		puts("stopped");
		k_irq_save();
		for (;;)
			continue;
	} else {
		k_panic("%s", action);
	}
}

static void choose(const char *patterns)
{
	struct cw_status status;
	int error;

	CHECK_EQUAL(cw_trace_off(), 0);
	error = cw_trace_function(patterns);
	CHECK_EQUAL(cw_get_status(&status), 0);
	CHECK_EQUAL(cw_trace_off(), 0);
	if (error)
		printf("chose: nothing\n");
	else if (status.traced > status.functions / 2)
		printf("chose: all but %zu\n", status.functions - status.traced);
	else
		printf("chose: %zu\n", status.traced);
}

int main(void)
{
	char line[256];

	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		if (*line == '.')
			act(line + 1);
		else
			choose(line);
	}
	return 0;
}
