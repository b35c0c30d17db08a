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
