/*
 * cache.c: gets a new instruction to every CPU's instruction fetch.
 *
 * Caches are coherent, so only instructions that a CPU has already fetched can be stale. Intel's
 * manual, under "Handling Self- and Cross-Modifying Code", has each CPU serialise to drop them.
 */
#include <machine.h>

#include "base/wait.h"
#include "format/isa.h"

/* Bytewise, at any alignment: all that changes under a running CPU is a single byte. */
void cw_isa_write(uintptr_t at, uintptr_t alias, cw_insn bytes, size_t size)
{
	(void)at;
	for (size_t i = 0; i < size; i++)
		store8(alias + i, (uint8_t)(bytes >> (8 * i)));
}

void cw_isa_resync(void)
{
	/* [x86_64-resync] */
	serialize();
}

void cw_isa_relax(void)
{
	pause();
}
