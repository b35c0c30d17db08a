/*
 * vectors.S: traps. Interrupts and breakpoints go on with the thread's own stack, so that they
 * can nest and reschedule. Faults move to the CPU's fault stack, in case the thread's is full.
 * SAVE0 is scratch, and SAVE1 holds the top of the fault stack.
 */
#include "platform.h"

#define ALL_32 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
#define ALL_8  0,1,2,3,4,5,6,7

/* Not sp, nor t0, which points to the frame, nor r21: the thread may go on on another CPU. */
.macro general_registers op
	.irp n, 1,2,4,5,6,7,8,9,10,11,13,14,15,16,17,18,19,20,22,23,24,25,26,27,28,29,30,31
	\op	$r\n, $t0, K_FRAME_R(\n)
	.endr
.endm

.macro float_registers op
	.irp n, ALL_32
	\op	$f\n, $sp, K_FRAME_F(\n)
	.endr
.endm

	.section .text.k_arch_vectors, "ax"
	.balign	4096
K_FUNCTION(k_arch_vectors)
	csrwr	$t0, CSR_SAVE0
	csrrd	$t0, CSR_ESTAT
	bstrpick.d $t0, $t0, ESTAT_CODE_SHIFT + ESTAT_CODE_BITS - 1, ESTAT_CODE_SHIFT
	beqz	$t0, .Lsame_stack
	xori	$t0, $t0, CODE_BREAK
	beqz	$t0, .Lsame_stack
	csrrd	$t0, CSR_SAVE1
	b	.Lsave
.Lsame_stack:
	move	$t0, $sp

.Lsave:
	addi.d	$t0, $t0, -K_FRAME_SIZE
	general_registers st.d
	st.d	$sp, $t0, K_FRAME_R(3)
	st.d	$r21, $t0, K_FRAME_R(21)
	move	$sp, $t0
	csrrd	$t0, CSR_SAVE0
	st.d	$t0, $sp, K_FRAME_R(12)
	csrrd	$t0, CSR_PRMD
	st.d	$t0, $sp, K_FRAME_PRMD
	li.w	$t0, K_NMI_ONLY
	csrwr	$t0, CSR_ECFG
	st.d	$t0, $sp, K_FRAME_ECFG
	csrrd	$t0, CSR_ERA
	st.d	$t0, $sp, K_FRAME_PC

	/* A probe needs no more than this, and the frame begins as a struct cw_probe_regs. */
	csrrd	$t0, CSR_ESTAT
	bstrpick.d $t0, $t0, ESTAT_CODE_SHIFT + ESTAT_CODE_BITS - 1, ESTAT_CODE_SHIFT
	xori	$t0, $t0, CODE_BREAK
	bnez	$t0, .Lsave_floats
	move	$a0, $sp
	bl	cw_probe_hit
	bnez	$a0, .Lreturn

	/* Handlers may use newlib. */
.Lsave_floats:
	ld.d	$t0, $sp, K_FRAME_PC
	st.d	$fp, $sp, K_FRAME_RECORD
	st.d	$t0, $sp, K_FRAME_RECORD + 8
	addi.d	$fp, $sp, K_FRAME_RECORD + 16
	float_registers fst.d
	.irp n, ALL_8
	movcf2gr $t0, $fcc\n
	st.b	$t0, $sp, K_FRAME_FCC(\n)
	.endr
	movfcsr2gr $t0, $fcsr0
	st.d	$t0, $sp, K_FRAME_FCSR

	move	$a0, $sp
	bl	k_arch_trap

	ld.d	$t0, $sp, K_FRAME_FCSR
	movgr2fcsr $fcsr0, $t0
	.irp n, ALL_8
	ld.bu	$t0, $sp, K_FRAME_FCC(\n)
	movgr2cf $fcc\n, $t0
	.endr
	float_registers fld.d

.Lreturn:
	/* From here an NMI would overwrite ERA and PRMD. */
	li.w	$t0, CRMD_IE
	csrxchg	$zero, $t0, CSR_CRMD
	ld.d	$t0, $sp, K_FRAME_PC
	csrwr	$t0, CSR_ERA
	ld.d	$t0, $sp, K_FRAME_PRMD
	csrwr	$t0, CSR_PRMD
	ld.d	$t0, $sp, K_FRAME_ECFG
	csrwr	$t0, CSR_ECFG

	move	$t0, $sp
	general_registers ld.d
	ld.d	$sp, $t0, K_FRAME_R(3)
	ld.d	$t0, $t0, K_FRAME_R(12)
	ertn
K_END(k_arch_vectors)
