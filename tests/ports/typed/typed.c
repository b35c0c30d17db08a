/* typed.c: the loop of firmware/solo, with only the calls that every configuration has. */
#include <callwake.h>
#include <callwake/port.h>

#include "machine.h"

#define SAMPLES 10

static volatile int actuator;

__attribute__((noinline)) static int read_sensor(int sample)
{
	return actuator + sample;
}

__attribute__((noinline)) static void control_step(int sample)
{
	actuator = read_sensor(sample) / 2;
}

CW_NOTRACE static void write_text(const char *text, size_t length)
{
	while (length--)
		machine_put(*text++);
}

CW_NOTRACE static int trace_the_loop(void)
{
	int error = cw_trace_graph("*");

	for (int sample = 0; sample < SAMPLES; sample++)
		control_step(sample);
	return error ?: cw_trace_off() ?: cw_dump();
}

void solo_start(void)
{
	static _Alignas(16) char buffer[16 * 1024];
	static struct cw_port port = {
		.write = write_text,
		.buffer = buffer,
		.buffer_size = sizeof(buffer),
	};
	int error;

	port.clock_hz = machine_clock_hz();
	error = cw_start(&port) ?: trace_the_loop();
	write_text(error ? "exit: 1\n" : "exit: 0\n", sizeof("exit: 0\n") - 1);
	machine_power_off();
}
