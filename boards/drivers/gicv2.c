/* gicv2.c: the Arm GICv2. */
#include "gic.h"

#define GICD		 BOARD_GIC_DISTRIBUTOR
#define GICD_TARGET(n)	 (BOARD_GIC_DISTRIBUTOR + 0x800 + (n))
#define GICD_SGI	 (BOARD_GIC_DISTRIBUTOR + 0xf00)
#define GICC_CONTROL	 (BOARD_GIC_CPU + 0x00)
#define GICC_MASK	 (BOARD_GIC_CPU + 0x04)
#define GICC_ACKNOWLEDGE (BOARD_GIC_CPU + 0x0c)
#define GICC_END	 (BOARD_GIC_CPU + 0x10)

#define OWN_GROUP	    1u /* as the non-secure state sees both control registers */
#define BOTH_GROUPS	    3u
#define ACKNOWLEDGE_GROUP_1 (1u << 2)
#define GROUP_0_IS_FIQ	    (1u << 3)
#define TYPE_HAS_SECURITY   (1u << 10)
#define SGI_IN_GROUP_1	    (1u << 15) /* a secure sender must name the group */

#define NUMBER_MASK 0x3ff

/* The GIC has its own numbering of CPUs. Reads as 0 when there is only one. */
static uint8_t target_bit[BOARD_MAX_CPUS];

/* Set before other CPUs start. */
static bool has_fiq;
static uint32_t ipi_group;

static void enable_line(unsigned number)
{
	gic_set_bit(GIC_GROUP(GICD, number), number, number != NMI_SGI);
	gic_enable(GICD, number);
}

static void set_up_distributor(void)
{
	gic_disable_shared_lines();
	k_write8(GICD_TARGET(BOARD_UART_IRQ), target_bit[0]);
	has_fiq = gic_set_bit(GIC_GROUP(GICD, BOARD_UART_IRQ), BOARD_UART_IRQ, true);
	gic_enable(GICD, BOARD_UART_IRQ);
	ipi_group = has_fiq && k_read32(GICD_TYPE) & TYPE_HAS_SECURITY ? SGI_IN_GROUP_1 : 0;
	k_write32(GICD_CONTROL, has_fiq ? BOTH_GROUPS : OWN_GROUP);
}

void GIC_FUNCTION(2, irq_init)(unsigned cpu)
{
	target_bit[cpu] = k_read8(GICD_TARGET(0)) ?: 1;
	if (cpu == 0)
		set_up_distributor();
	k_write32(GIC_DISABLE(GICD, 0), UINT32_MAX);
	enable_line(IPI_SGI);
	enable_line(NMI_SGI);
	enable_line(TIMER_PPI);
	k_write32(GICC_MASK, 0xff);
	k_write32(GICC_CONTROL,
		  has_fiq ? BOTH_GROUPS | ACKNOWLEDGE_GROUP_1 | GROUP_0_IS_FIQ : OWN_GROUP);
}

K_INLINE void send_sgi(unsigned cpu, uint32_t sgi)
{
	/* The message before the interrupt; pairs with the receiver's read of GICC_ACKNOWLEDGE. */
	__asm__ volatile("dsb ishst" : : : "memory");
	k_write32(GICD_SGI, (uint32_t)target_bit[cpu] << 16 | sgi);
}

CW_NOTRACE void GIC_FUNCTION(2, send_ipi)(unsigned cpu)
{
	send_sgi(cpu, IPI_SGI | ipi_group);
}

CW_NOTRACE void GIC_FUNCTION(2, send_nmi)(unsigned cpu)
{
	send_sgi(cpu, NMI_SGI);
}

CW_NOTRACE struct k_irq GIC_FUNCTION(2, irq_claim)(const struct k_frame *frame)
{
	uint32_t token = k_read32(GICC_ACKNOWLEDGE);
	struct k_irq irq = gic_irq(token & NUMBER_MASK, token);

	/* That read before the message; pairs with the barrier in send_sgi(). */
	__asm__ volatile("dmb ld" : : : "memory");
	if (irq.number == NMI_SGI && !has_fiq) {
		k_write32(GICC_END, token);
		k_nmi((struct k_frame *)frame);
	} else if (irq.number == NMI_SGI) {
		/* It overtook the IRQ a moment ago. Hand it back, to arrive as an FIQ. */
		k_write32(GICC_END, token);
		send_sgi(k_this_cpu()->index, NMI_SGI);
	}
	return irq;
}

void GIC_FUNCTION(2, irq_done)(struct k_irq irq)
{
	k_write32(GICC_END, irq.token);
}

CW_NOTRACE void GIC_FUNCTION(2, nmi_acknowledge)(void)
{
	uint32_t token = has_fiq ? k_read32(GICC_ACKNOWLEDGE) : SPURIOUS;

	if ((token & NUMBER_MASK) < SPURIOUS)
		k_write32(GICC_END, token);
}
