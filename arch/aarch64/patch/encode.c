/*
 * encode.c: the AArch64 instructions of a site.
 *
 *         plain  armed        live
 *   +0    nop    mov x9, x30  mov x9, x30
 *   +4    nop    nop          bl trampoline
 */
#include "format/isa.h"

#define ELF_AARCH64 183

#define NOP		  0xd503201fu
#define BTI		  0xd503241fu
#define BTI_TARGET	  0x000000c0u
#define MOV_X9_X30	  0xaa1e03e9u
#define BRK		  (0xd4200000u | 0xca1u << 5)
#define B		  0x14000000u
#define BL		  0x94000000u
#define LDR_X16_NEXT_PAIR 0x58000050u
#define RET_X16		  0xd65f0200u
#define OFFSET		  0x03ffffffu /* of B and BL, in words */

static size_t landing_pad(const uint8_t *function)
{
	return (cw_insn_read(function, 4) & ~BTI_TARGET) == BTI ? 4 : 0;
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
	*insn = MOV_X9_X30;
	return true;
}

static bool branch(uint32_t opcode, uintptr_t at, uintptr_t target, cw_insn *insn)
{
	int64_t distance = (int64_t)(target - at);

	if (distance % 4 || !cw_fits_signed(distance, 28))
		return false;
	*insn = opcode | ((uint32_t)(distance / 4) & OFFSET);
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

/* RET, because trampolines have no landing pads. */
static bool veneer(uintptr_t at, uintptr_t target, uint32_t words[CW_VENEER_WORDS])
{
	(void)at;
	words[0] = LDR_X16_NEXT_PAIR;
	words[1] = RET_X16;
	words[2] = (uint32_t)target;
	words[3] = (uint32_t)(target >> 32);
	return true;
}

/* Arm ARM B2.2.5, "Concurrent modification and execution of instructions". MOV is not listed. */
static bool is_listed(cw_insn insn)
{
	return insn == NOP || insn == BRK || (insn & ~OFFSET) == B || (insn & ~OFFSET) == BL;
}

static bool may_race(uintptr_t at, cw_insn before, cw_insn after)
{
	/* [aarch64-pairs] */
	return at % 4 == 0 && is_listed(before) && is_listed(after);
}

static void emulate(cw_insn insn, struct cw_emulation *registers)
{
	if ((insn & ~OFFSET) == BL)
		registers->link = registers->pc + 4;
	registers->pc += insn == NOP ? 4 : (uintptr_t)cw_sign_extend(insn, 26) * 4;
}

const struct cw_isa_ops cw_isa = {
	.name = "aarch64",
	.elf_machine = ELF_AARCH64,
	.insn_size = 4,
	.saver_size = 4,
	.trap_size = 4,
	.nop = NOP,
	.basic_nop = NOP,
	.trap = BRK,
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
