/* errata.S: the sequence of Cortex-A53 erratum 843419, where it bites: at the end of a page. */
	.text
	.globl	load_at_end_of_page
	.type	load_at_end_of_page, %function
load_at_end_of_page:
	/* Whatever the linker does to the alignment, one of these lands there. */
	.rept	1024
	adrp	x0, value
	str	xzr, [sp, #-16]!
	ldr	x0, [x0, :lo12:value]
	add	sp, sp, #16
	nop
	.endr
	ret
	.size	load_at_end_of_page, . - load_at_end_of_page

	.data
	.balign	8
value:
	.quad	42
