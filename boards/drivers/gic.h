/*
 * gic.h: what the drivers of Arm's GICs share. One SGI is in group 0 and arrives as FIQ; it serves
 * as the NMI. Secure firmware keeps group 0 for itself. Under it, that SGI is an ordinary, maskable
 * interrupt.
 */
#ifndef K_GIC_H
#define K_GIC_H

#include "internal.h"

#define IPI_SGI	  0
#define NMI_SGI	  1
#define TIMER_PPI 27
#define FIRST_SPI 32
#define SPURIOUS  1020

#define NMI_PRIORITY 0x00
#define IRQ_PRIORITY 0x80

#define GICD_CONTROL	 (BOARD_GIC_DISTRIBUTOR + 0x000)
#define GICD_TYPE	 (BOARD_GIC_DISTRIBUTOR + 0x004)
#define TYPE_LINES(type) (32 * ((type) % 32 + 1))

/* A GICv3's redistributor has these for its own lines, at the distributor's offsets. */
#define GIC_GROUP(base, n)    ((base) + 0x080 + (n) / 32 * sizeof(uint32_t))
#define GIC_ENABLE(base, n)   ((base) + 0x100 + (n) / 32 * sizeof(uint32_t))
#define GIC_DISABLE(base, n)  ((base) + 0x180 + (n) / 32 * sizeof(uint32_t))
#define GIC_PRIORITY(base, n) ((base) + 0x400 + (n))

/* Where a board may have either GIC, gic_choice.c has the platform's names and passes calls on. */
#ifdef BOARD_CHOOSES_GIC
#define GIC_FUNCTION(version, name) k_gicv##version##_##name
#else
#define GIC_FUNCTION(version, name) k_##name
#endif

#define GIC_DECLARE(version)                                                        \
	void GIC_FUNCTION(version, irq_init)(unsigned cpu);                         \
	void GIC_FUNCTION(version, send_ipi)(unsigned cpu);                         \
	void GIC_FUNCTION(version, send_nmi)(unsigned cpu);                         \
	struct k_irq GIC_FUNCTION(version, irq_claim)(const struct k_frame *frame); \
	void GIC_FUNCTION(version, irq_done)(struct k_irq irq);                     \
	void GIC_FUNCTION(version, nmi_acknowledge)(void)

#ifdef BOARD_CHOOSES_GIC
GIC_DECLARE(2);
GIC_DECLARE(3);
#endif

K_INLINE struct k_irq gic_irq(unsigned number, uint32_t token)
{
	struct k_irq irq = { K_IRQ_NONE, number, token };

	if (number == IPI_SGI)
		irq.source = K_IRQ_IPI;
	else if (number == TIMER_PPI)
		irq.source = K_IRQ_TIMER;
	else if (number == BOARD_UART_IRQ)
		irq.source = K_IRQ_CONSOLE;
	return irq;
}

/* A loader's interrupts would never be ended. */
K_INLINE void gic_disable_shared_lines(void)
{
	for (unsigned number = FIRST_SPI; number < TYPE_LINES(k_read32(GICD_TYPE)); number += 32)
		k_write32(GIC_DISABLE(BOARD_GIC_DISTRIBUTOR, number), UINT32_MAX);
}

/* To the non-secure state, the groups read as zero whatever was written. */
K_INLINE bool gic_set_bit(uintptr_t address, unsigned number, bool value)
{
	uint32_t bit = 1u << number % 32;

	k_write32(address, value ? k_read32(address) | bit : k_read32(address) & ~bit);
	return k_read32(address) & bit;
}

K_INLINE void gic_enable(uintptr_t base, unsigned number)
{
	k_write8(GIC_PRIORITY(base, number), number == NMI_SGI ? NMI_PRIORITY : IRQ_PRIORITY);
	k_write32(GIC_ENABLE(base, number), 1u << number % 32);
}

#endif
