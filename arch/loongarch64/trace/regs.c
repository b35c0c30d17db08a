/* regs.c: what hooks need to know about LoongArch. */
#include "hook/return.h"

_Static_assert(offsetof(struct cw_regs, arg) == 0, "arg moved");
_Static_assert(offsetof(struct cw_regs, t8) == CW_REGS_T8, "t8 moved");
_Static_assert(offsetof(struct cw_regs, fp) == CW_REGS_FP, "fp moved");
_Static_assert(offsetof(struct cw_regs, sp) == CW_REGS_SP, "sp moved");
_Static_assert(offsetof(struct cw_regs, caller) == CW_REGS_CALLER, "caller moved");
_Static_assert(offsetof(struct cw_regs, pc) == CW_REGS_PC, "pc moved");
_Static_assert(sizeof(struct cw_regs) == CW_REGS_SIZE, "cw_regs changed size");

/* The architecture defines none. */
bool cw_isa_has_shadow_stack(void)
{
	return false;
}
