/* inspect.c: Thumb, as the host tool sees it. The sites are drawn in <callwake/trampolines.inc>. */
#include <string.h>

#include "image/inspect.h"

#define NOP	   0xbf00
#define MOV_R8_R8  0x46c0 /* the nop of cores without Thumb-2 */
#define MOV_IP_LR  0x46f4
#define B_OVER	   0xe001 /* to the address after two more halves */
#define BL_FIRST   0xf000
#define BL_SECOND  0xd000
#define BL_BITS	   25
#define PC_IS_PAST 4

#define SP 13
#define LR 14

#define EF_HARD_FLOAT 0x400

static bool is_padding(const uint8_t *code, size_t size)
{
	for (size_t at = 0; at < size; at += 2) {
		cw_insn half = at + 2 <= size ? cw_insn_read(code + at, 2) : 0;

		if (half != NOP && half != MOV_R8_R8)
			return false;
	}
	return true;
}

/* The two bits below the offset's sign are stored as J1 and J2, inverted if it is positive. */
static bool gate(uint8_t *code, const struct gate_place *place)
{
	int64_t offset = (int64_t)(place->trampoline - (place->function + 2 + PC_IS_PAST));
	unsigned sign = offset < 0;
	unsigned j1 = (offset >> 23 & 1) ^ !sign;
	unsigned j2 = (offset >> 22 & 1) ^ !sign;
	const uint16_t halves[] = {
		(uint16_t)(place->gate - place->table),
		MOV_IP_LR,
		(uint16_t)(BL_FIRST | sign << 10 | (offset >> 12 & 0x3ff)),
		(uint16_t)(BL_SECOND | j1 << 13 | j2 << 11 | (offset >> 1 & 0x7ff)),
	};

	memcpy(code - 2, halves, sizeof(halves));
	return cw_fits_signed(offset, BL_BITS) && place->gate - place->table <= UINT16_MAX;
}

static void skip(uint8_t *code)
{
	const uint16_t halves[] = { MOV_R8_R8, B_OVER, MOV_R8_R8, MOV_R8_R8 };

	memcpy(code - 2, halves, sizeof(halves));
}

/* A long instruction has its first half in the high bits. */
static bool matches(uint32_t insn, uint32_t mask, uint32_t pattern)
{
	return (insn & mask) == pattern;
}

static bool is_long(uint32_t half)
{
	return half >= 0xe800;
}

static bool is_move(uint32_t insn, unsigned *to, unsigned *from)
{
	*to = (insn >> 4 & 8) | (insn & 7);
	*from = insn >> 3 & 15;
	return matches(insn, 0xffffff00, 0x4600);
}

/* MSP is special register 8, PSP 9, and CONTROL, which chooses between them, 20. */
static bool sets_a_stack(uint32_t insn)
{
	return matches(insn, 0xfff0fffe, 0xf3808808) || matches(insn, 0xfff0ffff, 0xf3808814);
}

static bool saves_link(uint32_t insn)
{
	return matches(insn, 0xffffff00, 0xb500) || matches(insn, 0xffff4000, 0xe92d4000) ||
	       insn == 0xf84ded04;
}

/* Or reads a stack pointer, to find what an exception has stacked. */
static bool reads_link(uint32_t insn)
{
	unsigned to;
	unsigned from;

	return (is_move(insn, &to, &from) && from == LR && insn != MOV_IP_LR) ||
	       matches(insn, 0xfa0f8000, 0xf00e0000) || matches(insn, 0xfffff0fe, 0xf3ef8008);
}

static unsigned stack_traits(uint32_t insn)
{
	unsigned to;
	unsigned from;

	if (sets_a_stack(insn))
		return SWITCHES_SP;
	if (matches(insn, 0xffffff00, 0xaf00) || (is_move(insn, &to, &from) && from == SP))
		return SETS_FP;
	return 0;
}

/*
 * Constants lie among the code, and a short instruction is easily seen in them. So those count only
 * in the function's first straight stretch, before it has saved lr and may use it for other things.
 */
static unsigned traits(const uint8_t *code, size_t size)
{
	bool is_in_opening = true;
	unsigned found = 0;

	for (size_t at = 0; at + 2 <= size; at += 2) {
		uint32_t insn = (uint32_t)cw_insn_read(code + at, 2);
		unsigned to;
		unsigned from;

		if (is_long(insn) && at + 4 <= size) {
			at += 2;
			insn = insn << 16 | (uint32_t)cw_insn_read(code + at, 2);
		}
		found |= stack_traits(insn);
		if (!is_in_opening)
			continue;
		if (reads_link(insn))
			found |= READS_LINK;
		if (is_move(insn, &to, &from) && to == SP)
			found |= LOADS_SP;
		is_in_opening = !saves_link(insn) && !matches(insn, 0xffffff87, 0x4700);
	}
	return found;
}

static const struct site_writer writer = {
	.before = 2,
	.is_padding = is_padding,
	.gate = gate,
	.skip = skip,
};

const struct inspector INSPECTOR = {
	.site_nops = "4,1",
	.argument_registers = 4,
	.large_result_takes_one = true,
	.returns_one_word = true,
	.hard_float_flags = EF_HARD_FLOAT,
	.packs_floats = true,
	.traits = traits,
	.writer = &writer,
	.code_bit = 1,
	.site_takes_static_chain = true,
};
