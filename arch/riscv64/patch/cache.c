/* cache.c: gets a new instruction to every CPU's instruction fetch, as Zifencei prescribes. */
#include <machine.h>

#include "base/wait.h"
#include "format/isa.h"

void cw_isa_write(uintptr_t at, uintptr_t alias, cw_insn bytes, size_t size)
{
	(void)at;
	if (size == sizeof(uint16_t))
		store16(alias, (uint16_t)bytes);
	else
		store32(alias, (uint32_t)bytes);
	/* [riscv64-stored] Pairs with the fence.i in each CPU's cw_isa_resync(). */
	fence();
}

void cw_isa_resync(void)
{
	/* [riscv64-resync] Pairs with the fence in cw_isa_write(). */
	fence_i();
}

void cw_isa_relax(void)
{
	pause_hint();
}
