/* regs.c: what hooks need to know about RISC-V. */
#include "hook/return.h"

_Static_assert(offsetof(struct cw_regs, t2_to_t6) == CW_REGS_T2, "t2 moved");
_Static_assert(offsetof(struct cw_regs, fp) == CW_REGS_FP, "fp moved");
_Static_assert(offsetof(struct cw_regs, sp) == CW_REGS_SP, "sp moved");
_Static_assert(offsetof(struct cw_regs, caller) == CW_REGS_CALLER, "caller moved");
_Static_assert(offsetof(struct cw_regs, pc) == CW_REGS_PC, "pc moved");
_Static_assert(sizeof(struct cw_regs) == CW_REGS_SIZE, "cw_regs changed size");

/* Zicfiss's SSRDP traps on a CPU without Zimop, so only the build can tell. */
bool cw_isa_has_shadow_stack(void)
{
#ifdef __riscv_shadow_stack
	return true;
#else
	return false;
#endif
}
