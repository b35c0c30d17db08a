/* floats.c: callbacks that overwrite every FP and vector register, in a call that needs them. */
#include <callwake.h>
#include <callwake/hook.h>
#include <callwake/port.h>

#include "print.h"
#include "unit.h"

#ifdef VECTORS
#define FP CW_FP_WIDE
#else
#define FP CW_FP_BASIC
#endif

static _Alignas(16) char trace_buffer[16 * 1024];
static unsigned callbacks;

/* Eight arguments fill the registers. Every sum is exact, and so raises no flag. */
__attribute__((noinline, optnone)) static float weigh(float a, float b, float c, float d, float e,
						      float f, float g, float h)
{
	return a + 2 * b + 4 * c + 8 * d + 16 * e + 32 * f + 64 * g + 128 * h;
}

__attribute__((noinline, optnone)) static void do_nothing(void)
{
}

static void overwrite_all(void)
{
	overwrite_floats();
#ifdef VECTORS
	overwrite_vectors();
#endif
	callbacks++;
}

static void at_entry(struct cw_hook *hook, struct cw_regs *regs)
{
	(void)hook;
	(void)regs;
	overwrite_all();
}

static void at_return(struct cw_hook *hook, struct cw_return *call)
{
	(void)hook;
	(void)call;
	overwrite_all();
}

#ifdef VECTORS
static unsigned count_changed_bytes(void)
{
	static uint8_t before[VECTOR_STATE_SIZE], after[VECTOR_STATE_SIZE];
	unsigned changed = 0;

	for (size_t i = 0; i < sizeof(before); i++)
		((volatile uint8_t *)before)[i] = (uint8_t)(i % 251 + 1);
	call_with_vectors(do_nothing, before, after);
	for (size_t i = 0; i < sizeof(before); i++)
		changed += ((volatile uint8_t *)after)[i] != before[i];
	return changed;
}
#endif

__attribute__((noinline)) static bool call_with_hooks(void)
{
	static struct cw_port port = {
		.write = write_text,
		.buffer = trace_buffer,
		.buffer_size = sizeof(trace_buffer),
		.fp = FP,
	};
	static struct cw_hook hook = { .entry = at_entry, .returned = at_return };

	port.clock_hz = machine_clock_hz();
	if (cw_start(&port) || cw_hook_attach(&hook, "weigh do_nothing"))
		return false;
	print_number("weight", (unsigned long)(long)weigh(1, 2, 3, 4, 5, 6, 7, 8));
	print_number("status", read_fp_status());
#ifdef VECTORS
	print_number("changed bytes", count_changed_bytes());
#else
	do_nothing();
#endif
	print_number("callbacks", callbacks);
	return true;
}

void solo_start(void)
{
	turn_units_on();
	if (!call_with_hooks())
		print(cw_last_error());
	print_number("\nexit", 0);
	machine_power_off();
}
