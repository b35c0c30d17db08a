/* fp.S: cw_isa_call_saving_fp(hook, argument, callback, wide), for callbacks that may use FP. */
#include <callwake/isa.h>

#if __riscv_xlen == 64
#define STORE sd
#define LOAD  ld
#else
#define STORE sw
#define LOAD  lw
#endif

#if !defined(__riscv_flen)
#define FP_SIZE 0 /* Zfinx has a status register, and keeps its values in the integer ones */
#elif __riscv_flen == 32
#define FP_SIZE	 4
#define FP_STORE fsw
#define FP_LOAD	 flw
#elif __riscv_flen == 64
#define FP_SIZE	 8
#define FP_STORE fsd
#define FP_LOAD	 fld
#else
#define FP_SIZE	 16
#define FP_STORE fsq
#define FP_LOAD	 flq
#endif

#define FCSR  (32 * FP_SIZE)
#define FRAME (FCSR + 32)

#define VL	     0
#define VTYPE	     8
#define VCSR	     16
#define VECTOR_FRAME 48

.macro open_frame size
	addi	sp, sp, -\size
	STORE	ra, \size - 8(sp)
	STORE	s0, \size - 16(sp)
	addi	s0, sp, \size
.endm

.macro close_frame size
	LOAD	s0, \size - 16(sp)
	LOAD	ra, \size - 8(sp)
	addi	sp, sp, \size
.endm

/* The temporaries too: clang passes arguments in them. */
.macro caller_saved op
#if FP_SIZE
	.irp n, 0,1,2,3,4,5,6,7,10,11,12,13,14,15,16,17,28,29,30,31
	\op	f\n, \n * FP_SIZE(sp)
	.endr
#endif
.endm

	.section .text.cw_isa_call_saving_fp, "ax"
	.globl	cw_isa_call_saving_fp
	.type	cw_isa_call_saving_fp, %function
cw_isa_call_saving_fp:
#if CW_SAVES_VECTORS
#ifndef __riscv_vector
	.option	arch, +v
#endif
	beqz	a3, .Lscalar
	open_frame VECTOR_FRAME
	csrr	t0, vl
	csrr	t1, vtype
	csrr	t2, vcsr
	STORE	t0, VL(sp)
	STORE	t1, VTYPE(sp)
	STORE	t2, VCSR(sp)
	csrr	t0, vlenb
	slli	t0, t0, 3
	.irp n, 0, 8, 16, 24
	sub	sp, sp, t0
	vs8r.v	v\n, (sp)
	.endr

	jal	.Lscalar

	csrr	t0, vlenb
	slli	t0, t0, 3
	.irp n, 24, 16, 8, 0
	vl8re8.v v\n, (sp)
	add	sp, sp, t0
	.endr
	LOAD	t0, VL(sp)
	LOAD	t1, VTYPE(sp)
	LOAD	t2, VCSR(sp)
	vsetvl	zero, t0, t1
	csrw	vcsr, t2
	close_frame VECTOR_FRAME
	ret
.Lscalar:
#endif

#if !FP_SIZE && !defined(__riscv_zfinx)
	jr	a2
#else
	open_frame FRAME
	csrr	t0, fcsr
	STORE	t0, FCSR(sp)
	caller_saved FP_STORE

	jalr	a2

	caller_saved FP_LOAD
	LOAD	t0, FCSR(sp)
	csrw	fcsr, t0
	close_frame FRAME
	ret
#endif
	.size	cw_isa_call_saving_fp, . - cw_isa_call_saving_fp
