/* floats.S: cw_isa_read_floats(registers); see core/record/floats.h. */
	.section .text.cw_isa_read_floats, "ax"
	.globl	cw_isa_read_floats
	.type	cw_isa_read_floats, @function
cw_isa_read_floats:
	.irp n, 0,1,2,3,4,5,6,7
	movq	%xmm\n, \n * 8(%rdi)
	.endr
	mov	$1, %eax
	ret
	.size	cw_isa_read_floats, . - cw_isa_read_floats

/* cw_isa_read_all_floats(registers); see core/record/probe.h. */
	.section .text.cw_isa_read_all_floats, "ax"
	.globl	cw_isa_read_all_floats
	.type	cw_isa_read_all_floats, @function
cw_isa_read_all_floats:
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
	movq	%xmm\n, \n * 8(%rdi)
	.endr
	mov	$1, %eax
	ret
	.size	cw_isa_read_all_floats, . - cw_isa_read_all_floats

	.section .note.GNU-stack, "", @progbits
