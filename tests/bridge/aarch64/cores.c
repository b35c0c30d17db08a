/*
 * cores.c: debug state, which QEMU lacks. A halted core is one that QEMU is not told to continue,
 * and the few instructions that OpenOCD gives it are interpreted here. QEMU must have been given
 * -S.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "aarch64.h"

#define SP 31

/* Without their last register. */
#define READ_BOTH_WAYS	0xd5330400
#define WRITE_BOTH_WAYS 0xd5130400
#define READ_RECEIVED	0xd5330500
#define WRITE_SENT	0xd5130500
#define READ_PSTATE	0xd53b4500
#define WRITE_PSTATE	0xd51b4500
#define READ_PC		0xd53b4520
#define WRITE_PC	0xd51b4520
#define READ_MPIDR	0xd53800a0
#define READ_SP		0x910003e0
#define WRITE_SP	0x91000000

#define IS_LOAD(insn)	     (((insn) & 0x3fe00fe0) == 0x38400400) /* from x0, post-indexed */
#define IS_STORE(insn)	     (((insn) & 0x3fe00fe0) == 0x38000400)
#define IS_SYSTEM_READ(insn) (((insn) & 0xfff00000) == 0xd5300000)
#define IS_VECTOR_READ(insn) (((insn) & 0xffeffc00) == 0x4e083c00)

struct core cores[CORES];

static bool qemu_is_running;
static const struct core *chosen; /* QEMU chooses anew whenever it stops */

static unsigned thread_of(const struct core *core)
{
	return (unsigned)(core - cores) + 1;
}

static void choose(const struct core *core)
{
	chip_stop();
	if (core != chosen && !gdb_do("Hg%x", thread_of(core)))
		errx(EXIT_FAILURE, "QEMU has no thread %u", thread_of(core));
	chosen = core;
}

static void save(struct core *core)
{
	choose(core);
	if (!gdb_unhex(gdb_ask("g"), &core->saved, sizeof(core->saved)))
		errx(EXIT_FAILURE, "cannot read the registers");
}

void cores_attach(bool all_are_powered)
{
	for (struct core *core = cores; core < cores + CORES; core++) {
		core->status = RUNNING;
		core->is_powered = all_are_powered || core == cores;
	}
}

/* A core that QEMU has not switched on is still at its reset address. */
bool core_is_powered(struct core *core)
{
	if (!core->is_powered) {
		save(core);
		core->is_powered = core->saved.pc;
	}
	return core->is_powered;
}

void core_halt(struct core *core)
{
	chip_stop();
	if (core->status != RUNNING)
		return;
	save(core);
	core->status = HALTED_ON_REQUEST;
}

void core_restart(struct core *core, bool steps)
{
	choose(core);
	gdb_ask("G%s", gdb_hex(&core->saved, sizeof(core->saved)));
	core->status = steps ? STEPPED : RUNNING;
	if (steps) {
		gdb_ask("vCont;s:%x", thread_of(core));
		save(core);
	}
}

/* QEMU's breakpoints are for all cores. That is enough, as OpenOCD gives each the same. */
static void set_breakpoints(bool on)
{
	static uint64_t addresses[CORES * BREAKPOINTS];
	static size_t count;

	for (; count; count--)
		gdb_ask("z1,%" PRIx64 ",4", addresses[count - 1]);
	for (const struct core *core = cores; on && core < cores + CORES; core++) {
		for (size_t i = 0; i < BREAKPOINTS && core->status == RUNNING; i++) {
			if (!(core->breakpoints[i].control & 1))
				continue;
			addresses[count] = (uint64_t)core->breakpoints[i].high << 32 |
					   core->breakpoints[i].low;
			gdb_ask("Z1,%" PRIx64 ",4", addresses[count++]);
		}
	}
}

void chip_run(void)
{
	char actions[CORES * sizeof(";c:1")];
	size_t length = 0;

	for (const struct core *core = cores; core < cores + CORES; core++) {
		if (core->status == RUNNING && (core->is_powered || cores->status == RUNNING))
			length += (size_t)sprintf(actions + length, ";c:%x", thread_of(core) % 16);
	}
	if (qemu_is_running || !length)
		return;
	set_breakpoints(true);
	gdb_continue(actions);
	qemu_is_running = true;
}

void chip_stop(void)
{
	static const char at_breakpoint[] = "T05thread:";
	const char *reply;

	if (!qemu_is_running)
		return;
	qemu_is_running = false;
	chosen = NULL;
	/* If QEMU has just stopped by itself, it ignores this, and the reply tells why. */
	gdb_interrupt();
	reply = gdb_receive();
	if (!strncmp(reply, at_breakpoint, strlen(at_breakpoint))) {
		struct core *core = &cores[strtoul(reply + strlen(at_breakpoint), NULL, 16) - 1];

		save(core);
		core->status = AT_BREAKPOINT;
	}
	set_breakpoints(false);
}

uint32_t core_load(struct core *core, unsigned size)
{
	uint32_t value = 0;

	choose(core);
	core->has_faulted |=
		!gdb_unhex(gdb_ask("m%" PRIx64 ",%x", core->saved.x[0], size), &value, size);
	core->saved.x[0] += size;
	return value;
}

void core_store(struct core *core, unsigned size, uint32_t value)
{
	choose(core);
	core->has_faulted |=
		!gdb_do("M%" PRIx64 ",%x:%s", core->saved.x[0], size, gdb_hex(&value, size));
	core->saved.x[0] += size;
}

/* Other system registers, and the vectors, read as 0. The rest is upkeep that QEMU needs none of.
 */
static uint64_t result_of(struct core *core, uint32_t instruction, uint64_t value)
{
	unsigned size = 1u << (instruction >> 30);

	switch (instruction & ~31u) {
	case READ_BOTH_WAYS:
		return (uint64_t)core->sent << 32 | core->received;
	case READ_RECEIVED:
		return core->received;
	case READ_PSTATE:
		return core->saved.pstate;
	case READ_PC:
		return core->saved.pc;
	case READ_MPIDR:
		return BIT(31) | (uint64_t)(core - cores);
	case READ_SP:
		return core->saved.x[SP];
	case WRITE_SP:
		return core->saved.x[0];
	case WRITE_BOTH_WAYS:
		core->received = (uint32_t)(value >> 32);
		core->sent = (uint32_t)value;
		return value;
	case WRITE_SENT:
		core->sent = (uint32_t)value;
		return value;
	case WRITE_PSTATE:
		core->saved.pstate = (uint32_t)value;
		return value;
	case WRITE_PC:
		core->saved.pc = value;
		return value;
	default:
		if (IS_STORE(instruction))
			core_store(core, size, (uint32_t)value);
		if (IS_LOAD(instruction))
			return core_load(core, size);
		return IS_SYSTEM_READ(instruction) || IS_VECTOR_READ(instruction) ? 0 : value;
	}
}

void core_execute(struct core *core, uint32_t instruction)
{
	unsigned number = instruction % 32;

	core->saved.x[number] = result_of(core, instruction, core->saved.x[number]);
}
