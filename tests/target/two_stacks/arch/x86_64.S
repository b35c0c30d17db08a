/* x86_64.S: call_on_stack(function, top) */
	.text
	.globl	call_on_stack
	.type	call_on_stack, %function
call_on_stack:
	push	%rbp
	mov	%rsp, %rbp
	mov	%rsi, %rsp
	call	*%rdi
	leave
	ret
	.size	call_on_stack, . - call_on_stack
