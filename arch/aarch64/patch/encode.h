/*
 * encode.h: the AArch64 instructions of a site.
 *
 *         plain  armed        live
 *   +0    nop    mov x9, x30  mov x9, x30
 *   +4    nop    nop          bl trampoline
 */
#ifndef CW_ENCODE_H
#define CW_ENCODE_H

#include "format/isa.h"

#define CW_ISA_ALIGNMENT /* natural */

#define ISA_ELF_AARCH64 183

#define ISA_NOP		      0xd503201fu
#define ISA_BTI		      0xd503241fu
#define ISA_BTI_TARGET	      0x000000c0u
#define ISA_MOV_X9_X30	      0xaa1e03e9u
#define ISA_BRK		      (0xd4200000u | 0xca1u << 5)
#define ISA_B		      0x14000000u
#define ISA_BL		      0x94000000u
#define ISA_LDR_X16_NEXT_PAIR 0x58000050u
#define ISA_RET_X16	      0xd65f0200u
#define ISA_OFFSET	      0x03ffffffu /* of B and BL, in words */

static inline size_t isa_landing_pad(const uint8_t *function)
{
	return (cw_insn_read(function, 4) & ~ISA_BTI_TARGET) == ISA_BTI ? 4 : 0;
}

static inline bool isa_is_padding(const uint8_t *code, size_t size)
{
	for (size_t i = 0; i < size; i += 4) {
		if (cw_insn_read(code + i, 4) != ISA_NOP)
			return false;
	}
	return true;
}

static inline bool isa_is_nops(cw_insn insn)
{
	return insn == ISA_NOP;
}

static inline bool isa_is_aligned(uintptr_t function)
{
	return function % CW_POINTER_SIZE == 0;
}

static inline bool isa_saver(uintptr_t at, const uintptr_t *trampolines, cw_insn *insn)
{
	(void)at;
	(void)trampolines;
	*insn = ISA_MOV_X9_X30;
	return true;
}

static inline bool isa_branch(uint32_t opcode, uintptr_t at, uintptr_t target, cw_insn *insn)
{
	int64_t distance = (intptr_t)(target - at);

	*insn = opcode | ((uint32_t)distance / 4 & ISA_OFFSET);
	return distance % 4 == 0 && cw_fits_signed(distance, 28);
}

static inline bool isa_call(uintptr_t at, const uintptr_t *trampolines, enum cw_trampoline which,
			    cw_insn *insn)
{
	return isa_branch(ISA_BL, at, trampolines[which], insn);
}

static inline bool isa_jump(uintptr_t at, uintptr_t target, cw_insn *insn)
{
	return isa_branch(ISA_B, at, target, insn);
}

/* RET, because trampolines have no landing pads. */
static inline bool isa_veneer(uintptr_t at, uintptr_t target, uint32_t words[CW_VENEER_WORDS])
{
	(void)at;
	words[0] = ISA_LDR_X16_NEXT_PAIR;
	words[1] = ISA_RET_X16;
	words[2] = (uint32_t)target;
	words[3] = (uint32_t)((uint64_t)target >> 32);
	return true;
}

/* Arm ARM B2.2.5, "Concurrent modification and execution of instructions". MOV is not listed. */
static inline bool isa_is_listed(cw_insn insn)
{
	return insn == ISA_NOP || insn == ISA_BRK || (insn & ~ISA_OFFSET) == ISA_B ||
	       (insn & ~ISA_OFFSET) == ISA_BL;
}

static inline bool isa_may_race(uintptr_t at, cw_insn before, cw_insn after)
{
	/* [aarch64-pairs] */
	return at % 4 == 0 && isa_is_listed(before) && isa_is_listed(after);
}

static inline void isa_emulate(cw_insn insn, struct cw_emulation *registers)
{
	if ((insn & ~ISA_OFFSET) == ISA_BL)
		registers->link = registers->pc + 4;
	registers->pc += insn == ISA_NOP ? 4 : (uintptr_t)cw_sign_extend(insn, 26) * 4;
}

CW_ISA_LINKAGE const struct cw_isa_ops cw_isa = {
	.name = "aarch64",
	.elf_machine = ISA_ELF_AARCH64,
	.insn_size = 4,
	.saver_size = 4,
	.trap_size = 4,
	.has_landing_pads = true,
	.nop = ISA_NOP,
	.basic_nop = ISA_NOP,
	.trap = ISA_BRK,
	.landing_pad = isa_landing_pad,
	.is_padding = isa_is_padding,
	.is_nops = isa_is_nops,
	.is_aligned = isa_is_aligned,
	.saver = isa_saver,
	.call = isa_call,
	.jump = isa_jump,
	.veneer = isa_veneer,
	.may_race = isa_may_race,
	.emulate = isa_emulate,
};

#endif
