/* data.c: writes data back to RAM. */
#include "format/isa.h"

/* Zicbom traps where it is absent or not enabled, so that is left to port.clean_cache. */
void cw_isa_clean_data(const void *start, size_t size)
{
	(void)start;
	(void)size;
	/* The stores before whatever tells a debugger to look. */
	__asm__ volatile("fence" : : : "memory");
}
