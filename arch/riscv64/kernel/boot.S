/* boot.S: takes each CPU to C. Expects S-mode with the MMU off, or M-mode given BOARD_CLINT. */
#include "platform.h"

#define SATP_SV39  (8 << 60)
#define PAGE_SHIFT 12

#define DRAM_START	   0x80000000
#define HEADER_VERSION	   2
#define DEVICETREE_MAGIC 0xedfe0dd0 /* as a little-endian load sees it */

	.data
	.balign	4
	.globl	k_arch_starting_cpu
k_arch_starting_cpu:
	.word	0

	.section .text.boot, "ax"

/*
 * a0 = the hart id, a1 = the device tree. Later CPUs enter here too, and get their number from
 * memory: OpenSBI 1.1 can release a hart before it has stored that hart's address and argument.
 */
K_FUNCTION(_start)
	/* The header by which loaders of RISC-V Linux place and start a raw image. */
	.option	push
	.option	norvc
	j	1f
	.option	pop
	.word	0
	.dword	_start - DRAM_START
	.dword	k_bss_end - _start
	.dword	0
	.word	HEADER_VERSION, 0
	.dword	0
	.ascii	"RISCV\0\0\0RSC\x05"
	.word	0

	/* U-Boot's `go` and `bootelf` pass argc and argv. It keeps the hart id in tp. */
1:	fence	r, r					/* as the one below */
	lw	t0, k_arch_starting_cpu
	bnez	t0, 2f
	beqz	a1, 2f
	lw	t0, (a1)
	li	t1, DEVICETREE_MAGIC - (1 << 32)
	beq	t0, t1, 2f
	mv	a0, tp
2:
#ifdef BOARD_CLINT
	call	k_arch_reach_supervisor_mode
#endif
	/* The start request before the number; pairs with the fence in k_cpu_start(). */
	fence	r, r
	lw	s1, k_arch_starting_cpu
	bnez	s1, .Lsecondary

#ifdef BOARD_MTIME
	call	k_arch_find_features
#endif
	lla	t0, k_bss_start
	lla	t1, k_bss_end
1:	sd	zero, (t0)
	addi	t0, t0, 8
	bltu	t0, t1, 1b

	call	k_arch_set_up_cpu
	mv	s3, a0
	mv	s4, a1
#ifdef BOARD_MTIME
	li	a0, 0
	mv	a1, s2
	call	cw_apply_alternatives
#endif
	mv	a0, s4
	mv	a1, s3
	li	ra, 0
	tail	k_boot

.Lsecondary:
	call	k_arch_enable_mmu
	call	k_arch_set_up_cpu
	li	ra, 0
	tail	k_boot_secondary
K_END(_start)

/* s1 = the CPU's number. Keeps a0 and a1, and uses no stack. */
K_FUNCTION(k_arch_set_up_cpu)
	ld	t0, k_cpu_size
	mul	t0, t0, s1
	lla	gp, k_cpus
	add	gp, gp, t0

	li	t0, K_CPU_STACKS_SIZE
	mul	t0, t0, s1
	lla	t1, k_cpu_stacks
	add	t0, t0, t1
	li	sp, K_IDLE_STACK_TOP
	add	sp, sp, t0
	li	t1, K_FAULT_STACK_TOP
	add	t1, t1, t0
	csrw	sscratch, t1
	li	s0, 0

	lla	t0, k_arch_vectors
	csrw	stvec, t0
	csrw	sie, zero
	li	t0, SSTATUS_FS_DIRTY | SSTATUS_SIE
	csrs	sstatus, t0
	fscsr	zero
	ret
K_END(k_arch_set_up_cpu)

/* Uses no stack. */
K_FUNCTION(k_arch_enable_mmu)
	lla	t0, k_page_root
	srli	t0, t0, PAGE_SHIFT
	li	t1, SATP_SV39
	or	t0, t0, t1
	sfence.vma					/* the tables before the walker reads them */
	csrw	satp, t0
	sfence.vma					/* and nothing cached from before */
	ret
K_END(k_arch_enable_mmu)
