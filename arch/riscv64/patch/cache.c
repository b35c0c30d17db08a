/* cache.c: makes a CPU drop the instructions that it has fetched, as Zifencei prescribes. */
#include <machine.h>

#include "base/wait.h"
#include "format/isa.h"

void cw_isa_resync(void)
{
	/* [riscv64-resync] Pairs with the fence in cw_isa_publish(). */
	fence_i();
}

void cw_isa_relax(void)
{
	pause_hint();
}
