/*
 * size.c: links what a firmware of each configuration uses, and runs it. That is both recorders and
 * the dump, and with a console, cw_command() and so every command.
 */
#include <callwake.h>
#include <callwake/port.h>

#include "machine.h"

__attribute__((noinline)) static void subject(void)
{
	__asm__ volatile("");
}

CW_NOTRACE static void write_text(const char *text, size_t length)
{
	while (length--)
		machine_put(*text++);
}

CW_NOTRACE static int trace_and_dump(void)
{
	int error = CW_CONSOLE ? cw_command("function *") : cw_trace_function("*");

	subject();
	error = error ?: cw_trace_graph("*");
	subject();
	return error ?: cw_trace_off() ?: cw_dump();
}

CW_NOTRACE void solo_start(void)
{
	static _Alignas(16) char buffer[4096];
	static struct cw_port port = { .write = write_text,
				       .buffer = buffer,
				       .buffer_size = sizeof(buffer) };
	int error;

	port.clock_hz = machine_clock_hz();
	error = cw_start(&port) ?: trace_and_dump();
	write_text(error ? "exit: 1\n" : "exit: 0\n", sizeof("exit: 0\n") - 1);
	machine_power_off();
}
