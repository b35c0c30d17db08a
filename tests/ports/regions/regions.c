/* regions.c: runs two functions from a second region, which it copies there at boot. */
#include <callwake.h>
#include <callwake/port.h>

#include "print.h"

#ifndef COPIES_LATE
#define COPIES_LATE 0
#endif

#define FAST __attribute__((section(".fast"), noinline))

extern volatile char fast_start[], fast_end[], fast_load[];

static _Alignas(16) char trace_buffer[16 * 1024];
static volatile int sink;

FAST static int fast_filter(int value)
{
	return sink + value;
}

FAST static int fast_handler(int value)
{
	return fast_filter(value) + sink;
}

static void copy(void)
{
	for (size_t i = 0; fast_start + i < fast_end; i++)
		fast_start[i] = fast_load[i];
}

void solo_start(void)
{
	static struct cw_port port = {
		.write = write_text,
		.buffer = trace_buffer,
		.buffer_size = sizeof(trace_buffer),
	};
	int (*volatile handler)(int value) = fast_handler;
	bool failed;

	port.clock_hz = machine_clock_hz();
	if (!COPIES_LATE)
		copy();
	failed = cw_start(&port);
	for (const char *c = cw_last_error(); failed && *c; c++)
		machine_put(*c);
	if (COPIES_LATE)
		copy();
	failed |= cw_command("graph fast_*") != 0;
	handler(sink);
	failed |= cw_command("graph fast_handler --ret; function fast_filter") != 0;
	handler(sink + 7);
	print_number("exit", failed || cw_command("off; dump"));
	machine_power_off();
}
