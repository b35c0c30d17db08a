/* cache.c: gets a new instruction to every CPU's instruction fetch. */
#include <machine.h>

#include "base/wait.h"
#include "format/isa.h"

/* Hardware keeps instruction caches coherent, so only the order needs care. */
void cw_isa_write(uintptr_t at, uintptr_t alias, cw_insn bytes, size_t size)
{
	(void)at;
	(void)size;
	store32(alias, (uint32_t)bytes);
	/* [loongarch64-stored] Pairs with the ibar in each CPU's cw_isa_resync(). */
	dbar();
}

void cw_isa_resync(void)
{
	/* [loongarch64-resync] Pairs with the dbar in cw_isa_write(). */
	ibar();
}

/* LoongArch has no hint for spinning. */
void cw_isa_relax(void)
{
}
