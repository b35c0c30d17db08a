/* floats.S: cw_isa_read_floats(registers); see core/record/floats.h. */
	.arch	armv8-a+simd
	.section .text.cw_isa_read_floats, "ax"
	.globl	cw_isa_read_floats
	.type	cw_isa_read_floats, %function
cw_isa_read_floats:
	stp	d0, d1, [x0]
	stp	d2, d3, [x0, #16]
	stp	d4, d5, [x0, #32]
	stp	d6, d7, [x0, #48]
	mov	w0, #1
	ret
	.size	cw_isa_read_floats, . - cw_isa_read_floats

/* cw_isa_read_all_floats(registers); see core/record/probe.h. */
	.section .text.cw_isa_read_all_floats, "ax"
	.globl	cw_isa_read_all_floats
	.type	cw_isa_read_all_floats, %function
cw_isa_read_all_floats:
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	str	d\n, [x0, #\n * 8]
	.endr
	mov	w0, #1
	ret
	.size	cw_isa_read_all_floats, . - cw_isa_read_all_floats
