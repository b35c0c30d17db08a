/* traits.h: what RISC-V code does, at either width. */
#ifndef RISCV_TRAITS_H
#define RISCV_TRAITS_H

#include "image/inspect.h"

#define MRET		   0x30200073
#define SRET		   0x10200073
#define KIND_MASK	   0x707f /* the opcode and funct3 */
#define LW		   0x2003
#define LD		   0x3003
#define ADDI		   0x0013
#define CSRRW		   0x1073
#define CSRRS		   0x2073
#define C_LWSP_SP	   0x4102
#define C_LDSP_SP	   0x6102
#define C_LDSP_MASK	   0xef83
#define C_MV_SP		   0x8102
#define C_MV_MASK	   0xff83
#define C_ADDI4SPN_S0_MASK 0xe01f /* of an instruction that is otherwise 0 */
#define SP		   2
#define FP		   8
#define EF_HARD_FLOAT	   6
#define STO_VARIANT_CC	   0x80

static unsigned traits_of_compressed(unsigned insn)
{
	unsigned from = insn >> 2 & 31;

	if ((insn & C_LDSP_MASK) == C_LDSP_SP || (insn & C_LDSP_MASK) == C_LWSP_SP ||
	    ((insn & C_MV_MASK) == C_MV_SP && from && from != FP))
		return LOADS_SP;
	return insn && !(insn & C_ADDI4SPN_S0_MASK) ? SETS_FP : 0;
}

static unsigned traits_of(cw_insn insn)
{
	unsigned kind = insn & KIND_MASK;
	unsigned to = insn >> 7 & 31;
	unsigned from = insn >> 15 & 31;

	if (insn == MRET || insn == SRET)
		return RETURNS_FROM_TRAP;
	if (to == SP && (kind == LW || kind == LD || kind == CSRRW || kind == CSRRS ||
			 (kind == ADDI && from != SP && from != FP)))
		return LOADS_SP;
	return kind == ADDI && to == FP && from == SP ? SETS_FP : 0;
}

static unsigned traits(const uint8_t *code, size_t size)
{
	unsigned found = 0;

	for (size_t at = 0; at + 2 <= size; at += 2) {
		if ((code[at] & 3) != 3) {
			found |= traits_of_compressed((unsigned)cw_insn_read(code + at, 2));
		} else if (at + 4 <= size) {
			found |= traits_of(cw_insn_read(code + at, 4));
			at += 2;
		}
	}
	return found;
}

#endif
