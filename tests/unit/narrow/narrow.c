/*
 * narrow.c: runs the whole library in a host process, whose words may have 32 bits or 64.
 *
 * The text is an array of AArch64 sites that nothing executes: call() does in C what a site and the
 * trampolines would. Each line of input is a command, or ".call" or ".drain".
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <callwake.h>
#include <encode.h>

#include "base/image.h"
#include "base/system.h"
#include "hook/return.h"
#include "port/window.h"
#include "site/site.h"
#include "record/floats.h"

#define SECOND	  UINT64_C(1000000000)
#define TEXT	  0x20000000 /* as the test links it, so that addresses print alike in both widths */
#define STACK_TOP 0x30000000

enum {
	OUTER,
	INNER,
	FUNCTIONS,
};

struct function {
	uint32_t pointer[2];
	uint32_t code[4];
};

#define FUNCTION                         \
	{                                \
		{ ISA_NOP, ISA_NOP },    \
		{                        \
			ISA_NOP, ISA_NOP \
		}                        \
	}
#define SITE(n) { .offset = (n) * sizeof(struct function) + CW_POINTER_SIZE }

__attribute__((section(".sites"))) static struct function text[FUNCTIONS] = { FUNCTION, FUNCTION };
static struct cw_site sites[FUNCTIONS] = { SITE(OUTER), SITE(INNER) };
static const struct cw_names no_names = { .magic = CW_NAMES_MAGIC };

const struct cw_image cw_image = {
	.text_start = (const char *)text,
	.text_end = (const char *)(text + FUNCTIONS),
	.sites = sites,
	.names = &no_names,
	.startup_commands = "",
};
struct cw_site_counts cw_site_counts = { .is_prepared = true, .usable = FUNCTIONS };

const uintptr_t cw_trampolines[CW_TRAMPOLINES] = { TEXT + 256, TEXT + 260, TEXT + 264,
						   TEXT + 268, TEXT + 272, TEXT + 276,
						   TEXT + 280, TEXT + 284, TEXT + 288 };
const struct cw_window cw_restart_windows[1];
extern const struct cw_window cw_restart_windows_end[1]
	__attribute__((alias("cw_restart_windows")));
const char cw_return_trampoline[1];

const void *cw_enter_slow(struct cw_regs *regs);
uintptr_t cw_return_slow(uintptr_t sp, uintptr_t *result, uintptr_t fp, struct cw_thread *thread);

static struct cw_cpu cpu;
static uintptr_t is_masked = true;

/* Just short of where 32 bits overflow. It moves only when a function takes time. */
static uint64_t now = (UINT64_C(1) << 32) - 500;

struct cw_cpu *cw_this_cpu(void)
{
	return &cpu;
}

struct cw_thread *cw_this_thread(void)
{
	return cpu.thread;
}

uint64_t cw_clock(void)
{
	return now;
}

uintptr_t cw_irq_save(void)
{
	uintptr_t state = is_masked;

	is_masked = true;
	return state;
}

void cw_irq_restore(uintptr_t state)
{
	is_masked = state;
}

bool cw_isa_read_floats(uint64_t registers[CW_MAX_ARGUMENTS])
{
	(void)registers;
	return false;
}

bool cw_isa_has_shadow_stack(void)
{
	return false;
}

void cw_isa_clean_data(const void *start, size_t size)
{
	(void)start;
	(void)size;
}

void cw_isa_call_saving_fp(struct cw_hook *hook, void *argument, void (*callback)(void), bool wide)
{
	(void)wide;
	((void (*)(struct cw_hook *, void *))callback)(hook, argument);
}

static struct cw_regs enter(unsigned function, uintptr_t argument, uintptr_t sp)
{
	struct cw_regs regs = { .arg = { argument },
				.sp = sp,
				.caller = TEXT + 20,
				.pc = (uintptr_t)&text[function].code[2] };

	if (text[function].code[1] != ISA_NOP)
		cw_enter_slow(&regs);
	return regs;
}

static void leave(struct cw_regs regs, uintptr_t result)
{
	while (regs.caller == (uintptr_t)cw_return_trampoline)
		regs.caller = cw_return_slow(regs.sp, &result, 0, cpu.thread);
	if (regs.caller != TEXT + 20)
		abort();
}

static void call_inner(uint64_t ticks, uintptr_t result)
{
	struct cw_regs regs = enter(INNER, 7, STACK_TOP - 16);

	now += ticks;
	leave(regs, result);
}

/* Takes 5.000004 s. The longer call of INNER alone has more ticks than 32 bits hold. */
static void call(void)
{
	struct cw_regs regs = enter(OUTER, 6, STACK_TOP);

	now += 1000;
	call_inner(5 * SECOND, 1);
	call_inner(3000, 2);
	leave(regs, 3);
}

static void write_text(const char *line, size_t length)
{
	fwrite(line, 1, length, stdout);
}

int main(void)
{
	static _Alignas(16) char buffer[65536];
	static const struct cw_port port = {
		.write = write_text,
		.clock_hz = SECOND,
		.buffer = buffer,
		.buffer_size = sizeof(buffer),
		.alloc = malloc,
		.free = free,
		.reports_traps = true,
	};
	char line[256];
	int error = cw_start(&port);

	is_masked = false;
	while (!error && fgets(line, sizeof(line), stdin)) {
		if (!strcmp(line, ".call\n"))
			call();
		else if (!strcmp(line, ".drain\n"))
			error = cw_stream_drain() <= 0;
		else
			error = cw_command(line);
	}
	if (error)
		printf("failed: %s\n", cw_last_error());
	return error != 0;
}
