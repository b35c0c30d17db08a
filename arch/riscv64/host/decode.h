/* decode.h: what a probe must do for each RV64 instruction. */
#ifndef DECODE_H
#define DECODE_H

#include "image/instruction.h"

enum opcode {
	OPCODE_AUIPC = 0x17,
	OPCODE_ATOMIC = 0x2f,
	OPCODE_BRANCH = 0x63,
	OPCODE_JALR = 0x67,
	OPCODE_JAL = 0x6f,
	OPCODE_SYSTEM = 0x73,
};

#define BRANCH_OFFSET 0xfe000f80u
#define SKIP_A_JUMP   0x00000400u /* an offset of 8 */

/* Gathers an offset. `places` has the bit of it that each of the word's holds, from `top` down. */
static int64_t gather(uint32_t word, unsigned top, const int8_t *places, size_t count)
{
	uint64_t offset = 0;

	for (size_t i = 0; i < count; i++)
		offset |= places[i] < 0 ? 0 : (uint64_t)(word >> (top - i) & 1) << places[i];
	return cw_sign_extend(offset, (unsigned)places[0] + 1);
}

#define GATHER(word, top, ...) \
	gather(word, top, (const int8_t[]){ __VA_ARGS__ }, sizeof((const int8_t[]){ __VA_ARGS__ }))

static void decode_compressed(struct instruction *instruction, uint32_t half)
{
	unsigned operation = half & 0xe003;
	unsigned from = half >> 7 & 31;

	if (operation == 0xa001) { /* C.J */
		jump(instruction, GATHER(half, 12, 11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5));
	} else if (operation == 0xc001 || operation == 0xe001) { /* C.BEQZ, C.BNEZ */
		run_instead(instruction, OPCODE_BRANCH | SKIP_A_JUMP | (half >> 13 & 1) << 12 |
						 (8 + from % 8) << 15);
		branch(instruction, GATHER(half, 12, 8, 4, 3, -1, -1, -1, 7, 6, 2, 1, 5));
	} else if (!half || half == 0x9002) { /* C.EBREAK */
		instruction->refusal = TRAPS_ITSELF;
	} else if ((half & 0xf07f) == 0x9002) { /* C.JALR */
		instruction->step.base = (uint8_t)(CW_BASE_REGISTER + from);
		call(instruction, 1, 0);
	} else if ((half & 0xf07f) == 0x8002) { /* C.JR */
		instruction->flow = FLOW_AWAY;
	}
}

static void decode_word(struct instruction *instruction, uint32_t word)
{
	enum opcode opcode = word & 0x7f;
	unsigned to = word >> 7 & 31;
	unsigned from = word >> 15 & 31;

	if (opcode == OPCODE_AUIPC && to) {
		load_address(instruction, to, (int32_t)(word & 0xfffff000));
	} else if (opcode == OPCODE_JAL) {
		jump(instruction, GATHER(word, 31, 20, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 11, 19, 18,
					 17, 16, 15, 14, 13, 12));
		if (to)
			call(instruction, to, instruction->step.target);
	} else if (opcode == OPCODE_JALR && !to) {
		instruction->flow = FLOW_AWAY;
	} else if (opcode == OPCODE_JALR) {
		instruction->step.base = (uint8_t)(CW_BASE_REGISTER + from);
		call(instruction, to, signed_field(word, 20, 12));
		instruction->refusal = from ? NULL : "it calls an absolute address";
	} else if (opcode == OPCODE_BRANCH) {
		run_instead(instruction, (word & ~BRANCH_OFFSET) | SKIP_A_JUMP);
		branch(instruction,
		       GATHER(word >> 25 << 5 | to, 11, 12, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 11));
	} else if (opcode == OPCODE_ATOMIC && word >> 28 == 1) { /* LR, SC */
		instruction->flow = word >> 27 & 1 ? FLOW_EXCLUSIVE_STORE : FLOW_EXCLUSIVE_LOAD;
	} else if (word == 0x10200073 || word == 0x30200073) { /* SRET, MRET */
		instruction->flow = FLOW_TRAP_RETURN;
	} else if ((word & ~0x00100000u) == OPCODE_SYSTEM) { /* ECALL, EBREAK */
		instruction->refusal = TRAPS_ITSELF;
	}
	/* sp, gp and tp */
	if (instruction->step.sets && to >= 2 && to <= 4)
		instruction->refusal = SETS_FIXED_REGISTER;
}

static bool decode(const uint8_t *code, size_t size, struct instruction *instruction)
{
	size_t length = (code[0] & 3) == 3 ? 4 : 2;

	if (size < length || (code[0] & 0x1f) == 0x1f)
		return false;
	run_a_copy(instruction, code, length);
	(length == 4 ? decode_word : decode_compressed)(instruction,
							(uint32_t)cw_insn_read(code, length));
	return true;
}

#endif
