/*
 * stack.c: the bytes of stack that each command needs. There is no kernel here, and the port's
 * functions have small frames, so nearly all of it is the library's.
 */
#include <callwake.h>
#include <callwake/port.h>
#include <callwake/redirect.h>

#include "machine.h"

#define PAINTED 16384
#define PAINT	0xa5

static volatile int sink;

CW_REPLACEABLE static int subject(int value)
{
	return sink = value;
}

CW_REPLACEABLE static int replacement(int value)
{
	return sink = -value;
}

CW_NOTRACE static void write_text(const char *text, size_t length)
{
	while (length--)
		machine_put(*text++);
}

CW_NOTRACE static void print(const char *text)
{
	while (*text)
		machine_put(*text++);
}

CW_NOTRACE static void print_number(size_t number)
{
	size_t place = 1;

	while (place * 10 <= number)
		place *= 10;
	for (; place; place /= 10)
		machine_put((char)('0' + number / place % 10));
}

CW_NOTRACE static void *allocate(size_t size)
{
	static _Alignas(16) char heap[65536];
	static size_t used;
	char *block = heap + used;

	if (size > sizeof(heap) - used)
		return NULL;
	used += (size + 15) & ~(size_t)15;
	return block;
}

CW_NOTRACE static int start(const char *unused)
{
	static _Alignas(16) char buffer[16384];
	static struct cw_port port = {
		.write = write_text,
		.buffer = buffer,
		.buffer_size = sizeof(buffer),
		.alloc = allocate,
	};

	(void)unused;
	port.clock_hz = machine_clock_hz();
	return cw_start(&port);
}

CW_NOTRACE __attribute__((unused)) static int dump(const char *unused)
{
	(void)unused;
	return cw_dump();
}

CW_NOTRACE static int crash(const char *cause)
{
	cw_crash(cause, 0);
	cw_crash_dump();
	return 0;
}

CW_NOTRACE __attribute__((noinline)) static void paint_stack(uintptr_t *lowest)
{
	volatile uint8_t stack[PAINTED];

	for (size_t i = 0; i < PAINTED; i++)
		stack[i] = PAINT;
	*lowest = (uintptr_t)stack; /* NOLINT(clang-analyzer-core.StackAddressEscape) */
}

CW_NOTRACE static int do_nothing(const char *unused)
{
	(void)unused;
	return 0;
}

/* How much of the painted stack a call leaves alone. */
CW_NOTRACE __attribute__((noinline)) static size_t untouched_by(int (*run)(const char *argument),
								const char *argument, int *error)
{
	size_t untouched = 0;
	uintptr_t lowest;

	paint_stack(&lowest);
	*error = run(argument);
	while (((const volatile uint8_t *)lowest)[untouched] == PAINT && untouched < PAINTED)
		untouched++;
	return untouched & ~(size_t)7;
}

static const struct step {
	const char *key;
	int (*run)(const char *argument);
	const char *argument;
} steps[] = {
	{ "start", start, "" },
#if CW_CONSOLE
	{ "list", cw_command, "list sub*" },
	{ "function", cw_command, "function subject --thread c*" },
	{ "graph", cw_command, "graph sub* --root subject --args 1 --ret" },
	{ "profile", cw_command, "profile subject" },
	{ "trigger", cw_command, "trigger subject ret == 7 pause; trigger" },
	{ "top", cw_command, "top" },
	{ "status", cw_command, "status" },
	{ "show", cw_command, "show" },
	{ "dump", cw_command, "dump" },
	{ "stream", cw_command, "stream on; stream off" },
	{ "redirect", cw_command,
	  "redirect subject replacement; fail subject --return 1; restore subject" },
	{ "selftest", cw_command, "selftest" },
	{ "other", cw_command,
	  "help; patch; patch log 4K; off; marks; pause; resume; freeze; clear; buffer 2K" },
#else
	{ "graph", cw_trace_graph, "*" },
	{ "dump", dump, "" },
#endif
	{ "crash", crash, "on purpose" },
};

CW_NOTRACE void solo_start(void)
{
	int error = 0;

	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps) && !error; i++) {
		size_t bytes = untouched_by(do_nothing, "", &error);

		bytes -= untouched_by(steps[i].run, steps[i].argument, &error);
		print("\nfigure ");
		print(steps[i].key);
		print(" ");
		print_number(bytes);
		print("\n");
		replacement(subject(1));
	}
	print(error ? "exit: 1\n" : "exit: 0\n");
	machine_power_off();
}
