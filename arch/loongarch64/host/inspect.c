/* inspect.c: LoongArch, as the host tool sees it. */
#include "image/inspect.h"

#define ERTN	      0x06483800
#define LD_D	      0x28c00000
#define ADDI_D	      0x02c00000
#define IMM12_MASK    0xffc00000
#define MOVE	      0x00150000 /* OR with the zero register */
#define MOVE_MASK     0xfffffc00
#define CSR	      0x04000000
#define CSR_MASK      0xff000000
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

const struct inspector INSPECTOR = {
	.site_nops = "4,2",
	.argument_registers = 8,
	.large_result_takes_one = true,
	.hard_float_flags = EF_HARD_FLOAT,
	.traits = traits,
	.qemu_sees_only_tlb = true,
};
