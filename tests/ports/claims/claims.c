/* claims.c: a port that claims what the build says, and prints what cw_start() makes of it. */
#include <callwake/port.h>

#include "print.h"

#ifndef CPUS
#define CPUS 1
#endif
#ifndef REPORTS_TRAPS
#define REPORTS_TRAPS 0
#endif

/* For trace.S. No other CPU is ever started. */
struct cw_cpu boot_cpu;

static _Alignas(16) char trace_buffer[64 * 1024];

static void send_nothing(unsigned cpu)
{
	(void)cpu;
}

void solo_start(void)
{
	static struct cw_port port = {
		.write = write_text,
		.buffer = trace_buffer,
		.buffer_size = sizeof(trace_buffer),
		.cpus = CPUS,
		.send_ipi = send_nothing,
		.reports_traps = REPORTS_TRAPS,
	};

	port.clock_hz = machine_clock_hz();
	print(cw_start(&port) ? cw_last_error() : "started");
	print_number("\nown trampolines", boot_cpu.online);
	print_number("exit", 0);
	machine_power_off();
}
