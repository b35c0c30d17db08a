/* probe.S: calls that `selftest` makes with known registers. They put back whatever was damaged. */
#define AFTER (32 * 8)

/* Stores or loads neighbouring registers, two at a time, in an array that their numbers index. */
.macro pairs op, array, offset, first, second, rest:vararg
	\op	x\first, x\second, [\array, #\offset + \first * 8]
	.ifnb	\rest
	pairs	\op, \array, \offset, \rest
	.endif
.endm

#define ARGUMENTS 0, 1, 2, 3, 4, 5, 6, 7
#define KEPT	  18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29

	.section .text.cw_isa_probe, "ax"
	.globl	cw_isa_probe
	.type	cw_isa_probe, %function
	.balign	4
cw_isa_probe:
	stp	x1, x30, [sp, #-16]!
	mov	x16, x0
	mov	x17, x1
	.irp	n, ARGUMENTS, 8
	mov	x\n, #0x5a00 + \n
	.endr
	pairs	stp, x17, 0, ARGUMENTS, KEPT
	str	x8, [x17, #8 * 8]
	bl	1f
	ldp	x17, x30, [sp], #16
	pairs	stp, x17, AFTER, ARGUMENTS, KEPT
	str	x8, [x17, #AFTER + 8 * 8]
	pairs	ldp, x17, 0, KEPT
	ret

	/* An empty function with a live site. */
1:	mov	x9, x30
	adr	x30, 2f
	ret	x16
2:	ret
	.size	cw_isa_probe, . - cw_isa_probe

	.globl	cw_isa_probe_macro
	.type	cw_isa_probe_macro, %function
	.balign	4
cw_isa_probe_macro:
#define FREE 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
	stp	x1, x30, [sp, #-16]!
	mov	x30, x1
	.irp	n, FREE, 17
	mov	x\n, #0x5a00 + \n
	.endr
	pairs	stp, x30, 0, FREE, KEPT
	str	x17, [x30, #17 * 8]
	adr	x30, 1f
	ret	x0
1:	ldp	x0, x30, [sp], #16
	pairs	stp, x0, AFTER, FREE, KEPT
	str	x17, [x0, #AFTER + 17 * 8]
	pairs	ldp, x0, 0, KEPT
	ret
	.size	cw_isa_probe_macro, . - cw_isa_probe_macro
