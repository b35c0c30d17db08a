/* unit.S: RISC-V's F, D, Zfinx and V, in supervisor mode. */
#define SSTATUS_FS_AND_VS (3 << 13 | 3 << 9)
#define ALL_FLAGS	  0x1f

	.text
	.globl	turn_units_on, read_fp_status, overwrite_floats
turn_units_on:
	li	t0, SSTATUS_FS_AND_VS
	csrs	sstatus, t0
	csrwi	fcsr, 0
	ret

read_fp_status:
	csrr	a0, fcsr
	ret

overwrite_floats:
#ifdef __riscv_flen
	.irp n, 0,1,2,3,4,5,6,7,10,11,12,13,14,15,16,17,28,29,30,31
	fmv.w.x	f\n, zero
	.endr
#endif
	csrwi	fcsr, ALL_FLAGS
	ret

#ifdef VECTORS
/* Leaves t0 just past the registers. */
.macro each_group op, base
	mv	t0, \base
	.irp n, 0, 8, 16, 24
	\op	v\n, (t0)
	addi	t0, t0, 8 * VECTORS
	.endr
.endm

.macro store_settings
	.irp name, vl, vtype, vcsr
	csrr	t1, \name
	sd	t1, (t0)
	addi	t0, t0, 8
	.endr
.endm

	.globl	overwrite_vectors, call_with_vectors
overwrite_vectors:
	vsetvli	t0, zero, e8, m8, ta, ma
	.irp n, 0, 8, 16, 24
	vmv.v.i	v\n, 0
	.endr
	csrwi	vcsr, 0
	ret

call_with_vectors:
	addi	sp, sp, -16
	sd	ra, 0(sp)
	sd	a2, 8(sp)
	vsetivli zero, 3, e32, m1, tu, mu
	csrwi	vcsr, 5
	each_group vl8re8.v, a1
	store_settings
	jalr	a0
	ld	a2, 8(sp)
	each_group vs8r.v, a2
	store_settings
	ld	ra, 0(sp)
	addi	sp, sp, 16
	ret
#endif
