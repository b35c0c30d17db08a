/* restart.c: starts over, with its text and data as the last boot left them. */
#include <callwake.h>
#include <callwake/port.h>

#include "print.h"

/* How the boot before each one ended. */
enum boot {
	COLD = 1,
	TEXT_RESTORED,
	TEXT_LEFT_ON, /* and this one restores it */
	NEVER_RESTORED,
};

extern volatile char bss_start[], bss_end[];
extern volatile char page_tables[] __attribute__((weak)), page_tables_end[] __attribute__((weak));

static _Alignas(16) char trace_buffer[16 * 1024];
static struct cw_port port = {
	.write = write_text,
	.buffer = trace_buffer,
	.buffer_size = sizeof(trace_buffer),
};
static enum boot boot = COLD;
static volatile int sink;

__attribute__((noinline)) static void step(void)
{
	sink++;
	cw_mark("stepped");
}

CW_NOTRACE static bool run_once(void)
{
	struct cw_status status;

	if (boot == TEXT_LEFT_ON && cw_restore_text(&port))
		return false;
	if (boot != NEVER_RESTORED)
		step();
	port.clock_hz = machine_clock_hz();
	if (cw_start(&port))
		return false;
	step();
	if (cw_command("graph step") || cw_get_status(&status) || status.traced != 1)
		return false;
	for (unsigned i = 0; i < boot; i++)
		step();
	return !cw_command("dump") && (boot != COLD || !cw_restore_text(&port));
}

CW_NOTRACE void solo_start(void)
{
	for (; boot <= NEVER_RESTORED; boot++) {
		for (volatile char *byte = bss_start; byte < bss_end; byte++) {
			if (byte < page_tables || byte >= page_tables_end)
				*byte = 0;
		}
		if (!run_once())
			break;
	}
	print_number("exit", boot <= NEVER_RESTORED);
	machine_power_off();
}
