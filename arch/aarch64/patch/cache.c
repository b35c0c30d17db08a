/* cache.c: gets a new instruction to every CPU's instruction fetch. */
#include <machine.h>

#include "base/wait.h"
#include "format/isa.h"

/*
 * One aligned word lies in one line, so line sizes do not matter. CTR_EL0.IDC and DIC would let us
 * skip a step each, but they can differ between the cores of one chip.
 */
void cw_isa_write(uintptr_t at, uintptr_t alias, cw_insn bytes, size_t size)
{
	(void)size;
	store32(alias, (uint32_t)bytes);
	/* [aarch64-clean] */
	dc_cvau(at);
	/* [aarch64-cleaned] The clean before the invalidate, or a fetch could refill the old word.
	 */
	dsb_ish();
	/* [aarch64-invalidate] By the executable address: the cache may be virtually indexed. */
	ic_ivau(at);
	/* [aarch64-invalidated] Pairs with the isb in each CPU's cw_isa_resync(). */
	dsb_ish();
}

void cw_isa_resync(void)
{
	/* [aarch64-resync] Pairs with the last dsb in cw_isa_write(). */
	isb();
}

void cw_isa_relax(void)
{
	yield();
}
