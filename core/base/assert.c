/* assert.c: tells whether interrupts are masked, and reports an assertion that failed. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/print.h"
#include "base/system.h"
#include "format/printf.h"

#define MESSAGE_SIZE 128

/* Only the port knows what its saved state means. But masking twice saves the same both times. */
bool cw_irqs_are_masked(void)
{
	uintptr_t found = cw_irq_save();
	uintptr_t masked = cw_irq_save();

	cw_irq_restore(masked);
	cw_irq_restore(found);
	return cw_isa_same_irq_state(found, masked);
}

void cw_assert_failed(const char *function, const char *complaint)
{
	static unsigned failures;
	char message[MESSAGE_SIZE];

	/* The port's writer may have sites, and so lead back here. */
	if (cw_system.port && !cw_add(&failures, 1))
		cw_write_polled(message, cw_format(message, sizeof(message),
						   "\ncallwake: %s() %s\n", function, complaint));
	__builtin_trap();
}
