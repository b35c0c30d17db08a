/* prologue.c: recognises the code that makes a frame record. */
#include "platform.h"

#define NO_MATCH UINT32_MAX

K_INLINE uint32_t field(uint32_t insn, unsigned high, unsigned low)
{
	return insn >> low & ((1u << (high - low + 1)) - 1);
}

/* The N of `sd ra, N(sp)`, or of its compressed form. */
K_INLINE uint32_t ra_offset(uint32_t insn)
{
	if ((insn & 0x01fff07f) == 0x00113023)
		return field(insn, 31, 25) << 5 | field(insn, 11, 7);
	if ((insn & 0xe07f) == 0xe006)
		return field(insn, 9, 7) << 6 | field(insn, 12, 10) << 3;
	return NO_MATCH;
}

/* The N of `addi s0, sp, N`, or of its compressed form. */
K_INLINE uint32_t fp_offset(uint32_t insn)
{
	if ((insn & 0xfffff) == 0x10413)
		return field(insn, 31, 20);
	if ((insn & 0xe01f) == 0)
		return field(insn, 10, 7) << 6 | field(insn, 12, 11) << 4 | field(insn, 5, 5) << 3 |
		       field(insn, 6, 6) << 2;
	return NO_MATCH;
}

/*
 * A frame pointer lies just above the saved return address. Anything else is a local's address.
 * The compiler may schedule the two instructions in either order.
 */
bool k_arch_makes_frame_record(const void *function, size_t size)
{
	const uint16_t *next = function;
	const uint16_t *end = next + size / sizeof(*next);
	uint32_t ra = NO_MATCH;
	uint32_t fp = NO_MATCH;

	while (next < end && (ra == NO_MATCH || fp == NO_MATCH)) {
		uint32_t insn = *next++;

		if ((insn & 3) == 3)
			insn |= (uint32_t)*next++ << 16;
		if (fp == NO_MATCH)
			fp = fp_offset(insn);
		if (ra == NO_MATCH)
			ra = ra_offset(insn);
	}
	return ra != NO_MATCH && fp == ra + sizeof(uintptr_t);
}
