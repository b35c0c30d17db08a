/* prologue.c: recognises the code that makes a frame record. */
#include "platform.h"

#define WITHOUT_OFFSET(insn) ((insn) & 0xffc003ff)
#define OFFSET(insn)	     ((insn) >> 10 & 0xfff)
#define STORE_RA	     0x29c00061 /* st.d $ra, $sp, N */
#define SET_FP		     0x02c00076 /* addi.d $fp, $sp, N */
#define NO_MATCH	     UINT32_MAX

/*
 * A frame pointer lies just above the saved return address. Anything else is a local's address.
 * The compiler may schedule the two instructions in either order.
 */
bool k_arch_makes_frame_record(const void *function, size_t size)
{
	const uint32_t *code = function;
	uint32_t ra = NO_MATCH;
	uint32_t fp = NO_MATCH;

	for (size_t i = 0; i < size / sizeof(*code) && (ra == NO_MATCH || fp == NO_MATCH); i++) {
		if (ra == NO_MATCH && WITHOUT_OFFSET(code[i]) == STORE_RA)
			ra = OFFSET(code[i]);
		if (fp == NO_MATCH && WITHOUT_OFFSET(code[i]) == SET_FP)
			fp = OFFSET(code[i]);
	}
	return ra != NO_MATCH && fp == ra + sizeof(uintptr_t);
}
