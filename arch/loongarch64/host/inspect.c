/* inspect.c: LoongArch, as the host tool sees it. */
#include "decode.h"
#include "image/inspect.h"

#define ERTN	      0x06483800
#define LD_D	      0x28c00000
#define ADDI_D	      0x02c00000
#define IMM12_MASK    0xffc00000
#define MOVE	      0x00150000 /* OR with the zero register */
#define MOVE_MASK     0xfffffc00
#define CSR	      0x04000000
#define CSR_MASK      0xff000000
#define CSRWR_EENTRY  0x04003020
#define PCADDI	      0x18000000
#define PCALAU12I     0x1a000000
#define IMM20_MASK    0xfe000000
#define SP	      3
#define FP	      22
#define EF_HARD_FLOAT 2

static unsigned traits(const uint8_t *code, size_t size)
{
	unsigned found = 0;

	for (size_t at = 0; at + 4 <= size; at += 4) {
		cw_insn insn = cw_insn_read(code + at, 4);
		unsigned to = insn & 31;
		unsigned from = insn >> 5 & 31;

		if (insn == ERTN)
			found |= RETURNS_FROM_TRAP;
		if (to == SP && ((insn & IMM12_MASK) == LD_D || (insn & CSR_MASK) == CSR ||
				 ((insn & MOVE_MASK) == MOVE && from != FP)))
			found |= LOADS_SP;
		if ((insn & IMM12_MASK) == ADDI_D && to == FP && from == SP)
			found |= SETS_FP;
	}
	return found;
}

/* As la.pcrel makes it, just before: in two instructions, or in one if the linker relaxes it. */
static uint64_t vector_base(const uint8_t *code, size_t at, uint64_t address)
{
	cw_insn write = cw_insn_read(code + at, 4);
	cw_insn low = at >= 4 ? cw_insn_read(code + at - 4, 4) : 0;
	cw_insn high = at >= 8 ? cw_insn_read(code + at - 8, 4) : 0;
	unsigned reg = write & 31;

	if (write != (CSRWR_EENTRY | reg))
		return 0;
	if ((low & (IMM20_MASK | 31)) == (PCADDI | reg))
		return address + at - 4 + (uint64_t)cw_sign_extend(low >> 5, 20) * 4;
	if ((low & (IMM12_MASK | 31)) != (ADDI_D | reg) ||
	    (high & (IMM20_MASK | 31)) != (PCALAU12I | reg))
		return 0;
	return ((address + at - 8) & -PAGE) + (uint64_t)cw_sign_extend(high >> 5, 20) * PAGE +
	       (uint64_t)cw_sign_extend(low >> 10, 12);
}

const struct inspector INSPECTOR = {
	.icount_starves = true,
	.vector_base = vector_base,
	.vector_alignment = PAGE,
	.site_nops = "4,2",
	.argument_registers = 8,
	.frame_pointer = 22,
	.large_result_takes_one = true,
	.hard_float_flags = EF_HARD_FLOAT,
	.traits = traits,
	.decode = decode,
	.general_registers = 32,
	.first_float_register = 32,
	.qemu_sees_only_tlb = true,
};
