/* fp.S: cw_isa_call_saving_fp(hook, argument, callback, wide), for callbacks that may use FP. */
#if __loongarch_frlen == 32
#define FP_STORE fst.s
#define FP_LOAD	 fld.s
#else
#define FP_STORE fst.d
#define FP_LOAD	 fld.d
#endif

#define CSR_EUEN  2
#define EUEN_LSX  2
#define EUEN_LASX 4

#define FCSR  (24 * 8)
#define LINK  (FCSR + 8)
#define FRAME (LINK + 8)

#define VECTOR_LINK  (32 * 32)
#define VECTOR_FRAME (VECTOR_LINK + 16)

.macro caller_saved op
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23
	\op	$f\n, $sp, \n * 8
	.endr
.endm

/* Restoring a scalar register leaves the rest of its vector undefined, so these come after. */
.macro vectors op, prefix
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	\op	\prefix\n, $sp, \n * 32
	.endr
.endm

.macro call_saving_vectors store, load, prefix
	addi.d	$sp, $sp, -VECTOR_FRAME
	st.d	$ra, $sp, VECTOR_LINK
	vectors	\store, \prefix
	bl	.Lscalar
	vectors	\load, \prefix
	ld.d	$ra, $sp, VECTOR_LINK
	addi.d	$sp, $sp, VECTOR_FRAME
	ret
.endm

/* It makes no frame record: a backtrace goes from here straight to its caller's caller. */
	.section .text.cw_isa_call_saving_fp, "ax"
	.globl	cw_isa_call_saving_fp
	.type	cw_isa_call_saving_fp, %function
cw_isa_call_saving_fp:
#if !__loongarch_frlen
	jr	$a2
#else
	bnez	$a3, .Lwide
.Lscalar:
	addi.d	$sp, $sp, -FRAME
	st.d	$ra, $sp, LINK
	movfcsr2gr $t0, $fcsr0
	st.d	$t0, $sp, FCSR
	caller_saved FP_STORE

	jirl	$ra, $a2, 0

	caller_saved FP_LOAD
	ld.d	$t0, $sp, FCSR
	movgr2fcsr $fcsr0, $t0
	ld.d	$ra, $sp, LINK
	addi.d	$sp, $sp, FRAME
	ret

	/* The widest unit that is on. */
.Lwide:
	csrrd	$t0, CSR_EUEN
	andi	$t1, $t0, EUEN_LASX
	bnez	$t1, 1f
	andi	$t1, $t0, EUEN_LSX
	beqz	$t1, .Lscalar
	call_saving_vectors vst, vld, $vr
1:	call_saving_vectors xvst, xvld, $xr
#endif
	.size	cw_isa_call_saving_fp, . - cw_isa_call_saving_fp
