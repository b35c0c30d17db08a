/* prologue.c: recognises the code that makes a frame record. */
#include "platform.h"

#define WITHOUT_OFFSET(insn) ((insn) & 0xffc003ff)
#define OFFSET(insn)	     ((insn) >> 10 & 0xfff)
#define STORE_RA	     0x29c00061 /* st.d $ra, $sp, N */
#define SET_FP		     0x02c00076 /* addi.d $fp, $sp, N */

/* A frame pointer lies just above the saved return address. Anything else is a local's address. */
bool k_arch_makes_frame_record(const void *function, size_t size)
{
	const uint32_t *code = function;
	uint32_t above_ra = UINT32_MAX;

	for (size_t i = 0; i < size / sizeof(*code); i++) {
		if (WITHOUT_OFFSET(code[i]) == SET_FP)
			return OFFSET(code[i]) == above_ra;
		if (WITHOUT_OFFSET(code[i]) == STORE_RA)
			above_ra = OFFSET(code[i]) + sizeof(uintptr_t);
	}
	return false;
}
