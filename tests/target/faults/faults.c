/* faults.c: goes wrong in the way that the first line of input names. */
#include "breakpoint.h"

static uint32_t data_that_looks_like_code[4];
static volatile bool go_deeper = true;

SUBJECT static long recurse(long depth)
{
	volatile char frame[200];

	frame[0] = (char)depth;
	return go_deeper ? OPAQUE(recurse(depth + 1)) + frame[0] : 0;
}

SUBJECT static long harmless(void)
{
	return OPAQUE(1);
}

static void hijacked(void)
{
	_Exit(42);
}

/* Overwrites its own return address, as a buffer overrun would. */
SUBJECT static long smash(void)
{
	volatile uintptr_t *record = __builtin_frame_address(0);

	record[1] = (uintptr_t)hijacked;
	return OPAQUE(harmless());
}

SUBJECT static long step_over_the_guard(void)
{
	volatile char frame[300 * 1024];

	frame[0] = 1;
	return frame[0];
}

SUBJECT static long culprit(const char *mode)
{
	if (!strcmp(mode, "null"))
		return *(volatile long *)OPAQUE(8);
	if (!strcmp(mode, "in-library"))
		return OPAQUE(cw_trace_graph((const char *)OPAQUE(8)));
	if (!strcmp(mode, "write-text"))
		*(volatile char *)OPAQUE((long)harmless) = 0;
	if (!strcmp(mode, "run-data"))
		return OPAQUE(((long (*)(void))OPAQUE((long)data_that_looks_like_code))());
	if (!strcmp(mode, "overflow"))
		return OPAQUE(recurse(0));
	if (!strcmp(mode, "abort"))
		abort();
	if (!strcmp(mode, "breakpoint"))
		set_breakpoint(call_in_site((uintptr_t)harmless));
	if (!strcmp(mode, "bad-branch"))
		return OPAQUE(((long (*)(void))call_in_site((uintptr_t)harmless))());
	if (!strcmp(mode, "bad-return"))
		return OPAQUE(smash());
	if (!strcmp(mode, "large-frame"))
		return OPAQUE(step_over_the_guard());
	while (!strcmp(mode, "hang") && go_deeper)
		thrd_yield();
	return OPAQUE(harmless());
}

SUBJECT static long accomplice(const char *mode)
{
	return OPAQUE(culprit(mode));
}

int main(void)
{
	const char *mode = read_mode();

	run_on(1);
	return (int)OPAQUE(accomplice(mode)) - 1;
}
