/* decode.h: what a probe must do for each AArch64 instruction. */
#ifndef DECODE_H
#define DECODE_H

#include "image/instruction.h"

#define LINK_REGISTER 30
#define ZERO_REGISTER 31
#define PAGE	      UINT64_C(4096)

#define IS(word, mask, pattern) (((word) & (mask)) == (pattern))

static void decode_branch(struct instruction *instruction, uint32_t word, unsigned offset_bits)
{
	const uint32_t field = ((1u << offset_bits) - 1) << 5;

	run_instead(instruction, (word & ~field) | 2 << 5);
	branch(instruction, 4 * signed_field(word, 5, offset_bits));
}

static void decode_address(struct instruction *instruction, uint32_t word)
{
	int64_t distance = 4 * signed_field(word, 5, 19) + (word >> 29 & 3);
	bool is_of_page = word >> 31;

	if (is_of_page)
		distance = distance * (int64_t)PAGE - (int64_t)(instruction->address % PAGE);
	if ((word & 31) != ZERO_REGISTER)
		load_address(instruction, word & 31, distance);
}

/* The register gets the literal's address, and is then loaded through itself. */
static void decode_literal(struct instruction *instruction, uint32_t word)
{
	static const uint32_t loads[] = { 0xb9400000, 0xf9400000, 0xb9800000 }; /* W, X, signed W */
	unsigned kind = word >> 30;
	unsigned to = word & 31;

	if (word >> 26 & 1) {
		instruction->refusal = "it loads a floating-point literal";
	} else if (kind == COUNT(loads) || to == ZERO_REGISTER) {
		go_to(instruction, 4);
		return;
	} else {
		set_register(instruction, to, 4 * signed_field(word, 5, 19));
		run_instead(instruction, loads[kind] | to << 5 | to);
	}
	instruction->step.target = 4 * signed_field(word, 5, 19);
	instruction->flow = FLOW_LITERAL;
}

static void decode_register_branch(struct instruction *instruction, uint32_t word)
{
	unsigned operation = word >> 21 & 7;

	if (IS(word, 0xfffffc1f, 0xd63f0000)) { /* BLR */
		instruction->step.base = CW_BASE_REGISTER + (word >> 5 & 31);
		call(instruction, LINK_REGISTER, 0);
	} else if (operation == 1) {
		instruction->refusal = "it authenticates the address that it calls";
	} else {
		instruction->flow = operation >= 4 ? FLOW_TRAP_RETURN : FLOW_AWAY;
	}
}

static bool decode(const uint8_t *code, size_t size, struct instruction *instruction)
{
	uint32_t word = size < 4 ? 0 : (uint32_t)cw_insn_read(code, 4);

	if (size < 4)
		return false;
	run_a_copy(instruction, code, 4);
	if (IS(word, 0xfc000000, 0x14000000)) /* B */
		jump(instruction, 4 * signed_field(word, 0, 26));
	else if (IS(word, 0xfc000000, 0x94000000)) /* BL */
		call(instruction, LINK_REGISTER, 4 * signed_field(word, 0, 26));
	else if (IS(word, 0xff000000, 0x54000000) ||
		 IS(word, 0x7e000000, 0x34000000)) /* B.cond, CBZ */
		decode_branch(instruction, word, 19);
	else if (IS(word, 0x7e000000, 0x36000000)) /* TBZ */
		decode_branch(instruction, word, 14);
	else if (IS(word, 0x1f000000, 0x10000000)) /* ADR, ADRP */
		decode_address(instruction, word);
	else if (IS(word, 0x3b000000, 0x18000000))
		decode_literal(instruction, word);
	else if (IS(word, 0xfe000000, 0xd6000000))
		decode_register_branch(instruction, word);
	else if (IS(word, 0x3f800000, 0x08000000) &&
		 !IS(word, 0x80200000, 0x00200000)) /* not CASP */
		instruction->flow = word >> 22 & 1 ? FLOW_EXCLUSIVE_LOAD : FLOW_EXCLUSIVE_STORE;
	else if (IS(word, 0xff000000, 0xd4000000) || word >> 16 == 0) /* SVC and the like, UDF */
		instruction->refusal = TRAPS_ITSELF;
	else if (IS(word, 0xfffffc00, 0x0420bc00) ||
		 IS(word, 0xff3ee000, 0x04102000) || /* MOVPRFX */
		 IS(word, 0x3b200c00, 0x19000400))   /* CPYP, SETP and their sequels */
		instruction->refusal = "it must stay next to its neighbour";
	return true;
}

#endif
