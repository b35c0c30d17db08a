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
