/* aarch64.S: call_on_stack(function, top) */
	.text
	.globl	call_on_stack
	.type	call_on_stack, %function
call_on_stack:
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	mov	sp, x1
	blr	x0
	mov	sp, x29
	ldp	x29, x30, [sp], #16
	ret
	.size	call_on_stack, . - call_on_stack
