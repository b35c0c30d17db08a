/* inspect.c: AArch64, as the host tool sees it. */
#include <string.h>

#include "decode.h"
#include "image/inspect.h"

#define ERET	      0xd69f03e0
#define ERETAA	      0xd69f0bff /* and ERETAB, by bit 10 */
#define ADD_IMMEDIATE 0x91000000
#define ADD_MASK      0xff800000
#define SUB_SP	      0xd10003ff
#define SUB_SP_MASK   0xff8003ff
#define HINT	      0xd503201f /* NOP, BTI and PACIASP among them */
#define HINT_MASK     0xfffff01f
#define STORE_PAIR    0x28000000 /* in any addressing mode, like the next */
#define STORE_ONE     0x38000000
#define STORE_MASK    0x3a400000
#define BR_X30	      0xd61f03c0
#define RET	      0xd65f03c0
#define MSR_VBAR      0xd518c000 /* of any exception level */
#define VBAR_MASK     0xfff8ffe0
#define ADR	      0x10000000
#define ADRP	      0x90000000
#define ADR_MASK      0x9f000000
#define BRANCH_IF     0x54000000
#define BRANCH_MASK   0xff000000
#define LOOK_BACK     128
#define IS_SIMD	      (1u << 26)
#define FP	      29
#define SP	      31

static bool is_scratch(unsigned reg)
{
	return reg >= 9 && reg <= 15;
}

/* At the entry of an ordinary function, x9 to x15 hold nothing that is worth a store. */
static bool saves_scratch(const uint8_t *code, size_t size)
{
	for (size_t at = 0; at + 4 <= size; at += 4) {
		cw_insn insn = cw_insn_read(code + at, 4);
		bool is_pair = (insn & STORE_MASK) == STORE_PAIR;

		if ((insn & HINT_MASK) == HINT || (insn & SUB_SP_MASK) == SUB_SP)
			continue;
		if ((!is_pair && (insn & STORE_MASK) != STORE_ONE) || (insn >> 5 & 31) != SP)
			break;
		if (!(insn & IS_SIMD) &&
		    (is_scratch(insn & 31) || (is_pair && is_scratch(insn >> 10 & 31))))
			return true;
	}
	return false;
}

static unsigned traits(const uint8_t *code, size_t size)
{
	unsigned found = saves_scratch(code, size) ? SAVES_SCRATCH : 0;

	for (size_t at = 0; at + 4 <= size; at += 4) {
		cw_insn insn = cw_insn_read(code + at, 4);
		unsigned to = insn & 31;
		unsigned from = insn >> 5 & 31;

		if (insn == ERET || (insn & ~0x400u) == ERETAA)
			found |= RETURNS_FROM_TRAP;
		if ((insn & ADD_MASK) == ADD_IMMEDIATE && to == SP && from != SP && from != FP)
			found |= LOADS_SP;
		if ((insn & ADD_MASK) == ADD_IMMEDIATE && to == FP && from == SP)
			found |= SETS_FP;
	}
	return found;
}

static void return_without_jumps(uint8_t *code, size_t size)
{
	const uint32_t ret = RET;

	for (size_t at = 0; at + 4 <= size; at += 4) {
		if (cw_insn_read(code + at, 4) == BR_X30)
			memcpy(code + at, &ret, sizeof(ret));
	}
}

/* Looks back for an ADR, or an ADRP and an ADD, of the register. */
static uint64_t vector_base(const uint8_t *code, size_t at, uint64_t address)
{
	cw_insn write = cw_insn_read(code + at, 4);
	uint64_t low = 0;

	for (size_t back = 4; (write & VBAR_MASK) == MSR_VBAR && back <= at && back <= LOOK_BACK;
	     back += 4) {
		cw_insn insn = cw_insn_read(code + at - back, 4);
		uint64_t offset =
			(uint64_t)cw_sign_extend((insn >> 3 & 0x1ffffc) | (insn >> 29 & 3), 21);
		uint64_t pc = address + at - back;

		if ((insn & 31) != (write & 31) || (insn & VBAR_MASK) == MSR_VBAR)
			continue;
		if ((insn & ADR_MASK) == ADR)
			return pc + offset;
		if ((insn & ADR_MASK) == ADRP)
			return (pc & -PAGE) + offset * PAGE + low;
		if ((insn & ADD_MASK) == ADD_IMMEDIATE && (insn >> 5 & 31) == (insn & 31))
			low += insn >> 10 & 0xfff;
		else if ((insn & BRANCH_MASK) != BRANCH_IF)
			break;
	}
	return 0;
}

const struct inspector INSPECTOR = {
	.vector_base = vector_base,
	.vector_alignment = 2048,
	.site_nops = "4,2",
	.argument_registers = 8,
	.frame_pointer = 29,
	.keeps_vectors = true,
	.traits = traits,
	.decode = decode,
	.general_registers = 32,
	.first_float_register = 64,
	.return_without_jumps = return_without_jumps,
};
