/* gicv3.c: the Arm GICv3 and GICv4, without LPIs. */
#include "gic.h"

#define GICD	      BOARD_GIC_DISTRIBUTOR
#define GICD_ROUTE(n) (GICD + 0x6000 + sizeof(uint64_t) * (n))

#define GICR_CONTROL  0x00
#define GICR_TYPE     0x08
#define GICR_AFFINITY 0x0c
#define GICR_WAKER    0x14
#define GICR_LINES    0x10000
#define GICR_SIZE     0x20000 /* twice that, with virtual LPIs */

#define GIC_SECURE_GROUP(base, n) ((base) + 0xd00 + (n) / 32 * sizeof(uint32_t))

#define GROUP_0		   (1u << 0)
#define GROUP_1		   (1u << 1)
#define SECURE_GROUP_1	   (1u << 2)
#define AFFINITY_ROUTING   (1u << 4)
#define OTHER_ROUTING	   (1u << 5) /* the non-secure state's, as the secure one sees it */
#define ONE_SECURITY_STATE (1u << 6)
#define GICD_IS_BUSY	   (1u << 31)
#define GICR_IS_BUSY	   (1u << 3)
#define TYPE_HAS_VLPIS	   (1u << 1)
#define TYPE_IS_LAST	   (1u << 4)
#define WAKER_SLEEP	   (1u << 1)
#define WAKER_IS_ASLEEP	   (1u << 2)
#define BY_SYSTEM_REGISTER 7

#define AFFINITY(mpidr) ((uint32_t)(mpidr) & 0xffffff)

/* Set before other CPUs start. */
static bool has_fiq;
static bool is_secure;

static void await_clear(uintptr_t address, uint32_t bit)
{
	uint64_t deadline = k_patience_deadline();

	while (k_read32(address) & bit) {
		if (k_clock() > deadline)
			k_panic("the GIC does not answer at %p", (void *)address);
		k_arch_relax();
	}
}

/* In the secure state, the other state's group 1 would arrive as FIQ. */
static void enable_line(uintptr_t base, unsigned number)
{
	gic_set_bit(GIC_GROUP(base, number), number, number != NMI_SGI && !is_secure);
	gic_set_bit(GIC_SECURE_GROUP(base, number), number, number != NMI_SGI && is_secure);
	gic_enable(base, number);
}

static void set_up_distributor(void)
{
	uint32_t control = k_read32(GICD_CONTROL) & ONE_SECURITY_STATE;

	has_fiq = gic_set_bit(GIC_GROUP(GICD, BOARD_UART_IRQ), BOARD_UART_IRQ, true);
	is_secure = has_fiq && !control;
	control |= AFFINITY_ROUTING | (is_secure ? OTHER_ROUTING : 0);

	/* Routing may change only while the groups are off. */
	k_write32(GICD_CONTROL, k_read32(GICD_CONTROL) & ~(GROUP_0 | GROUP_1 | SECURE_GROUP_1));
	gic_disable_shared_lines();
	await_clear(GICD_CONTROL, GICD_IS_BUSY);
	k_write32(GICD_CONTROL, control);
	await_clear(GICD_CONTROL, GICD_IS_BUSY);

	*(volatile uint64_t *)GICD_ROUTE(BOARD_UART_IRQ) = AFFINITY(read_sysreg(mpidr_el1));
	enable_line(GICD, BOARD_UART_IRQ);
	k_write32(GICD_CONTROL,
		  control | (has_fiq ? GROUP_0 : 0) | (is_secure ? SECURE_GROUP_1 : GROUP_1));
	await_clear(GICD_CONTROL, GICD_IS_BUSY);
}

static uintptr_t find_redistributor(unsigned cpu)
{
	uintptr_t base = BOARD_GIC_REDISTRIBUTORS;

	while (k_read32(base + GICR_AFFINITY) != AFFINITY(read_sysreg(mpidr_el1))) {
		uint32_t type = k_read32(base + GICR_TYPE);

		if (type & TYPE_IS_LAST)
			k_panic("the GIC has no redistributor for CPU %u", cpu);
		base += type & TYPE_HAS_VLPIS ? 2 * GICR_SIZE : GICR_SIZE;
	}
	return base;
}

void GIC_FUNCTION(3, irq_init)(unsigned cpu)
{
	uintptr_t base = find_redistributor(cpu);

	if (cpu == 0)
		set_up_distributor();
	k_write32(base + GICR_WAKER, k_read32(base + GICR_WAKER) & ~WAKER_SLEEP);
	await_clear(base + GICR_WAKER, WAKER_IS_ASLEEP);
	k_write32(GIC_DISABLE(base + GICR_LINES, 0), UINT32_MAX);
	await_clear(base + GICR_CONTROL, GICR_IS_BUSY);
	enable_line(base + GICR_LINES, IPI_SGI);
	enable_line(base + GICR_LINES, NMI_SGI);
	enable_line(base + GICR_LINES, TIMER_PPI);

	write_sysreg(icc_sre_el1, BY_SYSTEM_REGISTER);
	/* That write before any use of the registers below; pairs with their decoding. */
	__asm__ volatile("isb");
	write_sysreg(icc_ctlr_el1, 0);
	write_sysreg(icc_pmr_el1, 0xff);
	write_sysreg(icc_igrpen1_el1, 1);
	if (has_fiq)
		write_sysreg(icc_igrpen0_el1, 1);
}

K_INLINE void send_sgi(unsigned cpu, uint64_t sgi, bool in_group_0)
{
	uint64_t id = k_machine.hardware_ids[cpu];
	uint64_t request = (id >> 4 & 0xf) << 44 | (id >> 16 & 0xff) << 32 | sgi << 24 |
			   (id >> 8 & 0xff) << 16 | 1u << id % 16;

	/* The message before the interrupt; pairs with the barrier after the receiver's claim. */
	__asm__ volatile("dsb ishst" : : : "memory");
	if (in_group_0)
		write_sysreg(icc_sgi0r_el1, request);
	else
		write_sysreg(icc_sgi1r_el1, request);
	/* Sends it now; pairs with the wait for an answer that follows. */
	__asm__ volatile("isb");
}

CW_NOTRACE void GIC_FUNCTION(3, send_ipi)(unsigned cpu)
{
	send_sgi(cpu, IPI_SGI, false);
}

CW_NOTRACE void GIC_FUNCTION(3, send_nmi)(unsigned cpu)
{
	send_sgi(cpu, NMI_SGI, has_fiq);
}

CW_NOTRACE struct k_irq GIC_FUNCTION(3, irq_claim)(const struct k_frame *frame)
{
	uint32_t number = (uint32_t)read_sysreg(icc_iar1_el1);

	/* That read before the message; pairs with the first barrier in send_sgi(). */
	__asm__ volatile("dsb sy" : : : "memory");
	if (number == NMI_SGI) {
		write_sysreg(icc_eoir1_el1, number);
		k_nmi((struct k_frame *)frame);
	}
	return gic_irq(number, number);
}

void GIC_FUNCTION(3, irq_done)(struct k_irq irq)
{
	write_sysreg(icc_eoir1_el1, irq.token);
}

CW_NOTRACE void GIC_FUNCTION(3, nmi_acknowledge)(void)
{
	uint64_t number = has_fiq ? read_sysreg(icc_iar0_el1) : SPURIOUS;

	if (number < SPURIOUS)
		write_sysreg(icc_eoir0_el1, number);
}
