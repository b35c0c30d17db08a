/* fp.S: cw_isa_call_saving_fp(hook, argument, callback, wide), for callbacks that may use FP. */
#define ALL_32 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
#define ALL_16 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15

	.arch	armv8-a+simd+sve

/* All of them: vector and SVE functions keep more registers than ordinary C does. */
.macro simd_registers op
	mov	x9, sp
	.irp four, v0.2d-v3.2d, v4.2d-v7.2d, v8.2d-v11.2d, v12.2d-v15.2d, \
		v16.2d-v19.2d, v20.2d-v23.2d, v24.2d-v27.2d, v28.2d-v31.2d
	\op	{\four}, [x9], #4 * 16
	.endr
.endm

.macro sve_registers op
	.irp n, ALL_32
	\op	z\n, [sp, #\n + 2, mul vl]
	.endr
	.irp n, ALL_16
	\op	p\n, [sp, #\n, mul vl]
	.endr
.endm

	.section .text.cw_isa_call_saving_fp, "ax"
	.globl	cw_isa_call_saving_fp
	.type	cw_isa_call_saving_fp, %function
cw_isa_call_saving_fp:
	stp	x29, x30, [sp, #-32]!
	mov	x29, sp
	mrs	x9, fpsr
	mrs	x10, fpcr
	stp	x9, x10, [x29, #16]
	tbnz	w3, #0, 1f

	sub	sp, sp, #32 * 16
	simd_registers st1
	blr	x2
	simd_registers ld1
	b	2f

	/* Restoring a Q register would zero the rest of its Z register. */
1:	addvl	sp, sp, #-32
	addvl	sp, sp, #-2
	sve_registers str
	blr	x2
	sve_registers ldr

2:	ldp	x9, x10, [x29, #16]
	msr	fpsr, x9
	msr	fpcr, x10
	mov	sp, x29
	ldp	x29, x30, [sp], #32
	ret
	.size	cw_isa_call_saving_fp, . - cw_isa_call_saving_fp
