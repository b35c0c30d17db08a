/* data.c: writes data back to RAM. */
#include "format/isa.h"

#define CACHE_LINE 64ul

void cw_isa_clean_data(const void *start, size_t size)
{
	uintptr_t end = (uintptr_t)start + size;

	for (uintptr_t at = (uintptr_t)start & -CACHE_LINE; at < end; at += CACHE_LINE)
		__asm__ volatile("clflush (%0)" : : "r"(at) : "memory");
	/* The flushes before whatever resets the machine. */
	__asm__ volatile("mfence" : : : "memory");
}
