/* riscv64.S: call_on_stack(function, top) */
	.text
	.globl	call_on_stack
	.type	call_on_stack, %function
call_on_stack:
	addi	sp, sp, -16
	sd	ra, 8(sp)
	sd	s0, 0(sp)
	addi	s0, sp, 16
	mv	sp, a1
	jalr	a0
	addi	sp, s0, -16
	ld	ra, 8(sp)
	ld	s0, 0(sp)
	addi	sp, sp, 16
	ret
	.size	call_on_stack, . - call_on_stack
