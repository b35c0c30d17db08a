/* decode.h: what a probe must do for each x86-64 instruction. Capstone takes them apart. */
#ifndef DECODE_H
#define DECODE_H

#include <capstone/capstone.h>

#include "image/instruction.h"

#define JUMP_SIZE	5
#define SHORT_JUMP_IF	0x70
#define MODRM_OPERATION 0x38
#define MODRM_JUMP	0x20
#define MODRM_MODE	0xc0
#define MODRM_OFFSET_32 0x80

static bool is_in(const cs_insn *insn, uint8_t group)
{
	return memchr(insn->detail->groups, group, insn->detail->groups_count);
}

static const x86_op_mem *memory_operand(const cs_x86 *x86, x86_reg base)
{
	for (size_t i = 0; i < x86->op_count; i++) {
		if (x86->operands[i].type == X86_OP_MEM && x86->operands[i].mem.base == base)
			return &x86->operands[i].mem;
	}
	return NULL;
}

/* Any of them ends in its distance, and has a short form. */
static void decode_branch(struct instruction *instruction, const cs_x86 *x86, int64_t target)
{
	struct cw_insn_bytes *code = &instruction->step.code;

	if (x86->opcode[0] == 0x0f)
		*code = (struct cw_insn_bytes){ 2, { SHORT_JUMP_IF | (x86->opcode[1] & 0xf) } };
	code->bytes[code->size - 1] = JUMP_SIZE;
	branch(instruction, target);
}

/* The target pushes the return address, and the copy is a jump. */
static void decode_indirect_call(struct instruction *instruction, const cs_x86 *x86)
{
	const x86_op_mem *on_stack = memory_operand(x86, X86_REG_RSP);
	struct cw_insn_bytes *code = &instruction->step.code;
	size_t modrm = x86->encoding.modrm_offset;
	int32_t offset = on_stack ? (int32_t)on_stack->disp + (int32_t)sizeof(uint64_t) : 0;

	code->bytes[modrm] = (uint8_t)((code->bytes[modrm] & ~MODRM_OPERATION) | MODRM_JUMP);
	if (!on_stack)
		return;
	if (on_stack->disp < 0 || modrm + 2 + sizeof(offset) > CW_MAX_INSN_SIZE) {
		instruction->refusal = "its return address could overwrite its operand";
		return;
	}
	code->bytes[modrm] = (uint8_t)((code->bytes[modrm] & ~MODRM_MODE) | MODRM_OFFSET_32);
	memcpy(code->bytes + modrm + 2, &offset, sizeof(offset));
	code->size = (uint8_t)(modrm + 2 + sizeof(offset));
}

static void decode_call(struct instruction *instruction, const cs_insn *insn, int64_t target)
{
	if (insn->detail->x86.operands[0].type == X86_OP_IMM)
		call(instruction, 0, target);
	else
		decode_indirect_call(instruction, &insn->detail->x86);
	instruction->step.sets = CW_BASE_PUSH;
	instruction->step.value = insn->size;
}

static void decode_relative_operand(struct instruction *instruction, const cs_insn *insn)
{
	const x86_op_mem *operand = memory_operand(&insn->detail->x86, X86_REG_RIP);
	size_t at = insn->detail->x86.encoding.modrm_offset + 1u;

	if (!operand)
		return;
	if (at + sizeof(int32_t) <= insn->size &&
	    (int32_t)cw_insn_read(insn->bytes + at, sizeof(int32_t)) == operand->disp)
		instruction->step.distance_at = (uint8_t)at;
	else
		instruction->refusal = "the decoder cannot tell where its operand lies";
}

static bool traps_or_waits(const cs_insn *insn)
{
	static const x86_insn ids[] = { X86_INS_STI,	X86_INS_HLT,	 X86_INS_MWAIT,
					X86_INS_UD2,	X86_INS_SYSCALL, X86_INS_SYSENTER,
					X86_INS_XBEGIN, X86_INS_LCALL,	 X86_INS_LJMP,
					X86_INS_VMCALL };

	for (size_t i = 0; i < COUNT(ids); i++) {
		if (insn->id == ids[i])
			return true;
	}
	return is_in(insn, CS_GRP_INT);
}

static void classify(struct instruction *instruction, const cs_insn *insn)
{
	const cs_x86 *x86 = &insn->detail->x86;
	bool is_direct = x86->op_count && x86->operands[0].type == X86_OP_IMM;
	int64_t target = is_direct ? (int64_t)((uint64_t)x86->operands[0].imm - insn->address) : 0;

	if (is_in(insn, CS_GRP_IRET))
		instruction->flow = FLOW_TRAP_RETURN;
	else if (traps_or_waits(insn))
		instruction->refusal = TRAPS_ITSELF;
	else if (insn->id == X86_INS_ENDBR64)
		instruction->refusal = "it is a landing pad";
	else if (insn->id == X86_INS_CALL)
		decode_call(instruction, insn, target);
	else if (insn->id == X86_INS_JMP && is_direct)
		jump(instruction, target);
	else if (insn->id == X86_INS_JMP || is_in(insn, CS_GRP_RET))
		instruction->flow = FLOW_AWAY;
	else if (is_in(insn, CS_GRP_BRANCH_RELATIVE) || is_in(insn, CS_GRP_JUMP))
		decode_branch(instruction, x86, target);
	decode_relative_operand(instruction, insn);
}

static bool decode(const uint8_t *code, size_t size, struct instruction *instruction)
{
	static csh decoder;
	cs_insn *insn;

	if (!decoder && (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) ||
			 cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON)))
		return false;
	if (!cs_disasm(decoder, code, size, instruction->address, 1, &insn))
		return false;
	run_a_copy(instruction, code, insn->size);
	classify(instruction, insn);
	cs_free(insn, 1);
	return true;
}

#endif
