/*
 * inspect.c: x86-64, as the host tool sees it. This looks for bytes without decoding lengths, so an
 * operand can be taken for an instruction. That only ever withdraws a site, which `check` reports.
 */
#include <string.h>

#include "decode.h"
#include "image/inspect.h"

#define REX_W	   0x48
#define IRET	   0xcf
#define LEAVE	   0xc9
#define POP	   0x58
#define STORE	   0x89
#define LOAD	   0x8b
#define ADD_RSP	   0xc48348
#define SP_TO_FP   0xe58948
#define RSP	   4
#define RBP	   5
#define R10	   10
#define REX_B	   0x41
#define PUSH	   0x50
#define RET	   0xc3
#define CALL	   0xe8
#define JUMP	   0xe9
#define JUMP_IF	   0x800f /* with the condition in the second byte */
#define CALL_SIZE  5
#define ENDBR	   0xfa1e0ff3
#define MAX_PUSHES 16

/* rax, rcx, rdx and r8 to r11. Not rsi and rdi, which an ms_abi function saves. */
#define SCRATCH 0x0f07

static bool ends_an_epilogue(const uint8_t *code, size_t at)
{
	return (at >= 1 && (code[at - 1] == LEAVE || (code[at - 1] & ~7) == POP)) ||
	       (at >= 4 && cw_insn_read(code + at - 4, 3) == ADD_RSP);
}

static bool loads_sp(const uint8_t *insn)
{
	unsigned mode = insn[2] >> 6;
	unsigned reg = insn[2] >> 3 & 7;
	unsigned rm = insn[2] & 7;

	if ((insn[0] & ~1) == REX_W && insn[1] == LOAD)
		return reg == RSP && mode != 3;
	return insn[0] == REX_W && insn[1] == STORE && mode == 3 && rm == RSP && reg != RBP;
}

/* The register that the instruction at *at pushes, which it then steps over; or -1. */
static int take_push(const uint8_t *code, size_t size, size_t *at)
{
	size_t prefix = *at < size && code[*at] == REX_B;
	size_t opcode = *at + prefix;

	if (opcode >= size || (code[opcode] & ~7) != PUSH)
		return -1;
	*at = opcode + 1;
	return (code[opcode] & 7) + 8 * (int)prefix;
}

/* Within 16 MiB: a byte of some operand that looks like a call is followed by no such distance. */
static bool makes_a_call(const uint8_t *code, size_t size)
{
	for (size_t at = 0; at + CALL_SIZE <= size; at++) {
		uint8_t top = code[at + CALL_SIZE - 1];

		if (code[at] == CALL && (top == 0 || top == 0xff))
			return true;
	}
	return false;
}

/* Whether the pushes at `at` take in a scratch register, and are undone just before it leaves. */
static bool saves_scratch(const uint8_t *code, size_t size, size_t at, bool has_frame)
{
	uint8_t epilogue[2 * MAX_PUSHES + 2];
	uint8_t *const end = epilogue + sizeof(epilogue);
	uint8_t *start = end;
	unsigned pushes = has_frame;
	uint8_t *before_last = NULL; /* `start` without the last push, if that may be padding */
	unsigned scratch = 0;

	*--start = RET;
	if (has_frame)
		*--start = POP + RBP;
	for (int reg; pushes < MAX_PUSHES && (reg = take_push(code, size, &at)) >= 0; pushes++) {
		before_last = SCRATCH >> reg & 1 ? start : NULL;
		scratch += SCRATCH >> reg & 1;
		*--start = POP + (reg & 7);
		if (reg >= 8)
			*--start = REX_B;
	}
	/* Compilers also push any register, last, to align the stack for a call. */
	if (before_last && pushes % 2 && (has_frame || makes_a_call(code, size))) {
		start = before_last;
		scratch--;
	}
	if (!scratch)
		return false;
	if (memmem(code, size, start, (size_t)(end - start)))
		return true;
	end[-1] = JUMP;
	return memmem(code, size, start, (size_t)(end - start));
}

static size_t skip_site(const uint8_t *code, size_t size)
{
	size_t at = size >= 4 && cw_insn_read(code, 4) == ENDBR ? 4 : 0;

	return at + CALL_SIZE;
}

static unsigned traits(const uint8_t *code, size_t size)
{
	unsigned found = 0;

	for (size_t at = 0; at + 2 <= size; at++) {
		/* GCC may follow a naked function's last instruction with a NOP and a UD2. */
		if (code[at] == REX_W && code[at + 1] == IRET &&
		    (at + 5 >= size || ends_an_epilogue(code, at)))
			found |= RETURNS_FROM_TRAP;
		if (at + 3 <= size && loads_sp(code + at))
			found |= LOADS_SP;
		if (at + 3 <= size && cw_insn_read(code + at, 3) == SP_TO_FP)
			found |= saves_scratch(code, size, at + 3, true) ? SETS_FP | SAVES_SCRATCH
									 : SETS_FP;
	}
	if (saves_scratch(code, size, skip_site(code, size), false))
		found |= SAVES_SCRATCH;
	return found;
}

/*
 * A compiler saves every scratch register, r10 among them, before it calls an ordinary function.
 * Code without a frame may be written by hand, and save them in some other way.
 */
static size_t unguarded_calls(const uint8_t *code, size_t size, int64_t *callees)
{
	static const uint8_t push_r10[] = { REX_B, PUSH + (R10 & 7) };
	size_t count = 0;

	if (!(traits(code, size) & SETS_FP) || memmem(code, size, push_r10, sizeof(push_r10)))
		return 0;
	for (size_t at = 0; at + CALL_SIZE <= size; at++) {
		bool is_conditional = at && (cw_insn_read(code + at - 1, 2) & 0xf0ff) == JUMP_IF;

		if (code[at] == CALL || code[at] == JUMP || is_conditional)
			callees[count++] =
				(int64_t)(at + CALL_SIZE) + (int32_t)cw_insn_read(code + at + 1, 4);
	}
	return count;
}

const struct inspector INSPECTOR = {
	.site_nops = "13,8",
	.argument_registers = 6,
	.frame_pointer = 6,
	.large_result_takes_one = true,
	.keeps_vectors = true,
	.traits = traits,
	.decode = decode,
	.general_registers = 16,
	.first_float_register = 17,
	.unguarded_calls = unguarded_calls,
};
