/* floats.S: cw_isa_read_floats(registers); see core/record/floats.h. */
	.section .text.cw_isa_read_floats, "ax"
	.globl	cw_isa_read_floats
	.type	cw_isa_read_floats, %function
cw_isa_read_floats:
#ifdef __loongarch_double_float
	.irp n, 0,1,2,3,4,5,6,7
	fst.d	$fa\n, $a0, \n * 8
	.endr
	li.w	$a0, 1
#else
	move	$a0, $zero
#endif
	ret
	.size	cw_isa_read_floats, . - cw_isa_read_floats
