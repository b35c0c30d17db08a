/* cache.h: stores instructions, and gets them as far as every CPU's cw_isa_resync(). */
#ifndef CW_CACHE_H
#define CW_CACHE_H

#include <machine.h>

#include "patch/text.h"

static CW_FOLDS void cw_isa_store(uintptr_t alias, cw_insn bytes, size_t size)
{
	(void)size;
	store32(alias, (uint32_t)bytes);
}

/*
 * One aligned word lies in one line, so line sizes do not matter. CTR_EL0.IDC and DIC would let us
 * skip a step each, but they can differ between the cores of one chip.
 */
static CW_FOLDS void cw_isa_publish(const struct cw_write *writes, size_t count)
{
	for (const struct cw_write *write = writes; write != writes + count; write++) {
		/* [aarch64-clean] */
		dc_cvau(write->at);
	}
	/* [aarch64-cleaned] Cleans before invalidates, or a fetch could refill an old word. */
	dsb_ish();
	for (const struct cw_write *write = writes; write != writes + count; write++) {
		/* [aarch64-invalidate] Not by the alias: the cache may be virtually indexed. */
		ic_ivau(write->at);
	}
	/* [aarch64-invalidated] Pairs with the isb in each CPU's cw_isa_resync(). */
	dsb_ish();
}

#endif
