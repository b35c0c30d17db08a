/* rom.c: changes that fail half way, on one CPU. Each must leave the text as it was. */
#include <callwake.h>
#include <callwake/key.h>
#include <callwake/port.h>

#include "machine.h"
#include "print.h"

#define MAX_TEXT (256 * 1024)

extern volatile unsigned char cw_text_start[], cw_text_end[];

struct cw_key rom_key;

static unsigned char saved_text[MAX_TEXT];
static uintptr_t rom_start = UINTPTR_MAX;
static uintptr_t highest_write;
static volatile unsigned jumps_taken;

/* More sites than one run of writes holds. */
#define SUBJECT(n)                                              \
	__attribute__((noinline, used)) void subject_##n(void); \
	void subject_##n(void)                                  \
	{                                                       \
		if (cw_key_is_on(rom_key))                      \
			jumps_taken += 1##n;                    \
	}
#define FOUR(n)	   SUBJECT(n##0) SUBJECT(n##1) SUBJECT(n##2) SUBJECT(n##3)
#define SIXTEEN(n) FOUR(n##0) FOUR(n##1) FOUR(n##2) FOUR(n##3)

SIXTEEN(0)
SIXTEEN(1)
SIXTEEN(2)

/* Writes from `rom_start` on go nowhere. */
CW_NOTRACE static uintptr_t open_text(uintptr_t address)
{
	static uint64_t nowhere[2];

	if (address > highest_write)
		highest_write = address;
	return address < rom_start ? address : (uintptr_t)nowhere;
}

CW_NOTRACE static size_t text_size(void)
{
	return (uintptr_t)cw_text_end - (uintptr_t)cw_text_start;
}

CW_NOTRACE static void save_text(void)
{
	for (size_t i = 0; i < text_size(); i++)
		saved_text[i] = cw_text_start[i];
}

CW_NOTRACE static unsigned bytes_changed(void)
{
	unsigned changed = 0;

	for (size_t i = 0; i < text_size(); i++)
		changed += saved_text[i] != cw_text_start[i];
	return changed;
}

CW_NOTRACE static void report(const char *step, int error)
{
	print(step);
	print_number(" error", (unsigned long)-error);
	print_number(" changed", bytes_changed());
}

/* Leaves `graph *` some idle sites, and some to take over from the other recorder. */
CW_NOTRACE static void fail_to_trace(void)
{
	uintptr_t call;

	save_text();
	report("function", cw_trace_function("#1-40"));
	save_text();

	rom_start = (uintptr_t)subject_220 - sizeof(uintptr_t);
	report("rom-pointer", cw_trace_graph("*"));
	rom_start = (uintptr_t)subject_220;
	report("rom-call", cw_trace_graph("*"));
	rom_start = UINTPTR_MAX;

	/* The recorders' key stays on, so the highest write is that of the last site's call. */
	highest_write = 0;
	cw_trace_function("*");
	call = highest_write;
	save_text();
	*(volatile unsigned char *)call ^= 1;
	saved_text[call - (uintptr_t)cw_text_start] ^= 1;
	report("unexpected", cw_trace_graph("*"));
	*(volatile unsigned char *)call ^= 1;
	cw_trace_off();
}

CW_NOTRACE static void fail_to_set_key(void)
{
	save_text();
	rom_start = (uintptr_t)subject_220;
	report("rom-key", cw_key_set(&rom_key, true));
	rom_start = UINTPTR_MAX;
	subject_000();
	print_number("taken while off", jumps_taken);
	report("key", cw_key_set(&rom_key, true));
	subject_000();
	print_number("taken while on", jumps_taken);
	report("key-off", cw_key_set(&rom_key, false));
}

#ifdef BREAKPOINT_AT_BOOT
/* A site that a debugger has changed must be left alone, or the debugger would undo its arming. */
CW_NOTRACE static void start_beside_breakpoint(const struct cw_port *port)
{
	volatile unsigned char *code = (volatile unsigned char *)subject_232;
	unsigned char breakpoint = *code ^= 1;
	static struct cw_patch_status status;
	int error = cw_start(port) ?: cw_trace_graph("*") ?: cw_get_patch_status(&status);

	print_number("error", (unsigned long)-error);
	print_number("unusable", status.unusable_sites);
	print_number("overwritten", *code != breakpoint);
	print_number("exit", 0);
	machine_power_off();
}
#endif

CW_NOTRACE void solo_start(void)
{
	static _Alignas(16) char buffer[4096];
	static struct cw_port port = { .write = write_text,
				       .buffer = buffer,
				       .buffer_size = sizeof(buffer),
				       .open_text = open_text };
	int error;

	port.clock_hz = machine_clock_hz();
#ifdef BREAKPOINT_AT_BOOT
	start_beside_breakpoint(&port);
	/* The power does not go at once. */
	return;
#endif
	error = text_size() > MAX_TEXT || cw_start(&port);
	if (!error) {
		fail_to_trace();
		fail_to_set_key();
		error = cw_trace_graph("*");
		subject_000();
		subject_233();
		error = error ?: cw_dump();
	}
	print_number("exit", error != 0);
	machine_power_off();
}
