/*
 * close.c: closes all gates while RAM holds only junk, or what the last boot left.
 * It is a file of its own, so that `callwake prepare` can tell whether the firmware calls it.
 */
#include <callwake/port.h>

#include "base/image.h"

extern struct cw_site cw_sites_start[], cw_sites_end[];

/* It reads nothing that lies in RAM. */
void cw_close_gates(void)
{
	size_t count = CW_MICROCONTROLLER ? CW_MAX_GATES : (size_t)(cw_sites_end - cw_sites_start);

	for (size_t i = 0; i < count && CW_GATED; i++)
		*(volatile uint8_t *)(CW_BARE_GATES ? &cw_gates[i] : &cw_sites_start[i].state) = 0;
}
