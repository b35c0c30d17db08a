/* regs.c: what the library needs to know about RV32. */
#include "base/assert.h"
#include "base/wait.h"
#include "hook/return.h"

_Static_assert(offsetof(struct cw_regs, t2_to_t6) == CW_REGS_T2, "t2 moved");
_Static_assert(offsetof(struct cw_regs, fp) == CW_REGS_FP, "fp moved");
_Static_assert(offsetof(struct cw_regs, sp) == CW_REGS_SP, "sp moved");
_Static_assert(offsetof(struct cw_regs, caller) == CW_REGS_CALLER, "caller moved");
_Static_assert(offsetof(struct cw_regs, pc) == CW_REGS_PC, "pc moved");
_Static_assert(sizeof(struct cw_regs) == CW_REGS_SIZE, "cw_regs changed size");

#if defined(__riscv_abi_rve) && CW_SHARING
#error "ILP32E aligns the stack to 4, which leaves a frame no room for its kind: use `minimal`"
#endif

bool cw_isa_has_shadow_stack(void)
{
	return false;
}

void cw_isa_relax(void)
{
}

bool cw_isa_same_irq_state(uintptr_t one, uintptr_t other)
{
	return one == other;
}
