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

/* Hardware keeps instruction caches coherent, so only the order needs care. */
static CW_FOLDS void cw_isa_publish(const struct cw_write *writes, size_t count)
{
	(void)writes;
	(void)count;
	/* [loongarch64-stored] Pairs with the ibar in each CPU's cw_isa_resync(). */
	dbar();
}

#endif
