/* by_address.c: a hook that is attached without any pattern. */
#include <callwake/hook.h>
#include <callwake/redirect.h>
#include <callwake/port.h>

#include "machine.h"
#include "print.h"

static volatile unsigned calls;

CW_REPLACEABLE static long first(long n)
{
	return n + 1;
}

CW_REPLACEABLE static long second(long n)
{
	return n + 2;
}

CW_REPLACEABLE static long unwatched(long n)
{
	return n + 3;
}

static void count(struct cw_hook *hook, struct cw_regs *regs)
{
	(void)hook;
	(void)regs;
	calls++;
}

/* Prints what a call of the library returned, and how many calls the hook sees after it. */
static void report(const char *step, int error)
{
	calls = 0;
	first(second(unwatched(0)));
	print(step);
	print_number(" error", (unsigned long)-error);
	print_number(" calls", calls);
}

CW_NOTRACE void solo_start(void)
{
	static _Alignas(16) char buffer[4096];
	static struct cw_port port = { .write = write_text,
				       .buffer = buffer,
				       .buffer_size = sizeof(buffer) };
	static struct cw_hook hook = { .entry = count, .flags = CW_HOOK_NO_FP };

	port.clock_hz = machine_clock_hz();
	report("start", cw_start(&port));
	report("first", cw_hook_attach_address(&hook, (uintptr_t)first));
	report("second", cw_hook_attach_address(&hook, (uintptr_t)second));
	report("again", cw_hook_attach_address(&hook, (uintptr_t)first));
	report("astray", cw_hook_attach_address(&hook, (uintptr_t)unwatched + 1));
	report("detach", cw_hook_detach(&hook));
	print("exit: 0\n");
	machine_power_off();
}
