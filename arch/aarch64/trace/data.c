/* data.c: writes data back to RAM. */
#include "format/isa.h"

#define CTR_DMINLINE_SHIFT 16

void cw_isa_clean_data(const void *start, size_t size)
{
	uintptr_t end = (uintptr_t)start + size;
	uint64_t cache_type;
	uintptr_t line;

	__asm__("mrs %0, ctr_el0" : "=r"(cache_type));
	line = 4ul << (cache_type >> CTR_DMINLINE_SHIFT & 15);
	for (uintptr_t at = (uintptr_t)start & -line; at < end; at += line)
		__asm__ volatile("dc cvac, %0" : : "r"(at) : "memory");
	/* The cleans before whatever tells a debugger to look. */
	__asm__ volatile("dsb sy" : : : "memory");
}
