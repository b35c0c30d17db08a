/* regs.c: what hooks need to know about AArch64. */
#include "hook/return.h"

_Static_assert(offsetof(struct cw_regs, x8) == CW_REGS_X8, "x8 moved");
_Static_assert(offsetof(struct cw_regs, fp) == CW_REGS_FP, "fp moved");
_Static_assert(offsetof(struct cw_regs, caller) == CW_REGS_CALLER, "caller moved");
_Static_assert(sizeof(struct cw_regs) == CW_REGS_SIZE, "cw_regs changed size");

/* CHKFEAT clears bit 0 while the guarded control stack is on, and is a nop on older CPUs. */
bool cw_isa_has_shadow_stack(void)
{
	register uint64_t features __asm__("x16") = 1;

	__asm__ volatile("hint #40" : "+r"(features));
	return !features;
}
