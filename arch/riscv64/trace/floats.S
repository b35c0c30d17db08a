/* floats.S: cw_isa_read_floats(registers); see core/record/floats.h. */
	.section .text.cw_isa_read_floats, "ax"
	.globl	cw_isa_read_floats
	.type	cw_isa_read_floats, %function
cw_isa_read_floats:
#ifdef __riscv_float_abi_soft
	li	a0, 0
#else
	.irp n, 0,1,2,3,4,5,6,7
#ifdef __riscv_float_abi_single
	fsw	fa\n, \n * 8(a0)
#else
	fsd	fa\n, \n * 8(a0)
#endif
	.endr
	li	a0, 1
#endif
	ret
	.size	cw_isa_read_floats, . - cw_isa_read_floats

/* cw_isa_read_all_floats(registers); see core/record/probe.h. */
	.section .text.cw_isa_read_all_floats, "ax"
	.globl	cw_isa_read_all_floats
	.type	cw_isa_read_all_floats, %function
cw_isa_read_all_floats:
#ifdef __riscv_float_abi_double
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	fsd	f\n, \n * 8(a0)
	.endr
	li	a0, 1
#else
	li	a0, 0
#endif
	ret
	.size	cw_isa_read_all_floats, . - cw_isa_read_all_floats
