/* encoders.c: one architecture's encoders as plain functions, for ctypes. -1 means out of reach. */
#include <encode.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static const uintptr_t *table_at(uintptr_t first)
{
	static uintptr_t table[CW_TRAMPOLINES];

	for (size_t i = 0; i < CW_TRAMPOLINES; i++)
		table[i] = first + 4 * i;
	return table;
}

int64_t encode_nop(void)
{
	return (int64_t)cw_isa.nop;
}

int64_t encode_trap(void)
{
	return (int64_t)cw_isa.trap;
}

int64_t encode_saver(uintptr_t at, uintptr_t table)
{
	cw_insn insn;

	return cw_isa.saver(at, table_at(table), &insn) ? (int64_t)insn : -1;
}

int64_t encode_call(uintptr_t at, uintptr_t table, enum cw_trampoline which)
{
	cw_insn insn;

	return cw_isa.call(at, table_at(table), which, &insn) ? (int64_t)insn : -1;
}

int64_t encode_jump(uintptr_t at, uintptr_t target)
{
	cw_insn insn;

	return cw_isa.jump(at, target, &insn) ? (int64_t)insn : -1;
}

int64_t encode_emulated_pc(uintptr_t at, cw_insn insn)
{
	uintptr_t stack[1];
	struct cw_emulation registers = { at, (uintptr_t)(stack + 1), 0 };

	cw_isa.emulate(insn, &registers);
	return (int64_t)registers.pc;
}
