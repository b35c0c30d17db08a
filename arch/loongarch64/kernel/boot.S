/* boot.S: takes each CPU from the loader to C, and refills its TLB. Expects direct addressing. */
#include "platform.h"

#define LEVEL_BITS	   9
#define INDEX_START(level) (K_PAGE_BITS + (level) * LEVEL_BITS)
#define ADDRESS_BITS	   INDEX_START(K_PAGE_LEVELS)

/* PWCL has ten bits for each level: where its index starts in an address, and its width. */
#define PWCL_LEVEL(n) ((INDEX_START(n) | (LEVEL_BITS << 5)) << ((n) * 10))
/* A start of 32 does not fit there, so the root is level 3, from PWCH, and level 2 is unused. */
#define PWCL	      (PWCL_LEVEL(0) | PWCL_LEVEL(1))
#define PWCH	      (INDEX_START(2) | (LEVEL_BITS << 6))
#define INVTLB_ALL    0

.macro set_csr csr, value
	li.d	$t0, \value
	csrwr	$t0, \csr
.endm

.macro point_csr csr, symbol
	la.pcrel $t0, \symbol
	csrwr	$t0, \csr
.endm

	.section .text.boot, "ax"

K_FUNCTION(_start)
	csrrd	$s0, CSR_CPUID
	andi	$s0, $s0, CPUID_CORE
	bnez	$s0, k_arch_await_mail

	la.pcrel $t0, k_bss_start
	la.pcrel $t1, k_bss_end
1:	st.d	$zero, $t0, 0
	addi.d	$t0, $t0, 8
	bltu	$t0, $t1, 1b

	la.pcrel $a0, k_cpus
	la.pcrel $a1, k_cpu_stacks
	bl	k_arch_set_up_cpu
	move	$a0, $zero
	move	$a1, $s0
	bl	k_boot
K_END(_start)

/*
 * QEMU 7.2 sends every CPU to _start. The others wait here as they would in firmware, for an
 * IPI that says their mailbox holds an address.
 */
K_FUNCTION(k_arch_await_mail)
	set_csr	CSR_ECFG, 1 << LINE_IPI
	li.w	$t0, -1
	li.w	$t1, IOCSR_IPI_ENABLE
	iocsrwr.w $t0, $t1
	li.w	$t1, IOCSR_IPI_STATUS
	b	2f
1:	idle	0
2:	iocsrrd.w $t0, $t1
	beqz	$t0, 1b
	li.w	$t1, IOCSR_IPI_CLEAR
	iocsrwr.w $t0, $t1
	li.w	$t1, IOCSR_MAILBOX
	iocsrrd.d $t0, $t1
	jr	$t0
K_END(k_arch_await_mail)

/* Caches come on first: other CPUs have written what this one reads. */
K_FUNCTION(k_arch_secondary_entry)
	/* The mail before memory; pairs with the barrier in call_cpu(). */
	dbar	0
	bl	k_arch_enable_mmu
	la.pcrel $t1, k_arch_starting_cpu
	ld.d	$t0, $t1, 0
	st.d	$zero, $t1, 0
	la.pcrel $t1, k_cpu_size
	ld.d	$t1, $t1, 0
	mul.d	$t1, $t1, $t0
	la.pcrel $a0, k_cpus
	add.d	$a0, $a0, $t1
	li.d	$t1, K_CPU_STACKS_SIZE
	mul.d	$t1, $t1, $t0
	la.pcrel $a1, k_cpu_stacks
	add.d	$a1, $a1, $t1
	bl	k_arch_set_up_cpu
	bl	k_boot_secondary
K_END(k_arch_secondary_entry)

/* a0 = struct k_cpu, a1 = its stacks. Uses no stack. */
K_FUNCTION(k_arch_set_up_cpu)
	move	$r21, $a0
	li.d	$t0, K_FAULT_STACK_TOP
	add.d	$t0, $a1, $t0
	csrwr	$t0, CSR_SAVE1
	li.d	$t0, K_IDLE_STACK_TOP
	add.d	$sp, $a1, $t0
	move	$fp, $zero

	point_csr CSR_EENTRY, k_arch_vectors
	set_csr	CSR_ECFG, K_NMI_ONLY
	set_csr	CSR_EUEN, EUEN_FPU
	movgr2fcsr $fcsr0, $zero
	ret
K_END(k_arch_set_up_cpu)

/* Uses no stack. */
K_FUNCTION(k_arch_enable_mmu)
	set_csr	CSR_PWCL, PWCL
	set_csr	CSR_PWCH, PWCH
	set_csr	CSR_STLBPS, K_PAGE_BITS
	set_csr	CSR_TLBREHI, K_PAGE_BITS
	point_csr CSR_PGDL, k_page_root
	point_csr CSR_TLBRENTRY, k_arch_refill_tlb
	dbar	0				/* the tables before k_arch_refill_tlb reads them */
	invtlb	INVTLB_ALL, $zero, $zero
	set_csr	CSR_CRMD, CRMD_PAGING | CRMD_DIRECT_CACHED
	ret
K_END(k_arch_enable_mmu)

/*
 * Runs with direct addressing, on CSRs of its own, so it can interrupt any other trap. An address
 * with no table gets an invalid entry, and the access then faults in the ordinary way.
 *
 * QEMU 7.2 drops the no-execute bit in LDPTE, so there data can run. Plain loads would keep the
 * bit, but that QEMU then hangs trying to deliver the fault, with nothing reported.
 */
	.balign	4096
K_FUNCTION(k_arch_refill_tlb)
	csrwr	$t0, CSR_TLBRSAVE
	csrrd	$t0, CSR_TLBRBADV
	srli.d	$t0, $t0, ADDRESS_BITS
	bnez	$t0, .Lunmapped
	csrrd	$t0, CSR_PGDL
	.irp level, 3, 1
	lddir	$t0, $t0, \level
	beqz	$t0, .Lunmapped
	.endr
	ldpte	$t0, 0
	ldpte	$t0, 1
.Lfill:
	tlbfill
	csrrd	$t0, CSR_TLBRSAVE
	ertn

.Lunmapped:
	csrwr	$zero, CSR_TLBRELO0
	csrwr	$zero, CSR_TLBRELO1
	b	.Lfill
K_END(k_arch_refill_tlb)
