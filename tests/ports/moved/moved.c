/* moved.c: a position-independent firmware that uses each table of addresses that there is. */
#include <callwake.h>
#include <callwake/port.h>

#include "moved.h"
#include "print.h"

#define STEPS 3

struct cw_key verbose;

static _Alignas(16) char trace_buffer[16 * 1024];
static volatile unsigned total;

__attribute__((noinline)) static void add_one(void)
{
	total += 1;
}

__attribute__((noinline)) static void add_ten(void)
{
	total += 10;
}

CW_DEFINE_STATIC_CALL(add, add_one);

__attribute__((noinline)) static void step(void)
{
	cw_mark("stepping");
	add();
	if (cw_key_is_on(verbose))
		total += 100;
}

static void take_steps(void)
{
	for (int i = 0; i < STEPS; i++)
		step();
}

bool moved_start(void)
{
	static struct cw_port port = {
		.write = write_text,
		.buffer = trace_buffer,
		.buffer_size = sizeof(trace_buffer),
	};

	port.clock_hz = machine_clock_hz();
	if (cw_start(&port) || cw_command("selftest; graph step add_*"))
		return false;
	take_steps();
	if (switch_over(add_ten))
		return false;
	take_steps();
	print_number("total", total);
	return !cw_command("off; dump");
}
