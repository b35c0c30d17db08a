/* loongarch64.S: call_on_stack(function, top) */
	.text
	.globl	call_on_stack
	.type	call_on_stack, %function
call_on_stack:
	addi.d	$sp, $sp, -16
	st.d	$ra, $sp, 8
	st.d	$fp, $sp, 0
	addi.d	$fp, $sp, 16
	move	$sp, $a1
	jirl	$ra, $a0, 0
	addi.d	$sp, $fp, -16
	ld.d	$ra, $sp, 8
	ld.d	$fp, $sp, 0
	addi.d	$sp, $sp, 16
	ret
	.size	call_on_stack, . - call_on_stack
