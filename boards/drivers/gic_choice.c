/* gic_choice.c: for a machine whose device tree tells which GIC it has. */
#include <string.h>

#include "gic.h"

/* Set before other CPUs start. */
static bool is_version_3;

#define CHOSEN(name) (is_version_3 ? k_gicv3_##name : k_gicv2_##name)

void k_gic_see_device(const char *compatible)
{
	is_version_3 |= !strcmp(compatible, "arm,gic-v3");
}

CW_NOTRACE void k_irq_init(unsigned cpu)
{
	CHOSEN(irq_init)(cpu);
}

CW_NOTRACE void k_send_ipi(unsigned cpu)
{
	CHOSEN(send_ipi)(cpu);
}

CW_NOTRACE void k_send_nmi(unsigned cpu)
{
	CHOSEN(send_nmi)(cpu);
}

CW_NOTRACE struct k_irq k_irq_claim(const struct k_frame *frame)
{
	return CHOSEN(irq_claim)(frame);
}

CW_NOTRACE void k_irq_done(struct k_irq irq)
{
	CHOSEN(irq_done)(irq);
}

CW_NOTRACE void k_nmi_acknowledge(void)
{
	CHOSEN(nmi_acknowledge)();
}
