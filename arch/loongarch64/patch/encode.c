/*
 * encode.c: the LoongArch instructions of a site.
 *
 *         plain  armed        live
 *   +0    nop    move t0, ra  move t0, ra
 *   +4    nop    nop          bl trampoline
 */
#include "format/isa.h"

#define ELF_LOONGARCH 258

#define NOP	     0x03400000u
#define MOVE_T0_RA   0x0015002cu
#define BREAK	     (0x002a0000u | 0xca1u)
#define B	     0x50000000u
#define BL	     0x54000000u
#define PCADDU18I_T1 0x1e00000du
#define JIRL_ZERO_T1 0x4c0001a0u

/* B and BL hold an offset in words, its low 16 bits above its high 10. */
#define OFFSET_LOW_BITS	 16
#define OFFSET_HIGH_BITS 10
#define OFFSET_BITS	 (OFFSET_LOW_BITS + OFFSET_HIGH_BITS)
#define OFFSET		 ((1u << OFFSET_BITS) - 1)

static size_t landing_pad(const uint8_t *function)
{
	(void)function;
	return 0;
}

static bool is_padding(const uint8_t *code, size_t size)
{
	for (size_t i = 0; i < size; i += 4) {
		if (cw_insn_read(code + i, 4) != NOP)
			return false;
	}
	return true;
}

static bool is_aligned(uintptr_t function)
{
	return function % CW_POINTER_SIZE == 0;
}

static bool saver(uintptr_t at, const uintptr_t *trampolines, cw_insn *insn)
{
	(void)at;
	(void)trampolines;
	*insn = MOVE_T0_RA;
	return true;
}

static uint32_t rotate_offset(uint32_t field, unsigned left)
{
	field &= OFFSET;
	return (field << left | field >> (OFFSET_BITS - left)) & OFFSET;
}

static bool branch(uint32_t opcode, uintptr_t at, uintptr_t target, cw_insn *insn)
{
	int64_t distance = (int64_t)(target - at);

	if (distance % 4 || !cw_fits_signed(distance / 4, OFFSET_BITS))
		return false;
	*insn = opcode | rotate_offset((uint32_t)(distance / 4), OFFSET_HIGH_BITS);
	return true;
}

static bool call(uintptr_t at, const uintptr_t *trampolines, enum cw_trampoline which,
		 cw_insn *insn)
{
	return branch(BL, at, trampolines[which], insn);
}

static bool jump(uintptr_t at, uintptr_t target, cw_insn *insn)
{
	return branch(B, at, target, insn);
}

/* The distance is (high << 18) + (low << 2), with 20 and 16 signed bits. */
static bool veneer(uintptr_t at, uintptr_t target, uint32_t words[CW_VENEER_WORDS])
{
	int64_t distance = (int64_t)(target - at) / 4;
	int64_t low = cw_sign_extend((uint64_t)distance, 16);
	int64_t high = (distance - low) / (1 << 16);

	words[0] = PCADDU18I_T1 | ((uint32_t)high & 0xfffff) << 5;
	words[1] = JIRL_ZERO_T1 | ((uint32_t)low & 0xffff) << 10;
	words[2] = NOP;
	words[3] = NOP;
	return (target - at) % 4 == 0 && cw_fits_signed(high, 20);
}

/*
 * The reference manual lists no instructions that may be changed while they run. Linux swaps NOP
 * with BL by one aligned store, so this keeps to that kind: nops, branches and the breakpoint.
 */
static bool is_swappable(cw_insn insn)
{
	return insn == NOP || insn == BREAK || (insn & ~OFFSET) == B || (insn & ~OFFSET) == BL;
}

static bool may_race(uintptr_t at, cw_insn before, cw_insn after)
{
	/* [loongarch64-pairs] */
	return at % 4 == 0 && is_swappable(before) && is_swappable(after);
}

static void emulate(cw_insn insn, struct cw_emulation *registers)
{
	int64_t words = cw_sign_extend(rotate_offset((uint32_t)insn, OFFSET_LOW_BITS), OFFSET_BITS);

	if ((insn & ~OFFSET) == BL)
		registers->link = registers->pc + 4;
	registers->pc += insn == NOP ? 4 : (uintptr_t)words * 4;
}

const struct cw_isa_ops cw_isa = {
	.name = "loongarch64",
	.elf_machine = ELF_LOONGARCH,
	.insn_size = 4,
	.saver_size = 4,
	.trap_size = 4,
	.nop = NOP,
	.basic_nop = NOP,
	.trap = BREAK,
	.landing_pad = landing_pad,
	.is_padding = is_padding,
	.is_aligned = is_aligned,
	.saver = saver,
	.call = call,
	.jump = jump,
	.veneer = veneer,
	.may_race = may_race,
	.emulate = emulate,
};
