/*
 * footprint.c: links what a microcontroller of each configuration uses, and runs it. That is both
 * recorders and the dump, and with a console, cw_command() and so every command.
 */
#include <callwake.h>

__attribute__((noinline)) static void subject(void)
{
	__asm__ volatile("");
}

int main(void)
{
	int error = CW_CONSOLE ? cw_command("function *") : cw_trace_function("*");

	subject();
	error = error ?: cw_trace_graph("*");
	subject();
	return error ?: cw_trace_off() ?: cw_dump();
}
