/*
 * two_senders.c: CPU 1 crashes while CPU 0, which nobody stops, is in the middle of a stream or a
 * dump. CPU 0 goes on as soon as the crash dump has begun, and that waits for it to get far.
 */
#include "check.h"

#include "base/system.h"

#define CALLS	      3000
#define CRASH_AT_LINE 6

static atomic_int lines;
static atomic_bool should_crash;
static atomic_bool crash_is_sending;
static atomic_bool command_has_ended;
static thrd_t crasher;

SUBJECT static void subject(void)
{
	OPAQUE(0);
}

/* Between a line's encoding and its write. */
static void before_line(void)
{
	if (should_crash && thrd_equal(thrd_current(), crasher)) {
		crash_is_sending = true;
		SPIN_UNTIL(command_has_ended);
	} else if (++lines == CRASH_AT_LINE) {
		should_crash = true;
		SPIN_UNTIL(crash_is_sending);
	}
}

static int crash(void *unused)
{
	(void)unused;
	run_on(1);
	YIELD_UNTIL(should_crash);
	cw_crash("as planned", (uintptr_t)crash);
	cw_crash_dump();
	return 0;
}

int main(void)
{
	bool streaming = !strcmp(read_mode(), "stream");

	run_on(0);
	COMMAND("function subject");
	for (int i = 0; i < CALLS; i++)
		subject();
	COMMAND("pause");
	crasher = start(crash, NULL);
	k_on_dump_line(before_line);

	if (streaming) {
		/* The kernel's own thread would drain on either CPU. */
		((struct cw_port *)cw_system.port)->start_stream = NULL;
		COMMAND("stream on");
		while (!should_crash)
			CHECK(cw_stream_drain() >= 0);
	} else {
		COMMAND("dump");
	}
	CHECK_EQUAL(cw_clear(), CW_ECONTEXT);
	command_has_ended = true;
	finish(crasher);
	return 0;
}
