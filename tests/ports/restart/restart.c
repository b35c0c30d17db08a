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

extern const volatile char cw_text_start[], cw_text_end[];
extern volatile char bss_start[], bss_end[];
extern volatile char page_tables[] __attribute__((weak)), page_tables_end[] __attribute__((weak));

static _Alignas(16) char trace_buffer[16 * 1024];
static struct cw_port port = {
	.write = write_text,
	.buffer = trace_buffer,
	.buffer_size = sizeof(trace_buffer),
};
static enum boot boot = COLD;
static uint32_t idle_text = 1; /* its hash. Not 0, which would put this in .bss */
static volatile int sink;

__attribute__((noinline)) static void step(void)
{
	sink++;
	cw_mark("stepped");
}

CW_NOTRACE static uint32_t hash_text(void)
{
	uint32_t hash = 0;

	for (const volatile char *byte = cw_text_start; byte < cw_text_end; byte++)
		hash = hash * 31 + (uint8_t)*byte;
	return hash;
}

CW_NOTRACE static bool restore_text(void)
{
	return hash_text() != idle_text && !cw_restore_text(&port) && hash_text() == idle_text;
}

CW_NOTRACE static bool run_once(void)
{
	struct cw_status status;

	if (boot == TEXT_LEFT_ON && !restore_text())
		return false;
	if (boot != NEVER_RESTORED)
		step();
	port.clock_hz = machine_clock_hz();
	if (cw_start(&port))
		return false;
	if (boot == COLD)
		idle_text = hash_text();
	step();
	if (cw_command("graph step") || cw_get_status(&status) || status.traced != 1)
		return false;
	for (unsigned i = 0; i < boot; i++)
		step();
	return !cw_command("dump") && (boot != COLD || restore_text());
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
