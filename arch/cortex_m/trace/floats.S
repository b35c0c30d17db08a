/* floats.S: cw_isa_read_floats(registers); see core/record/floats.h. */
	.syntax	unified
	.section .text.cw_isa_read_floats, "ax"
	.globl	cw_isa_read_floats
	.type	cw_isa_read_floats, %function
cw_isa_read_floats:
#ifdef __ARM_PCS_VFP
	vstm	r0, {s0-s15}
	movs	r0, #1
#else
	movs	r0, #0
#endif
	bx	lr
	.size	cw_isa_read_floats, . - cw_isa_read_floats
