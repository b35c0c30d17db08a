/*
 * encode.h: the LoongArch instructions of a site.
 *
 *         plain  armed        live
 *   +0    nop    move t0, ra  move t0, ra
 *   +4    nop    nop          bl trampoline
 */
#ifndef CW_ENCODE_H
#define CW_ENCODE_H

#include "format/isa.h"

#define CW_ISA_ALIGNMENT /* natural */

#define ISA_ELF_LOONGARCH 258

#define ISA_NOP		 0x03400000u
#define ISA_MOVE_T0_RA	 0x0015002cu
#define ISA_BREAK	 (0x002a0000u | 0xca1u)
#define ISA_B		 0x50000000u
#define ISA_BL		 0x54000000u
#define ISA_PCADDU18I_T1 0x1e00000du
#define ISA_JIRL_ZERO_T1 0x4c0001a0u

/* B and BL hold an offset in words, its low 16 bits above its high 10. */
#define ISA_OFFSET_LOW_BITS  16
#define ISA_OFFSET_HIGH_BITS 10
#define ISA_OFFSET_BITS	     (ISA_OFFSET_LOW_BITS + ISA_OFFSET_HIGH_BITS)
#define ISA_OFFSET	     ((1u << ISA_OFFSET_BITS) - 1)

static inline size_t isa_landing_pad(const uint8_t *function)
{
	(void)function;
	return 0;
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
	*insn = ISA_MOVE_T0_RA;
	return true;
}

static inline uint32_t isa_rotate_offset(uint32_t field, unsigned left)
{
	field &= ISA_OFFSET;
	return (field << left | field >> (ISA_OFFSET_BITS - left)) & ISA_OFFSET;
}

static inline bool isa_branch(uint32_t opcode, uintptr_t at, uintptr_t target, cw_insn *insn)
{
	int64_t distance = (intptr_t)(target - at);

	*insn = opcode | isa_rotate_offset((uint32_t)distance / 4, ISA_OFFSET_HIGH_BITS);
	return distance % 4 == 0 && cw_fits_signed(distance, ISA_OFFSET_BITS + 2);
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

/* The distance is (high << 18) + (low << 2), with 20 and 16 signed bits. */
static inline bool isa_veneer(uintptr_t at, uintptr_t target, uint32_t words[CW_VENEER_WORDS])
{
	int64_t distance = (intptr_t)(target - at) / 4;
	int64_t low = cw_sign_extend((uint64_t)distance, 16);
	int64_t high = (distance - low) / (1 << 16);

	words[0] = ISA_PCADDU18I_T1 | ((uint32_t)high & 0xfffff) << 5;
	words[1] = ISA_JIRL_ZERO_T1 | ((uint32_t)low & 0xffff) << 10;
	words[2] = ISA_NOP;
	words[3] = ISA_NOP;
	return (target - at) % 4 == 0 && cw_fits_signed(high, 20);
}

/*
 * The reference manual lists no instructions that may be changed while they run. Linux swaps NOP
 * with BL by one aligned store, so this keeps to that kind: nops, branches and the breakpoint.
 */
static inline bool isa_is_swappable(cw_insn insn)
{
	return insn == ISA_NOP || insn == ISA_BREAK || (insn & ~ISA_OFFSET) == ISA_B ||
	       (insn & ~ISA_OFFSET) == ISA_BL;
}

static inline bool isa_may_race(uintptr_t at, cw_insn before, cw_insn after)
{
	/* [loongarch64-pairs] */
	return at % 4 == 0 && isa_is_swappable(before) && isa_is_swappable(after);
}

static inline void isa_emulate(cw_insn insn, struct cw_emulation *registers)
{
	int64_t words = cw_sign_extend(isa_rotate_offset((uint32_t)insn, ISA_OFFSET_LOW_BITS),
				       ISA_OFFSET_BITS);

	if ((insn & ~ISA_OFFSET) == ISA_BL)
		registers->link = registers->pc + 4;
	registers->pc += insn == ISA_NOP ? 4 : (uintptr_t)words * 4;
}

CW_ISA_LINKAGE const struct cw_isa_ops cw_isa = {
	.name = "loongarch64",
	.elf_machine = ISA_ELF_LOONGARCH,
	.insn_size = 4,
	.saver_size = 4,
	.trap_size = 4,
	.nop = ISA_NOP,
	.basic_nop = ISA_NOP,
	.trap = ISA_BREAK,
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
