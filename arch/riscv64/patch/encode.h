/*
 * encode.h: the RISC-V instructions of a site.
 *
 *         compiled      plain  armed         live
 *   +0    c.nop; c.nop  nop    auipc t0, hi  auipc t0, hi
 *   +4    c.nop; c.nop  nop    nop           jalr t0, lo(t0)
 *
 * `hi` fixes a window of 4 KiB, whose edges depend on the site's own address. `trampolines` are
 * the entries of a jump table, and a second copy follows it: an edge can split only one of them.
 */
#ifndef CW_ENCODE_H
#define CW_ENCODE_H

#include "format/isa.h"

#define CW_ISA_ALIGNMENT /* natural */

#define ISA_ELF_RISCV 243

#define ISA_INSN_SIZE	    4
#define ISA_COMPRESSED_SIZE 2

#define ISA_C_NOP      0x0001u
#define ISA_C_EBREAK   0x9002u
#define ISA_NOP	       0x00000013u
#define ISA_JAL_ZERO   0x0000006fu
#define ISA_AUIPC_T0   0x00000297u
#define ISA_JALR_T0_T0 0x000282e7u

#define ISA_UNCOMPRESSED  3u /* the low bits of every instruction longer than two bytes */
#define ISA_OPCODE_AND_RD 0xfffu
#define ISA_LO_BITS	  12
#define ISA_LO_SHIFT	  20
#define ISA_HI_BITS	  20
#define ISA_JAL_BITS	  21

/* JAL scatters its offset: `width` bits from bit `from` of it go to bit `to`. */
static const struct {
	uint8_t from, width, to;
} isa_jal_fields[] = { { 1, 10, 21 }, { 11, 1, 20 }, { 12, 8, 12 }, { 20, 1, 31 } };

#define ISA_JAL_FIELDS (sizeof(isa_jal_fields) / sizeof(isa_jal_fields[0]))

static inline uint64_t isa_bits_of(uint64_t value, unsigned from, unsigned width)
{
	return value >> from & ((UINT64_C(1) << width) - 1);
}

static inline size_t isa_landing_pad(const uint8_t *function)
{
	(void)function;
	return 0;
}

static inline bool isa_is_padding(const uint8_t *code, size_t size)
{
	for (size_t i = 0; i < size;) {
		if (size - i >= ISA_COMPRESSED_SIZE &&
		    cw_insn_read(code + i, ISA_COMPRESSED_SIZE) == ISA_C_NOP)
			i += ISA_COMPRESSED_SIZE;
		else if (size - i >= ISA_INSN_SIZE &&
			 cw_insn_read(code + i, ISA_INSN_SIZE) == ISA_NOP)
			i += ISA_INSN_SIZE;
		else
			return false;
	}
	return true;
}

static inline bool isa_is_nops(cw_insn insn)
{
	return insn == ISA_NOP || insn == (ISA_C_NOP << 16 | ISA_C_NOP);
}

static inline bool isa_is_aligned(uintptr_t function)
{
	return function % CW_POINTER_SIZE == 0;
}

/* An offset is (hi << 12) + lo, both signed. */
static inline int64_t isa_lo_of(uintptr_t offset)
{
	return cw_sign_extend(offset, ISA_LO_BITS);
}

static inline int64_t isa_hi_of(uintptr_t offset)
{
	return (intptr_t)(offset + (1u << (ISA_LO_BITS - 1))) >> ISA_LO_BITS;
}

/* From the AUIPC at `at` to an entry of the copy that lies in one window. */
static inline uintptr_t isa_offset_to(uintptr_t at, const uintptr_t *trampolines,
				      enum cw_trampoline which)
{
	uintptr_t last = trampolines[CW_TRAMPOLINES - 1] - trampolines[0];
	/* The last entry would need more than `lo` can hold. */
	bool split = isa_lo_of(trampolines[0] - at) + (int64_t)last >= 1 << (ISA_LO_BITS - 1);

	return trampolines[which] + (split ? last + ISA_INSN_SIZE : 0) - at;
}

static inline bool isa_saver(uintptr_t at, const uintptr_t *trampolines, cw_insn *insn)
{
	int64_t hi = isa_hi_of(isa_offset_to(at, trampolines, CW_TRAMPOLINE_COMMON));

	*insn = ISA_AUIPC_T0 | (uint32_t)hi << ISA_LO_BITS;
	return cw_fits_signed(hi, ISA_HI_BITS);
}

static inline bool isa_call(uintptr_t at, const uintptr_t *trampolines, enum cw_trampoline which,
			    cw_insn *insn)
{
	uintptr_t to_common = isa_offset_to(at - ISA_INSN_SIZE, trampolines, CW_TRAMPOLINE_COMMON);
	uintptr_t offset = to_common + (trampolines[which] - trampolines[CW_TRAMPOLINE_COMMON]);
	int64_t hi = isa_hi_of(to_common); /* what the LR-saver has loaded */

	*insn = ISA_JALR_T0_T0 | (uint32_t)offset << ISA_LO_SHIFT;
	return offset % ISA_COMPRESSED_SIZE == 0 && isa_hi_of(offset) == hi &&
	       cw_fits_signed(hi, ISA_HI_BITS);
}

static inline bool isa_jump(uintptr_t at, uintptr_t target, cw_insn *insn)
{
	uintptr_t offset = target - at;

	*insn = ISA_JAL_ZERO;
	for (size_t i = 0; i < ISA_JAL_FIELDS; i++)
		*insn |= isa_bits_of(offset, isa_jal_fields[i].from, isa_jal_fields[i].width)
			 << isa_jal_fields[i].to;
	return offset % ISA_COMPRESSED_SIZE == 0 && cw_fits_signed((intptr_t)offset, ISA_JAL_BITS);
}

static inline uintptr_t isa_jump_offset(cw_insn insn)
{
	uint64_t offset = 0;

	for (size_t i = 0; i < ISA_JAL_FIELDS; i++)
		offset |= isa_bits_of(insn, isa_jal_fields[i].to, isa_jal_fields[i].width)
			  << isa_jal_fields[i].from;
	return (uintptr_t)cw_sign_extend(offset, ISA_JAL_BITS);
}

/*
 * No CPU goes on from the trap to the half after it, so the trap counts as filling its word. It
 * is the short one so that each step of the trap protocol changes only one half: that is safe
 * even without Ziccif, as in QEMU 7.2, which fetches the halves one after the other.
 */
static inline bool isa_fills_word(cw_insn insn)
{
	return (insn & ISA_UNCOMPRESSED) == ISA_UNCOMPRESSED || insn == ISA_C_EBREAK;
}

/*
 * Ziccif, "Instruction fetch atomicity": an aligned instruction of 32 bits is fetched whole, so
 * any such may replace any other. It may not replace two short ones: a CPU could be between them.
 */
static inline bool isa_may_race(uintptr_t at, cw_insn before, cw_insn after)
{
	return at % ISA_INSN_SIZE == 0 && isa_fills_word(before) && isa_fills_word(after);
}

static inline void isa_emulate(cw_insn insn, struct cw_emulation *registers)
{
	uintptr_t pc = registers->pc;

	registers->pc = pc + ISA_INSN_SIZE;
	switch (insn & ISA_OPCODE_AND_RD) {
	case ISA_JAL_ZERO:
		registers->pc = pc + isa_jump_offset(insn);
		break;
	case ISA_AUIPC_T0:
		registers->link = pc + (uintptr_t)cw_sign_extend(insn & ~ISA_OPCODE_AND_RD, 32);
		break;
	case (ISA_JALR_T0_T0 & ISA_OPCODE_AND_RD):
		registers->pc = registers->link + (uintptr_t)isa_lo_of(insn >> ISA_LO_SHIFT);
		registers->link = pc + ISA_INSN_SIZE;
		break;
	default:
		break;
	}
}

CW_ISA_LINKAGE const struct cw_isa_ops cw_isa = {
	.name = "riscv64",
	.elf_machine = ISA_ELF_RISCV,
	.insn_size = ISA_INSN_SIZE,
	.saver_size = ISA_INSN_SIZE,
	.trap_size = ISA_COMPRESSED_SIZE,
	.qemu_tears = true,
	.fixed_window = true,
	.has_short_nops = true,
	.nop = ISA_NOP,
	.basic_nop = ISA_NOP,
	.trap = ISA_C_EBREAK,
	.landing_pad = isa_landing_pad,
	.is_padding = isa_is_padding,
	.is_nops = isa_is_nops,
	.is_aligned = isa_is_aligned,
	.saver = isa_saver,
	.call = isa_call,
	.jump = isa_jump,
	.may_race = isa_may_race,
	.emulate = isa_emulate,
};

#endif
