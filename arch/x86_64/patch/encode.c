/*
 * encode.c: the x86-64 instructions of a site.
 *
 *         compiled  armed       live
 *   +0    nops      5-byte nop  call trampoline
 *
 * No CPU promises to fetch five bytes at once, so a live change goes by way of INT3.
 */
#include "format/isa.h"

#define ELF_X86_64 62

#define INSN_SIZE    5
#define ENDBR64_SIZE 4

#define LONG_NOP  UINT64_C(0x0000441f0f) /* nopl 0(%rax,%rax) */
#define BASIC_NOP UINT64_C(0x9066666666) /* still one instruction: NOP with four prefixes */
#define ENDBR64	  0xfa1e0ff3u
#define INT3	  0xcc
#define CALL	  0xe8
#define JMP	  0xe9

#define PREFIX_SIZE	0x66
#define PREFIX_CS	0x2e
#define NOP		0x90
#define LONG_NOP_OPCODE 0x1f0f

#define MODRM_MODE(byte) ((byte) >> 6)
#define MODRM_BASE(byte) ((byte) & 7)
#define BASE_IN_SIB	 4
#define BASE_NONE	 5

enum mode {
	MODE_INDIRECT,
	MODE_OFFSET_8,
	MODE_OFFSET_32,
	MODE_REGISTER,
};

/* The largest block within which CPUs load and store eight bytes whole, however aligned. */
#define ATOMIC_BLOCK 16

static size_t landing_pad(const uint8_t *function)
{
	return cw_insn_read(function, ENDBR64_SIZE) == ENDBR64 ? ENDBR64_SIZE : 0;
}

/* Of the ModRM byte and what follows it. 0 for a form that no assembler pads with. */
static size_t operand_length(uint8_t modrm)
{
	size_t length = MODRM_BASE(modrm) == BASE_IN_SIB ? 2 : 1;

	switch (MODRM_MODE(modrm)) {
	case MODE_INDIRECT:
		return length == 1 && MODRM_BASE(modrm) != BASE_NONE ? length : 0;
	case MODE_OFFSET_8:
		return length + sizeof(int8_t);
	case MODE_OFFSET_32:
		return length + sizeof(int32_t);
	default:
		return 0;
	}
}

/* 0 unless `code` begins with a nop of at most `size` bytes. */
static size_t nop_length(const uint8_t *code, size_t size)
{
	const size_t opcode_size = 2;
	size_t length = 0;
	size_t operand;

	while (length < size && (code[length] == PREFIX_SIZE || code[length] == PREFIX_CS))
		length++;
	if (length < size && code[length] == NOP)
		return length + 1;

	if (length + opcode_size >= size ||
	    cw_insn_read(code + length, opcode_size) != LONG_NOP_OPCODE)
		return 0;
	length += opcode_size;
	operand = operand_length(code[length]);
	return operand && length + operand <= size ? length + operand : 0;
}

static bool is_padding(const uint8_t *code, size_t size)
{
	for (size_t length; size; code += length, size -= length) {
		length = nop_length(code, size);
		if (!length)
			return false;
	}
	return true;
}

/* The site may lie anywhere. The pointer changes under its readers, so it must not tear. */
static bool is_aligned(uintptr_t function)
{
	return (function - CW_POINTER_SIZE) % ATOMIC_BLOCK + CW_POINTER_SIZE <= ATOMIC_BLOCK;
}

static bool branch(uint8_t opcode, uintptr_t at, uintptr_t target, cw_insn *insn)
{
	int64_t distance = (int64_t)(target - (at + INSN_SIZE));

	if (!cw_fits_signed(distance, 32))
		return false;
	*insn = opcode | (cw_insn)(uint32_t)distance << 8;
	return true;
}

static bool call(uintptr_t at, const uintptr_t *trampolines, enum cw_trampoline which,
		 cw_insn *insn)
{
	return branch(CALL, at, trampolines[which], insn);
}

static bool jump(uintptr_t at, uintptr_t target, cw_insn *insn)
{
	return branch(JMP, at, target, insn);
}

static bool may_race(uintptr_t at, cw_insn before, cw_insn after)
{
	(void)at;
	return before == INT3 || after == INT3;
}

static void emulate(cw_insn insn, struct cw_emulation *registers)
{
	uint8_t opcode = (uint8_t)insn;

	registers->pc += INSN_SIZE;
	if (opcode == CALL) {
		registers->sp -= sizeof(uintptr_t);
		*(uintptr_t *)registers->sp = registers->pc;
	}
	if (opcode == CALL || opcode == JMP)
		registers->pc += (uintptr_t)cw_sign_extend(insn >> 8, 32);
}

const struct cw_isa_ops cw_isa = {
	.name = "x86_64",
	.elf_machine = ELF_X86_64,
	.insn_size = INSN_SIZE,
	.trap_size = 1,
	.site_shift = 2,
	.nop = LONG_NOP,
	.basic_nop = BASIC_NOP,
	.trap = INT3,
	.landing_pad = landing_pad,
	.is_padding = is_padding,
	.is_aligned = is_aligned,
	.call = call,
	.jump = jump,
	.may_race = may_race,
	.emulate = emulate,
};
