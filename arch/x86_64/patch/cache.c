/*
 * cache.c: makes a CPU drop the instructions that it has fetched.
 *
 * Caches are coherent, so only instructions that a CPU has already fetched can be stale. Intel's
 * manual, under "Handling Self- and Cross-Modifying Code", has each CPU serialise to drop them.
 */
#include <machine.h>

#include "base/wait.h"
#include "format/isa.h"

void cw_isa_resync(void)
{
	/* [x86_64-resync] */
	serialize();
}

void cw_isa_relax(void)
{
	pause();
}
