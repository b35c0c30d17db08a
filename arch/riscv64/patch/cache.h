/* cache.h: stores instructions, and gets them as far as every CPU's cw_isa_resync(). */
#ifndef CW_CACHE_H
#define CW_CACHE_H

#include <machine.h>

#include "patch/text.h"

static CW_FOLDS void cw_isa_store(uintptr_t alias, cw_insn bytes, size_t size)
{
	if (size == sizeof(uint16_t))
		store16(alias, (uint16_t)bytes);
	else
		store32(alias, (uint32_t)bytes);
}

static CW_FOLDS void cw_isa_publish(const struct cw_write *writes, size_t count)
{
	(void)writes;
	(void)count;
	/* [riscv64-stored] Pairs with the fence.i in each CPU's cw_isa_resync(). */
	fence();
}

#endif
