/* decode.h: what a probe must do for each LoongArch instruction. */
#ifndef DECODE_H
#define DECODE_H

#include "image/instruction.h"

/* The top six bits. */
enum opcode {
	OPCODE_BEQZ = 0x10,
	OPCODE_BCEQZ = 0x12,
	OPCODE_JIRL,
	OPCODE_B,
	OPCODE_BL,
	OPCODE_BEQ,
	OPCODE_BGEU = 0x1b,
};

/* The top seven. */
enum address_opcode {
	OPCODE_PCADDI = 0x0c,
	OPCODE_PCALAU12I,
	OPCODE_PCADDU12I,
	OPCODE_PCADDU18I,
};

#define RESERVED_REGISTER 21
#define PAGE		  UINT64_C(4096)

/* An offset in words has its low 16 bits at bit 10, and any others at bit 0. */
static int64_t offset_of(uint32_t word, unsigned high_bits)
{
	return 4 * cw_sign_extend((uint64_t)word << 16 | (word >> 10 & 0xffff), 16 + high_bits);
}

static void decode_branch(struct instruction *instruction, uint32_t word, unsigned high_bits)
{
	run_instead(instruction, (word & ~(0xffffu << 10 | ((1u << high_bits) - 1))) | 2 << 10);
	branch(instruction, offset_of(word, high_bits));
}

static void decode_address(struct instruction *instruction, uint32_t word)
{
	static const int64_t scales[] = { 4, PAGE, PAGE, 1 << 18 };
	int64_t distance = signed_field(word, 5, 20) * scales[(word >> 25) - OPCODE_PCADDI];

	if (word >> 25 == OPCODE_PCALAU12I)
		distance -= (int64_t)(instruction->address % PAGE);
	if (word & 31)
		load_address(instruction, word & 31, distance);
}

static void decode_jirl(struct instruction *instruction, uint32_t word)
{
	unsigned from = word >> 5 & 31;

	instruction->flow = FLOW_AWAY;
	if (!(word & 31))
		return;
	instruction->step.base = (uint8_t)(CW_BASE_REGISTER + from);
	call(instruction, word & 31, offset_of(word, 0));
	instruction->refusal = from ? NULL : "it calls an absolute address";
}

static bool decode(const uint8_t *code, size_t size, struct instruction *instruction)
{
	uint32_t word = size < 4 ? 0 : (uint32_t)cw_insn_read(code, 4);
	enum opcode opcode = word >> 26;

	if (size < 4)
		return false;
	run_a_copy(instruction, code, 4);
	if (opcode >= OPCODE_BEQZ && opcode <= OPCODE_BCEQZ)
		decode_branch(instruction, word, 5);
	else if (opcode >= OPCODE_BEQ && opcode <= OPCODE_BGEU)
		decode_branch(instruction, word, 0);
	else if (opcode == OPCODE_JIRL)
		decode_jirl(instruction, word);
	else if (opcode == OPCODE_B)
		jump(instruction, offset_of(word, 10));
	else if (opcode == OPCODE_BL)
		call(instruction, 1, offset_of(word, 10));
	else if (word >> 25 >= OPCODE_PCADDI && word >> 25 <= OPCODE_PCADDU18I)
		decode_address(instruction, word);
	else if (word >> 26 == 0x08) /* LL, SC */
		instruction->flow = word >> 24 & 1 ? FLOW_EXCLUSIVE_STORE : FLOW_EXCLUSIVE_LOAD;
	else if (word >> 12 == 0x38578) /* LLACQ, SCREL */
		instruction->flow = word >> 10 & 1 ? FLOW_EXCLUSIVE_STORE : FLOW_EXCLUSIVE_LOAD;
	else if (word == 0x06483800) /* ERTN */
		instruction->flow = FLOW_TRAP_RETURN;
	else if (word >> 17 == 0x15 ||
		 word >> 15 == 0x06488000 >> 15) /* BREAK and the like, IDLE */
		instruction->refusal = TRAPS_ITSELF;
	if (instruction->step.sets == CW_BASE_REGISTER + RESERVED_REGISTER)
		instruction->refusal = SETS_FIXED_REGISTER;
	return true;
}

#endif
