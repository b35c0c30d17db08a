/* relocating.c: a boot loader that copies itself while it is traced, and wipes the original. */
#include <callwake.h>
#include <callwake/port.h>

#include "header.h"
#include "print.h"

#define DISTANCE (512 * 1024ul)

#ifndef ALSO
#define ALSO ""
#endif

extern const char cw_text_start[] __attribute__((visibility("hidden")));

bool moved_start(void);

static _Alignas(16) char trace_buffer[16 * 1024];
static struct cw_port port = {
	.write = write_text,
	.buffer = trace_buffer,
	.buffer_size = sizeof(trace_buffer),
};
static volatile unsigned total;

__attribute__((noinline)) static void add_one(void)
{
	total += 1;
}

__attribute__((noinline)) static void add_ten(void)
{
	total += 10;
}

CW_DEFINE_STATIC_CALL(add, add_one);

__attribute__((noinline)) static void step(void)
{
	add();
	cw_mark("stepped");
}

static void wipe(volatile char *memory, size_t size)
{
	for (size_t i = 0; i < size; i++)
		memory[i] = (char)0xa5;
}

/* Its caller is gone by the end, so it does not return. */
__attribute__((noinline)) static void run_copy(const struct header *original)
{
	bool failed = false;

	step();
#ifndef UNASKED
	if (cw_start(&port))
		print(cw_last_error());
	else
		wipe((char *)original, original->size);
#endif
	failed |= cw_command("status") != 0;
	(void)original;
	(void)wipe;
	step();
	failed |= cw_static_call_set(add, add_one) || cw_command("graph add_*");
	step();
	print_number("\ntotal", total);
	print_number("exit", failed || cw_command("off; dump"));
	machine_power_off();
}

bool moved_start(void)
{
	const struct header *header = (const struct header *)((uintptr_t)cw_text_start & -4096ul);
	volatile char *copy = (char *)header + DISTANCE;

	port.clock_hz = machine_clock_hz();
	if (cw_start(&port) || cw_static_call_set(add, add_ten) ||
	    cw_command("graph run_copy step add_* --depth 5" ALSO))
		return false;
	step();
	for (size_t i = 0; i < header->size; i++)
		copy[i] = ((const volatile char *)header)[i];
	relocate((uintptr_t)copy);
	((void (*)(const struct header *))((uintptr_t)run_copy + DISTANCE))(header);
	return false;
}
