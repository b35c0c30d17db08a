/* tables.c: traces whatever the test's own work() calls. Only its entry has no site. */
#include <callwake.h>
#include <callwake/port.h>

#include "print.h"

int work(int seed);

struct cw_key verbose;

CW_NOTRACE void solo_start(void)
{
	static _Alignas(16) char buffer[64 * 1024];
	static struct cw_port port = {
		.write = write_text,
		.buffer = buffer,
		.buffer_size = sizeof(buffer),
	};
	bool has_started;

	port.clock_hz = machine_clock_hz();
	has_started = !cw_start(&port);
	print_number("started", has_started);
	print_number("key set", !cw_key_set(&verbose, true) && cw_key_is_on(verbose));
	cw_command("function *");
	work(1);
	cw_command("off; dump");
	print_number("exit", !has_started);
	machine_power_off();
}
