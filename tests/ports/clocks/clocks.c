/* clocks.c: calls that each take a millisecond, on a clock that does what FAULT names. */
#include <callwake.h>
#include <callwake/port.h>

#include "print.h"

#define CALLS_ON_EACH_SIDE 3
#define NARROW_BITS	   16

enum fault {
	RESTARTS,
	WRAPS, /* before the port says that it does */
	IS_NARROW,
	SPEEDS_UP,
	SPEEDS_UP_UNANNOUNCED,
};

#ifndef FAULT
#define FAULT RESTARTS
#endif

static const enum fault fault = FAULT;
volatile uint64_t counter = 62000;

static struct cw_port port = { .write = write_text, .clock_hz = 1000000 };

CW_NOTRACE static void let_a_millisecond_pass(void)
{
	counter += port.clock_hz / 1000;
	if (fault == WRAPS || fault == IS_NARROW)
		counter %= 1 << NARROW_BITS;
}

__attribute__((noinline)) static void step(void)
{
	let_a_millisecond_pass();
}

/* Through a pointer, or GCC would make a clone of another name for a result that it knows. */
static int disturb(void);
static int (*volatile call_disturb)(void) = disturb;

static int disturb(void)
{
	let_a_millisecond_pass();
	if (fault == RESTARTS)
		counter = 0;
	if (fault == SPEEDS_UP || fault == SPEEDS_UP_UNANNOUNCED)
		port.clock_hz *= 10;
	if (fault == SPEEDS_UP_UNANNOUNCED)
		return cw_command("pause; resume");
	return fault == SPEEDS_UP ? cw_clock_changed() : 0;
}

CW_NOTRACE static void take_steps(void)
{
	for (int i = 0; i < CALLS_ON_EACH_SIDE; i++)
		step();
}

CW_NOTRACE static void *allocate(size_t size)
{
	static _Alignas(16) char heap[64 * 1024];
	static size_t used;

	size = (size + 15) & ~(size_t)15;
	if (size > sizeof(heap) - used)
		return NULL;
	used += size;
	return heap + used - size;
}

CW_NOTRACE static int run(void)
{
	int error = cw_start(&port) ?: cw_command(cw_startup_commands());

	take_steps();
	error = error ?: call_disturb();
	take_steps();
	return error ?: cw_command("off; show; dump");
}

CW_NOTRACE void solo_start(void)
{
	static _Alignas(16) char buffer[16 * 1024];

	port.buffer = buffer;
	port.buffer_size = sizeof(buffer);
	port.alloc = allocate;
	port.clock_bits = fault == IS_NARROW ? NARROW_BITS : 0;
	print(run() ? "exit: 1\n" : "exit: 0\n");
	machine_power_off();
}
