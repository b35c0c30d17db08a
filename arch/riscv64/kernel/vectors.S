/*
 * vectors.S: traps. Interrupts and breakpoints go on with the thread's own stack, so that they
 * can nest and reschedule. Faults move to the CPU's fault stack, in case the thread's is full.
 * sscratch holds the top of that stack.
 */
#include "platform.h"

#define T0 (5 * 8)

/* A word at the top of the fault stack, which a fault's frame leaves alone. */
#define SCRATCH (-16)

/* All but sp, gp, tp and t0. */
#define GENERAL 1,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
#define ALL_32	0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31

.macro general_registers op
	.irp n, GENERAL
	\op	x\n, \n * 8(sp)
	.endr
.endm

.macro float_registers op
	.irp n, ALL_32
	\op	f\n, K_FRAME_F + \n * 8(sp)
	.endr
.endm

	.section .text.k_arch_vectors, "ax"
K_FUNCTION(k_arch_vectors)
	csrrw	sp, sscratch, sp
	sd	t0, SCRATCH(sp)
	csrr	t0, scause
	bltz	t0, .Lon_thread_stack			/* an interrupt */
	addi	t0, t0, -CAUSE_BREAKPOINT
	beqz	t0, .Lon_thread_stack

	ld	t0, SCRATCH(sp)
	addi	sp, sp, SCRATCH - K_FRAME_SIZE
	sd	t0, T0(sp)
	addi	t0, sp, K_FRAME_SIZE - SCRATCH
	csrrw	t0, sscratch, t0
	j	.Lsave

.Lon_thread_stack:
	ld	t0, SCRATCH(sp)
	csrrw	sp, sscratch, sp
	addi	sp, sp, -K_FRAME_SIZE
	sd	t0, T0(sp)
	addi	t0, sp, K_FRAME_SIZE

.Lsave:
	sd	t0, K_FRAME_SP(sp)
	sd	gp, 3 * 8(sp)
	sd	tp, 4 * 8(sp)
	general_registers sd
	csrr	t0, sepc
	sd	t0, K_FRAME_PC(sp)
	csrr	t0, sstatus
	sd	t0, K_FRAME_SSTATUS(sp)
	li	t0, SIE_MASKABLE
	csrrc	t0, sie, t0
	sd	t0, K_FRAME_SIE(sp)

	/* A probe needs no more than this, and the frame begins as a struct cw_probe_regs. */
	csrr	t0, scause
	sd	t0, K_FRAME_CAUSE(sp)
	addi	t0, t0, -CAUSE_BREAKPOINT
	bnez	t0, .Lsave_floats
	mv	a0, sp
	call	cw_probe_hit
	bnez	a0, .Lreturn

	/* Handlers may use newlib. */
.Lsave_floats:
	float_registers fsd
	frcsr	t0
	sd	t0, K_FRAME_FCSR(sp)
	mv	a0, sp
	addi	s0, sp, K_FRAME_RECORD_END
	call	k_arch_trap
	ld	t0, K_FRAME_FCSR(sp)
	fscsr	t0
	float_registers fld

.Lreturn:
	/* This clears SIE first of all: from here an NMI would overwrite sepc. */
	ld	t0, K_FRAME_SSTATUS(sp)
	csrw	sstatus, t0
	ld	t0, K_FRAME_SIE(sp)
	csrw	sie, t0
	ld	t0, K_FRAME_PC(sp)
	csrw	sepc, t0
	/* SRET need not drop a reservation, and the handler's must not serve the thread's SC. */
	sc.d	zero, zero, (sp)

	/* gp stays, as the thread may have moved to another CPU. */
	general_registers ld
	ld	t0, T0(sp)
	addi	sp, sp, K_FRAME_SIZE
	sret
K_END(k_arch_vectors)
