/* unit.S: LoongArch's FPU, LSX and LASX. */
#define CSR_EUEN  2
#define ALL_FLAGS 0x1f0000
#define LOW_24	  0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23

#if !defined(VECTORS)
#define UNITS 1
#elif VECTORS == 16
#define UNITS	 3
#define LOAD	 vld, $vr
#define STORE	 vst, $vr
#define SET_ZERO vldi $vr\n, 0
#else
#define UNITS	 7
#define LOAD	 xvld, $xr
#define STORE	 xvst, $xr
#define SET_ZERO xvldi $xr\n, 0
#endif

	.text
	.globl	turn_units_on, read_fp_status, overwrite_floats
turn_units_on:
	li.w	$t0, UNITS
	csrwr	$t0, CSR_EUEN
	movgr2fcsr $fcsr0, $zero
	ret

read_fp_status:
	movfcsr2gr $a0, $fcsr0
	ret

overwrite_floats:
	.irp n, LOW_24
	movgr2fr.w $f\n, $zero
	.endr
	li.w	$t0, ALL_FLAGS
	movgr2fcsr $fcsr0, $t0
	ret

#ifdef VECTORS
.macro each_vector op, prefix, base
	.irp n, LOW_24, 24,25,26,27,28,29,30,31
	\op	\prefix\n, \base, \n * VECTORS
	.endr
.endm

/* The callers here keep nothing in f24-f31. */
	.globl	overwrite_vectors, call_with_vectors
overwrite_vectors:
	.irp n, LOW_24, 24,25,26,27,28,29,30,31
	SET_ZERO
	.endr
	ret

call_with_vectors:
	addi.d	$sp, $sp, -16
	st.d	$ra, $sp, 0
	st.d	$a2, $sp, 8
	each_vector LOAD, $a1
	jirl	$ra, $a0, 0
	ld.d	$a2, $sp, 8
	each_vector STORE, $a2
	ld.d	$ra, $sp, 0
	addi.d	$sp, $sp, 16
	ret
#endif
