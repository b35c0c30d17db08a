/* irq.c: what the library must know about interrupts, whatever the port. */
#include <machine.h>

#include "base/assert.h"
#include "base/cpus.h"

#define ARITHMETIC_FLAGS 0x8d5ul

void cw_isa_io_barrier(void)
{
	io_barrier();
}

/* The state is RFLAGS, whose other bits change with any arithmetic. */
bool cw_isa_same_irq_state(uintptr_t one, uintptr_t other)
{
	return !((one ^ other) & ~ARITHMETIC_FLAGS);
}
