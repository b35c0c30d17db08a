/* irq.c: what the library must know about interrupts, whatever the port. */
#include <machine.h>

#include "base/assert.h"
#include "base/cpus.h"

void cw_isa_io_barrier(void)
{
	io_barrier();
}

bool cw_isa_same_irq_state(uintptr_t one, uintptr_t other)
{
	return one == other;
}
