/* regs.c: what hooks need to know about x86-64. */
#include "base/system.h"
#include "hook/return.h"

_Static_assert(offsetof(struct cw_regs, arg) == 0, "the arguments moved");
_Static_assert(offsetof(struct cw_regs, rax) == CW_REGS_RAX, "rax moved");
_Static_assert(offsetof(struct cw_regs, r10) == CW_REGS_R10, "r10 moved");
_Static_assert(offsetof(struct cw_regs, fp) == CW_REGS_FP, "fp moved");
_Static_assert(offsetof(struct cw_regs, sp) == CW_REGS_SP, "sp moved");
_Static_assert(offsetof(struct cw_regs, caller) == CW_REGS_CALLER, "caller moved");
_Static_assert(offsetof(struct cw_regs, pc) == CW_REGS_PC, "pc moved");
_Static_assert(sizeof(struct cw_regs) == CW_REGS_SIZE, "cw_regs changed size");
_Static_assert(offsetof(struct cw_regs, link) == CW_REGS_LINK, "link moved");

/* RDSSP is a nop unless a shadow stack is on, and on older CPUs. */
bool cw_isa_has_shadow_stack(void)
{
	uint64_t pointer = 0;

	/* Such a CPU predates shadow stacks, and would fault on this nop too. */
	if (cw_system.port->basic_nop)
		return false;
	__asm__ volatile("rdsspq %0" : "+r"(pointer));
	return pointer != 0;
}
