/* cache.c: makes a CPU drop the instructions that it has fetched. */
#include <machine.h>

#include "base/wait.h"
#include "format/isa.h"

void cw_isa_resync(void)
{
	/* [aarch64-resync] Pairs with the last dsb in cw_isa_publish(). */
	isb();
}

void cw_isa_relax(void)
{
	yield();
}
