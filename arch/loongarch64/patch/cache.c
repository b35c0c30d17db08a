/* cache.c: makes a CPU drop the instructions that it has fetched. */
#include <machine.h>

#include "base/wait.h"
#include "format/isa.h"

void cw_isa_resync(void)
{
	/* [loongarch64-resync] Pairs with the dbar in cw_isa_publish(). */
	ibar();
}

/* LoongArch has no hint for spinning. */
void cw_isa_relax(void)
{
}
