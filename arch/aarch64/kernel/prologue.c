/* prologue.c: recognises the code that makes a frame record. */
#include "platform.h"

#define STORES_RECORD(insn) (((insn) & 0xff407fff) == 0xa9007bfd) /* stp x29, x30, [sp...] */
#define SETS_FP(insn)	    (((insn) & 0xffc003ff) == 0x910003fd) /* add x29, sp, #N */

bool k_arch_makes_frame_record(const void *function, size_t size)
{
	const uint32_t *code = function;
	bool stored = false;

	for (size_t i = 0; i < size / sizeof(*code); i++) {
		if (SETS_FP(code[i]))
			return stored;
		stored |= STORES_RECORD(code[i]);
	}
	return false;
}
