/*
 * sbi_firmware.S: for a board that may enter the kernel in M-mode, as after a debugger. It then
 * stays behind in M-mode, as just enough SBI firmware for sbi.c, over the CLINT.
 */
#include "platform.h"
#include "sbi.h"

#define CLINT_MSIP     BOARD_CLINT
#define CLINT_MTIMECMP (BOARD_CLINT + 0x4000)

#define IRQ_MACHINE_SOFTWARE 3
#define IRQ_MACHINE_TIMER    7
#define CAUSE_SBI_CALL	     9

#define RDTIME	 0xc0102073
#define RD_SHIFT 7
#define RD_MASK	 (31 << RD_SHIFT)

/* What any hart can delegate: a misaligned pc, breakpoints and page faults. */
#define DELEGATED (1 << 0 | 1 << CAUSE_BREAKPOINT | 1 << 12 | 1 << 13 | 1 << 15)

#define MSTATUS_MPP_S 0x0800
#define PMP_ALLOW_ALL 0x1f				/* read, write, execute; a power of two */

#define SBI_NOT_SUPPORTED (-2)

/* mscratch points to a hart's own one of these. */
#define HART_X(n)      ((n) * 8)
#define HART_START     HART_X(32)			/* 0 until it is started */
#define HART_SIZE_BITS 9

#define HART_T0 HART_X(5)
#define HART_T1 HART_X(6)
#define HART_T2 HART_X(7)
#define OTHERS	1,2,3,4,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31

	/* Not in .bss, which is cleared only after the other harts have begun to wait. */
	.data
	.balign	64
harts:
	.zero	(BOARD_FIRST_HART + BOARD_MAX_CPUS) << HART_SIZE_BITS

/* to = base + (index << shift). Clobbers index. */
.macro element to, base, index, shift
	slli	\index, \index, \shift
	li	\to, \base
	add	\to, \to, \index
.endm

.macro hart_data to, id
	slli	\id, \id, HART_SIZE_BITS
	lla	\to, harts
	add	\to, \to, \id
.endm

.macro skip_instruction
	csrr	t1, mepc
	addi	t1, t1, 4
	csrw	mepc, t1
.endm

.macro clear_own_msip
	csrr	t1, mhartid
	element	t2, CLINT_MSIP, t1, 2
	sw	zero, (t2)
	/* An interrupt that this swallows has its cause seen; pairs with the fence at .Lipi. */
	fence	o, rw
.endm

	.text

/*
 * a0 = the hart id. Returns in S-mode, with a0 and a1 kept, and uses no stack. From M-mode only
 * the first hart returns; each of the others goes where k_cpu_start() sends it.
 */
K_FUNCTION(k_arch_reach_supervisor_mode)
	/* On a hart without S-mode, even the test below would trap. A loader may leave a0 at 0. */
	li	t0, BOARD_FIRST_HART
	bgeu	a0, t0, 1f
	csrr	a0, mhartid
	bltu	a0, t0, .Lpark

	/* No register tells the mode. But only M-mode can read this one. */
1:	lla	t0, .Lalready
	csrw	stvec, t0
	csrr	a0, mhartid

	/* The hart may have run anything, so assume no reset values. */
	csrw	mstatus, zero
	csrw	mip, zero
	csrw	satp, zero
	li	t0, 1 << IRQ_MACHINE_SOFTWARE
	csrw	mie, t0
	li	t0, SIE_SOFTWARE | SIE_MASKABLE
	csrw	mideleg, t0
	li	t0, DELEGATED
	csrw	medeleg, t0
	li	t0, -1
	csrw	mcounteren, t0
	csrw	pmpaddr0, t0
	li	t0, PMP_ALLOW_ALL
	csrw	pmpcfg0, t0
	sfence.vma					/* the TLB may hold the old permissions */
	lla	t0, k_machine_trap
	csrw	mtvec, t0
	mv	t1, a0
	hart_data t0, t1
	csrw	mscratch, t0

	li	t1, BOARD_FIRST_HART
	beq	a0, t1, .Lenter
1:	clear_own_msip
	ld	ra, HART_START(t0)
	bnez	ra, .Lenter
	wfi
	j	1b

.Lenter:
	csrw	mepc, ra
	li	t0, MSTATUS_MPP_S
	csrw	mstatus, t0
	mret

	.balign	4
.Lalready:
	ret

.Lpark:
	csrw	mie, zero
1:	wfi
	j	1b
K_END(k_arch_reach_supervisor_mode)

/* Keeps every register, but for a call's a0 and a1, and the result of RDTIME. */
K_FUNCTION(k_machine_trap)
	csrrw	t0, mscratch, t0
	sd	t1, HART_T1(t0)
	sd	t2, HART_T2(t0)
	csrr	t1, mcause
	bltz	t1, .Linterrupt
	li	t2, CAUSE_SBI_CALL
	beq	t1, t2, .Lcall
	li	t2, CAUSE_ILLEGAL
	bne	t1, t2, .Lpass_on
	csrr	t1, mtval
	li	t2, ~RD_MASK
	and	t1, t1, t2
	li	t2, RDTIME
	beq	t1, t2, .Lread_time

	/* A fault that is not delegated: do as the hart would have done. */
.Lpass_on:
	csrr	t1, mcause
	csrw	scause, t1
	csrr	t1, mtval
	csrw	stval, t1
	csrr	t1, stvec
	csrrw	t1, mepc, t1
	csrw	sepc, t1
	li	t1, SSTATUS_SIE | SSTATUS_SPIE
	csrrc	t1, sstatus, t1
	andi	t1, t1, SSTATUS_SIE
	slli	t1, t1, 4				/* to SPIE */
	ori	t1, t1, SSTATUS_SPP
	csrs	sstatus, t1
	j	.Lreturn

	/* The CLINT interrupts only M-mode, which passes that on. */
.Linterrupt:
	andi	t1, t1, 0xff
	li	t2, IRQ_MACHINE_TIMER
	beq	t1, t2, .Ltimer
	clear_own_msip
	csrsi	mip, 1 << IRQ_SOFTWARE
	j	.Lreturn

.Ltimer:
	/* A new deadline takes a while to lower the line, which must not pass for its expiry. */
	csrr	t1, mhartid
	element	t2, CLINT_MTIMECMP, t1, 3
	ld	t2, (t2)
	li	t1, BOARD_MTIME
	ld	t1, (t1)
	bltu	t1, t2, .Lreturn
	li	t1, 1 << IRQ_MACHINE_TIMER
	csrc	mie, t1
	li	t1, 1 << IRQ_TIMER
	csrs	mip, t1
	j	.Lreturn

	/* For applications; the kernel and the recorders load mtime. */
.Lread_time:
	skip_instruction
	.irp n, OTHERS
	sd	x\n, HART_X(\n)(t0)
	.endr
	csrr	t1, mscratch
	sd	t1, HART_T0(t0)

	csrr	t1, mtval
	srli	t1, t1, RD_SHIFT
	andi	t1, t1, RD_MASK >> RD_SHIFT
	slli	t1, t1, 3
	add	t1, t1, t0
	li	t2, BOARD_MTIME
	ld	t2, (t2)
	sd	t2, (t1)

	ld	t1, HART_T0(t0)
	csrw	mscratch, t1
	.irp n, OTHERS
	ld	x\n, HART_X(\n)(t0)
	.endr
	j	.Lreturn

.Lcall:
	skip_instruction
	li	t1, SBI_TIME
	beq	a7, t1, .Lset_timer
	li	t1, SBI_IPI
	beq	a7, t1, .Lipi
	li	t1, SBI_HSM
	beq	a7, t1, .Lstart_hart
	li	a0, SBI_NOT_SUPPORTED
	j	.Lreturn

.Lset_timer:
	csrr	t1, mhartid
	element	t2, CLINT_MTIMECMP, t1, 3
	sd	a0, (t2)
	li	t1, 1 << IRQ_TIMER
	csrc	mip, t1
	li	t1, 1 << IRQ_MACHINE_TIMER
	csrs	mie, t1
	j	.Lsucceed

.Lstart_hart:
	mv	t1, a0
	hart_data t2, t1
	/* What the hart will read, before its address; pairs with the fence in _start. */
	fence	w, w
	sd	a1, HART_START(t2)
	mv	a1, a0

	/* The kernel's mask is always the one hart a1. */
.Lipi:
	element	t2, CLINT_MSIP, a1, 2
	li	t1, 1
	fence	w, o					/* pairs with the fence in clear_own_msip */
	sw	t1, (t2)

.Lsucceed:
	li	a0, 0
.Lreturn:
	ld	t1, HART_T1(t0)
	ld	t2, HART_T2(t0)
	csrrw	t0, mscratch, t0
	mret
K_END(k_machine_trap)
