/*
 * encode.h: the x86-64 instructions of a site.
 *
 *         compiled  armed       live
 *   +0    nops      5-byte nop  call trampoline
 *
 * No CPU promises to fetch five bytes at once, so a live change goes by way of INT3.
 */
#ifndef CW_ENCODE_H
#define CW_ENCODE_H

#include "format/isa.h"

/* Instructions and pointers may lie at any address. */
#define CW_ISA_ALIGNMENT __attribute__((aligned(1)))

#define ISA_ELF_X86_64 62

#define ISA_INSN_SIZE	 5
#define ISA_ENDBR64_SIZE 4

#define ISA_LONG_NOP   UINT64_C(0x0000441f0f) /* nopl 0(%rax,%rax) */
#define ISA_BASIC_NOP  UINT64_C(0x9066666666) /* still one instruction: NOP with four prefixes */
#define ISA_SHORT_NOPS UINT64_C(0x9090909090) /* as GCC leaves them */
#define ISA_CLANG_NOP  UINT64_C(0x0800441f0f) /* nopl 8(%rax,%rax) */
#define ISA_ENDBR64    0xfa1e0ff3u
#define ISA_INT3       0xcc
#define ISA_CALL       0xe8
#define ISA_JMP	       0xe9

#define ISA_PREFIX_SIZE	    0x66
#define ISA_PREFIX_CS	    0x2e
#define ISA_NOP		    0x90
#define ISA_LONG_NOP_OPCODE 0x1f0f

#define ISA_MODRM_MODE(byte) ((byte) >> 6)
#define ISA_MODRM_BASE(byte) ((byte) & 7)
#define ISA_BASE_IN_SIB	     4
#define ISA_BASE_NONE	     5

enum isa_mode {
	ISA_MODE_INDIRECT,
	ISA_MODE_OFFSET_8,
	ISA_MODE_OFFSET_32,
	ISA_MODE_REGISTER,
};

/* The largest block within which CPUs load and store eight bytes whole, however aligned. */
#define ISA_ATOMIC_BLOCK 16

static inline size_t isa_landing_pad(const uint8_t *function)
{
	return cw_insn_read(function, ISA_ENDBR64_SIZE) == ISA_ENDBR64 ? ISA_ENDBR64_SIZE : 0;
}

/* Of the ModRM byte and what follows it. 0 for a form that no assembler pads with. */
static inline size_t isa_operand_length(uint8_t modrm)
{
	size_t length = ISA_MODRM_BASE(modrm) == ISA_BASE_IN_SIB ? 2 : 1;

	switch (ISA_MODRM_MODE(modrm)) {
	case ISA_MODE_INDIRECT:
		return length == 1 && ISA_MODRM_BASE(modrm) != ISA_BASE_NONE ? length : 0;
	case ISA_MODE_OFFSET_8:
		return length + sizeof(int8_t);
	case ISA_MODE_OFFSET_32:
		return length + sizeof(int32_t);
	default:
		return 0;
	}
}

/* 0 unless `code` begins with a nop of at most `size` bytes. */
static inline size_t isa_nop_length(const uint8_t *code, size_t size)
{
	const size_t opcode_size = 2;
	size_t length = 0;
	size_t operand;

	while (length < size && (code[length] == ISA_PREFIX_SIZE || code[length] == ISA_PREFIX_CS))
		length++;
	if (length < size && code[length] == ISA_NOP)
		return length + 1;

	if (length + opcode_size >= size ||
	    cw_insn_read(code + length, opcode_size) != ISA_LONG_NOP_OPCODE)
		return 0;
	length += opcode_size;
	operand = isa_operand_length(code[length]);
	return operand && length + operand <= size ? length + operand : 0;
}

static inline bool isa_is_padding(const uint8_t *code, size_t size)
{
	for (size_t length; size; code += length, size -= length) {
		length = isa_nop_length(code, size);
		if (!length)
			return false;
	}
	return true;
}

static inline bool isa_is_nops(cw_insn insn)
{
	uint8_t code[ISA_INSN_SIZE];

	if (insn == ISA_SHORT_NOPS || insn == ISA_CLANG_NOP || insn == ISA_LONG_NOP)
		return true;
	for (size_t i = 0; i < sizeof(code); i++)
		code[i] = (uint8_t)(insn >> (8 * i));
	return isa_is_padding(code, sizeof(code));
}

/* The site may lie anywhere. The pointer changes under its readers, so it must not tear. */
static inline bool isa_is_aligned(uintptr_t function)
{
	return (function - CW_POINTER_SIZE) % ISA_ATOMIC_BLOCK + CW_POINTER_SIZE <=
	       ISA_ATOMIC_BLOCK;
}

static inline bool isa_branch(uint8_t opcode, uintptr_t at, uintptr_t target, cw_insn *insn)
{
	int64_t distance = (intptr_t)(target - (at + ISA_INSN_SIZE));

	*insn = opcode | (cw_insn)(uint32_t)distance << 8;
	return cw_fits_signed(distance, 32);
}

static inline bool isa_call(uintptr_t at, const uintptr_t *trampolines, enum cw_trampoline which,
			    cw_insn *insn)
{
	return isa_branch(ISA_CALL, at, trampolines[which], insn);
}

static inline bool isa_jump(uintptr_t at, uintptr_t target, cw_insn *insn)
{
	return isa_branch(ISA_JMP, at, target, insn);
}

static inline bool isa_may_race(uintptr_t at, cw_insn before, cw_insn after)
{
	(void)at;
	return before == ISA_INT3 || after == ISA_INT3;
}

static inline void isa_emulate(cw_insn insn, struct cw_emulation *registers)
{
	uint8_t opcode = (uint8_t)insn;

	registers->pc += ISA_INSN_SIZE;
	if (opcode == ISA_CALL) {
		registers->sp -= sizeof(uintptr_t);
		*(uintptr_t *)registers->sp = registers->pc;
	}
	if (opcode == ISA_CALL || opcode == ISA_JMP)
		registers->pc += (uintptr_t)cw_sign_extend(insn >> 8, 32);
}

CW_ISA_LINKAGE const struct cw_isa_ops cw_isa = {
	.name = "x86_64",
	.elf_machine = ISA_ELF_X86_64,
	.insn_size = ISA_INSN_SIZE,
	.trap_size = 1,
	.site_shift = 2,
	.has_short_nops = true,
	.has_landing_pads = true,
	.nop = ISA_LONG_NOP,
	.basic_nop = ISA_BASIC_NOP,
	.trap = ISA_INT3,
	.landing_pad = isa_landing_pad,
	.is_padding = isa_is_padding,
	.is_nops = isa_is_nops,
	.is_aligned = isa_is_aligned,
	.call = isa_call,
	.jump = isa_jump,
	.may_race = isa_may_race,
	.emulate = isa_emulate,
};

#endif
