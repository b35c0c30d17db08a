/*
 * entry.S: every CPU's way in, from EL1, EL2 or EL3, alone or with the others. Each goes down to
 * EL1 with its MMU and caches off. CPU 0 then boots, and the others wait until it calls them.
 */
#include "launch.h"
#include "platform.h"

#define MPIDR_AFFINITY	 0xffffff
#define PFR0_EL2	 (15 << 8)
#define PFR0_SVE	 (15 << 32)
#define MIDR_PART	 0xff00fff0 /* with the implementer */
#define MIDR_CORTEX_A53	 0x4100d030
#define CPUECTLR_EL1	 s3_1_c15_c2_1
#define CPUECTLR_SMPEN	 (1 << 6)
#define MIDR_VARIANT	 (15 << 20)
#define MIDR_REVISION	 15
#define CPUACTLR_EL1	 s3_1_c15_c2_0
#define CPUACTLR_ENDCCASCI (1 << 44)
#define PFR0_GIC	 (15 << 24)
#define ICC_SRE_FOR_ALL	 15 /* by system registers, here and at the levels below */
#define ZCR_EL2		 s3_4_c1_c2_0
#define ZCR_EL3		 s3_6_c1_c2_0
#define ZCR_ANY_LENGTH	 15
#define SCR_SECURE_A64	 (3 << 4 | 1 << 10) /* interrupts and aborts stay at EL1 */
#define SCR_PAC		 (3 << 16)
#define HCR_A64		 (1 << 31)
#define HCR_PAC		 (3 << 40)
#define CPTR_EL2_RES1	 0x33ff
#define CPTR_SVE	 (1 << 8) /* allows at EL3, and traps at EL2 */
#define CNTHCTL_NO_TRAPS 3
#define MDCR_COUNTERS	 0x1f /* the other bits trap, and one would take BRK from us */
#define SPSR_EL1_MASKED	 0x3c5

.macro stop_caching sctlr
	bl	flush_boot_memory			/* the image, for fetches from RAM */
	mrs	x0, \sctlr
	bic	x0, x0, #SCTLR_M
	bic	x0, x0, #SCTLR_C
	msr	\sctlr, x0
	isb
	bl	flush_boot_memory			/* what was prefetched meanwhile */
.endm

.macro allow_gicv3 icc_sre
	tst	x21, #PFR0_GIC
	b.eq	1f
	mov	x0, #ICC_SRE_FOR_ALL
	msr	\icc_sre, x0
	isb
1:
.endm

	.section .text.boot, "ax"

/* x0 = the loader's argument. A loader whose MMU is on must map RAM at its own address. */
K_FUNCTION(_start)
	/* The header by which loaders of arm64 Linux place and start a raw image. */
	b	1f
	.long	0
	.quad	_start - BOARD_RAM_START
	.quad	k_bss_end - _start
	.quad	0, 0, 0, 0
	.ascii	"ARM\x64"
	.long	0

1:	msr	daifset, #15
	mov	x19, x0
	mrs	x20, currentel
	lsr	x20, x20, #2
	mrs	x21, id_aa64pfr0_el1
	mrs	x22, id_aa64isar1_el1
	cmp	x20, #2
	b.lo	.Lfrom_el1
	b.eq	.Lfrom_el2

	/* This core is not coherent until told to be, which must precede any cache upkeep. */
	mrs	x0, midr_el1
	ldr	x1, =MIDR_PART
	and	x0, x0, x1
	ldr	x1, =MIDR_CORTEX_A53
	cmp	x0, x1
	b.ne	1f
	mrs	x0, CPUECTLR_EL1
	orr	x0, x0, #CPUECTLR_SMPEN
	msr	CPUECTLR_EL1, x0
	isb

	/* Erratum 855873: a clean may overtake an eviction. From r0p3, it can invalidate too. */
	mrs	x0, midr_el1
	mov	x1, #MIDR_VARIANT
	orr	x1, x1, #MIDR_REVISION
	and	x0, x0, x1
	cmp	x0, #3
	b.lo	1f
	mrs	x0, CPUACTLR_EL1
	orr	x0, x0, #CPUACTLR_ENDCCASCI
	msr	CPUACTLR_EL1, x0
	isb
1:	stop_caching sctlr_el3
	allow_gicv3 icc_sre_el3

	/* With no firmware to answer to, stay secure: the GIC then gives us FIQ. */
	mov	x0, #SCR_SECURE_A64
	tst	x22, #ISAR1_PAC
	b.eq	1f
	orr	x0, x0, #SCR_PAC
1:	msr	scr_el3, x0
	msr	mdcr_el3, xzr
	msr	cptr_el3, xzr
	tst	x21, #PFR0_SVE
	b.eq	1f
	mov	x0, #CPTR_SVE
	msr	cptr_el3, x0
	isb
	mov	x0, #ZCR_ANY_LENGTH
	msr	ZCR_EL3, x0
1:	tst	x21, #PFR0_EL2
	b.eq	1f
	msr	cntvoff_el2, xzr			/* it counts in the secure state too */
1:	adr	x0, .Lat_el1
	msr	elr_el3, x0
	mov	x0, #SPSR_EL1_MASKED
	msr	spsr_el3, x0
	b	.Lgo_down

.Lfrom_el2:
	stop_caching sctlr_el2
	allow_gicv3 icc_sre_el2
	mov	x0, #HCR_A64
	tst	x22, #ISAR1_PAC
	b.eq	1f
	orr	x0, x0, #HCR_PAC
1:	msr	hcr_el2, x0
	mov	x0, #CPTR_EL2_RES1
	msr	cptr_el2, x0
	tst	x21, #PFR0_SVE
	b.eq	1f
	bic	x0, x0, #CPTR_SVE
	msr	cptr_el2, x0
	isb
	mov	x0, #ZCR_ANY_LENGTH
	msr	ZCR_EL2, x0
1:	mrs	x0, mdcr_el2
	and	x0, x0, #MDCR_COUNTERS
	msr	mdcr_el2, x0
	msr	hstr_el2, xzr
	msr	vttbr_el2, xzr				/* one VMID, even without a second stage */
	mov	x0, #CNTHCTL_NO_TRAPS
	msr	cnthctl_el2, x0
	msr	cntvoff_el2, xzr			/* all CPUs must read one time */
	mrs	x0, midr_el1
	msr	vpidr_el2, x0
	mrs	x0, mpidr_el1
	msr	vmpidr_el2, x0
	adr	x0, .Lat_el1
	msr	elr_el2, x0
	mov	x0, #SPSR_EL1_MASKED
	msr	spsr_el2, x0
.Lgo_down:
	ldr	x0, =SCTLR_RES1
	msr	sctlr_el1, x0
	isb
	eret

.Lfrom_el1:
	stop_caching sctlr_el1
.Lat_el1:
	mrs	x21, mpidr_el1
	ands	x21, x21, #MPIDR_AFFINITY
	b.ne	.Lwait_for_call
	ldr	x0, =k_arch_entry_level
	str	w20, [x0]
	mov	x0, x19
	b	k_arch_first_cpu

	/* These waits have no bound: the CPU that calls has one, and a console to report it on. */
.Lwait_for_call:
	ldr	x0, =k_launch + K_LAUNCH_CPU_LIMIT
	ldrb	w0, [x0]
	cmp	w0, w21, uxtb
	b.ls	.Lnot_wanted
	ldr	x1, =k_arch_call
1:	ldar	x0, [x1]				/* pairs with k_arch_call_cpu() */
	cmp	w0, w21
	b.eq	2f
	wfe
	b	1b
2:	lsr	x0, x0, #32
	b	k_arch_other_cpu

	/* QEMU spins on WFE, and sleeps on this. */
.Lnot_wanted:
	wfi
	b	.Lnot_wanted
K_END(_start)

/*
 * Writes back and drops the cache lines of all that boot touches while the MMU is off. A loader's
 * line would otherwise hide or overwrite those stores. Clobbers x0-x2.
 */
	.type	flush_boot_memory, %function
flush_boot_memory:
	mrs	x0, ctr_el0
	ubfx	x0, x0, #16, #4
	mov	x2, #4
	lsl	x2, x2, x0				/* the smallest line */
	adr	x0, _start
	ldr	x1, =k_bss_end + K_PAGE_TABLE_ROOM
1:	dc	civac, x0
	add	x0, x0, x2
	cmp	x0, x1
	b.lo	1b
	dsb	sy					/* done before any uncached access */
	ret
K_END(flush_boot_memory)

	/* Not in .bss: other CPUs may look before that is clear. */
	.data
	.balign	8
	.globl	k_arch_call, k_arch_entry_level
k_arch_call:
	.quad	0
k_arch_entry_level:
	.long	0
