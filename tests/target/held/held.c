/*
 * held.c: what goes on while a command holds the rings. CPU 0 changes the recorders' state as fast
 * as it can, while CPU 1 is profiled, filtered or freezes the trace.
 */
#include "check.h"

#include "base/atomic.h"
#include "base/header.h"
#include "base/system.h"

#define ROUNDS 300

static atomic_bool stop;
static atomic_long rounds;

SUBJECT static void work(void)
{
	OPAQUE(0);
}

/* The trampolines read this at any instant, so it must never be seen half written. */
static int watch_tallies(void *unused)
{
	const struct cw_ring *ring;
	const struct cw_tallies *table;

	(void)unused;
	run_on(1);
	ring = cw_system.header->rings;
	table = cw_load(&ring->tallies);
	for (rounds++; !stop; work()) {
		for (int i = 0; i < 1000; i++)
			CHECK(cw_load(&ring->tallies) == table);
	}
	return 0;
}

static int call_work(void *unused)
{
	(void)unused;
	run_on(1);
	for (rounds++; !stop;)
		work();
	return 0;
}

static atomic_bool is_cleaning;
static atomic_bool may_go_on;

static void clean_slowly(const void *start, size_t size)
{
	(void)start;
	(void)size;
	is_cleaning = true;
	SPIN_UNTIL(may_go_on);
}

static int freeze(void *unused)
{
	(void)unused;
	run_on(1);
	cw_freeze();
	return 0;
}

static void repeat_beside(thrd_start_t function, const char *commands)
{
	thrd_t thread;

	stop = false;
	rounds = 0;
	thread = start(function, NULL);
	YIELD_UNTIL(rounds);
	for (int i = 0; i < ROUNDS; i++)
		COMMAND(commands);
	stop = true;
	finish(thread);
}

/* A freeze takes no lock, and reads the rings to write them back to RAM. */
static void buffers_wait_for_a_freeze(void)
{
	thrd_t thread;

	((struct cw_port *)cw_system.port)->clean_cache = clean_slowly;
	thread = start(freeze, NULL);
	YIELD_UNTIL(is_cleaning);
	COMMAND("off; patch timeout 200");
	CHECK_EQUAL(cw_set_buffer(4096, CW_KEEP_NEWEST), CW_ETIMEDOUT);
	may_go_on = true;
	finish(thread);
	COMMAND("patch timeout 20000; buffer 4K");
}

int main(void)
{
	run_on(0);
	COMMAND("patch timeout 20000; profile work");
	repeat_beside(watch_tallies, "buffer 8K; buffer 16K");
	repeat_beside(call_work, "clear");
	buffers_wait_for_a_freeze();
	return 0;
}
