/*
 * vectors.S: traps. Interrupts and breakpoints go on with the thread's own stack, so that they
 * can nest and reschedule. Faults stay on the CPU's fault stack, in case the thread's is full.
 */
#include "platform.h"

#define ESR_CLASS_SHIFT 26
#define ESR_CLASS_BRK	0x3c

	.arch_extension sve

.macro vector handler, on_thread_stack
	.balign	128
	.if \on_thread_stack
	msr	spsel, #0
	.endif
	sub	sp, sp, #K_FRAME_SIZE
	stp	x0, x1, [sp]
	ldr	x1, =\handler
	b	k_arch_trap
.endm

	.section .text.k_arch_vectors, "ax"
	.balign	2048
K_FUNCTION(k_arch_vectors)
	str	x0, [sp, #-16]!
	mrs	x0, esr_el1
	lsr	x0, x0, #ESR_CLASS_SHIFT
	cmp	x0, #ESR_CLASS_BRK
	ldr	x0, [sp], #16
	b.eq	.Lbreakpoint
	sub	sp, sp, #K_FRAME_SIZE
	stp	x0, x1, [sp]
	ldr	x1, =k_arch_fault
	b	k_arch_trap

	vector	k_arch_irq, 1
	vector	k_nmi, 1
	vector	k_arch_fault, 0

	/* On the fault stack, tracing may still plant a breakpoint in the way of the report. */
	.balign	128
	sub	sp, sp, #K_FRAME_SIZE
	stp	x0, x1, [sp]
	ldr	x1, =k_arch_nested_fault
	b	k_arch_trap
	.rept	11
	vector	k_arch_fault, 0
	.endr

.Lbreakpoint:
	msr	spsel, #0
	sub	sp, sp, #K_FRAME_SIZE
	stp	x0, x1, [sp]
	b	.Lmaybe_a_probe
K_END(k_arch_vectors)

.macro pairs op
	\op	x2, x3, [sp, #16]
	\op	x4, x5, [sp, #32]
	\op	x6, x7, [sp, #48]
	\op	x8, x9, [sp, #64]
	\op	x10, x11, [sp, #80]
	\op	x12, x13, [sp, #96]
	\op	x14, x15, [sp, #112]
	\op	x16, x17, [sp, #128]
	\op	x18, x19, [sp, #144]
	\op	x20, x21, [sp, #160]
	\op	x22, x23, [sp, #176]
	\op	x24, x25, [sp, #192]
	\op	x26, x27, [sp, #208]
	\op	x28, x29, [sp, #224]
.endm

#define ALL_32 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
#define ALL_16 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15

/* Room for 32 Z registers, 16 predicates and FFR, in vector lengths. */
#define SVE_LENGTHS 35

.macro simd_registers op
	.irp n, ALL_32
	\op	q\n, [sp, #\n * 16]
	.endr
.endm

.macro sve_registers op
	.irp n, ALL_32
	\op	z\n, [sp, #\n + 3, mul vl]
	.endr
	.irp n, ALL_16
	\op	p\n, [sp, #\n, mul vl]
	.endr
.endm

/* x0 and x1 are saved already. */
.macro save_general
	pairs	stp
	add	x2, sp, #K_FRAME_SIZE
	stp	x30, x2, [sp, #K_FRAME_LR]
	mrs	x2, elr_el1
	mrs	x3, spsr_el1
	stp	x2, x3, [sp, #K_FRAME_PC]
	stp	x29, x2, [sp, #K_FRAME_RECORD]
	add	x29, sp, #K_FRAME_RECORD
.endm

/* x1 = the C handler. Handlers may use newlib, so FP state is saved too. */
K_FUNCTION(k_arch_trap)
	save_general
.Lsave_floats:
	mov	x19, sp
	mrs	x20, fpsr
	mrs	x21, fpcr
	ldr	x22, =k_arch_has_sve
	ldr	w22, [x22]
	cbnz	w22, 1f
	sub	sp, sp, #32 * 16
	simd_registers str
	b	2f
1:	addvl	sp, sp, #-31
	addvl	sp, sp, #31 - SVE_LENGTHS
	sve_registers str
	rdffr	p0.b
	str	p0, [sp, #16, mul vl]

2:	mov	x0, x19
	blr	x1
	/* From here an FIQ would overwrite ELR and SPSR. */
	msr	daifset, #3

	cbnz	w22, 3f
	simd_registers ldr
	b	4f
3:	ldr	p0, [sp, #16, mul vl]
	wrffr	p0.b
	sve_registers ldr
4:	msr	fpsr, x20
	msr	fpcr, x21
	mov	sp, x19

.Lreturn:
	ldp	x2, x3, [sp, #K_FRAME_PC]
	msr	elr_el1, x2
	msr	spsr_el1, x3
	ldr	x30, [sp, #K_FRAME_LR]
	pairs	ldp
	ldp	x0, x1, [sp]
	add	sp, sp, #K_FRAME_SIZE
	eret

	/* A probe needs no more than this, and the frame begins as a struct cw_probe_regs. */
.Lmaybe_a_probe:
	save_general
	mov	x0, sp
	bl	cw_probe_hit
	tbnz	w0, #0, .Lreturn
	ldr	x1, =k_arch_breakpoint
	b	.Lsave_floats
K_END(k_arch_trap)
