/* cache.h: stores instructions, and gets them as far as every CPU's cw_isa_resync(). */
#ifndef CW_CACHE_H
#define CW_CACHE_H

#include <machine.h>

#include "patch/text.h"

/* At any alignment, and in any number of stores: all that changes under a running CPU is a byte. */
static CW_FOLDS void cw_isa_store(uintptr_t alias, cw_insn bytes, size_t size)
{
	if (size >= sizeof(uint32_t))
		store32(alias, (uint32_t)bytes);
	if (size != sizeof(uint32_t))
		store8(alias + size - 1, (uint8_t)(bytes >> (8 * (size - 1))));
}

/* Caches are coherent and stores are seen in order, so there is nothing to do. */
static CW_FOLDS void cw_isa_publish(const struct cw_write *writes, size_t count)
{
	(void)writes;
	(void)count;
}

#endif
