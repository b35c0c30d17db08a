/* data.c: writes data back to RAM. */
#include "format/isa.h"

/* Caches are coherent with every reader; what CACOP does is up to each chip. */
void cw_isa_clean_data(const void *start, size_t size)
{
	(void)start;
	(void)size;
	/* The stores before whatever tells a debugger to look. */
	__asm__ volatile("dbar 0" : : : "memory");
}
