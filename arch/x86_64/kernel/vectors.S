/*
 * vectors.S: traps. Faults go to the CPU's fault stack, in case the thread's is full. All others
 * go on with the running stack, so that they can nest and reschedule. That includes NMIs: on a
 * stack of their own, one that a breakpoint's IRET let in would overwrite the frame of the first.
 */
#include <callwake/isa.h>

#include "platform.h"

/* The exceptions for which the hardware pushes an error code. */
#define WITH_ERROR_CODE (1 << 8 | 0x1f << 10 | 1 << 17 | 1 << 21 | 3 << 29)

#define HARDWARE_FRAME_WORDS 5
#define HARDWARE_SP	     24
#define PROBE_SP	     (CW_STACK_POINTER * 8)
#define PROBE_PC	     (CW_GENERAL_REGISTERS * 8)
#define XSAVE_ALIGNMENT	     64
#define XSAVE_HEADER_SIZE    64

.macro landing_pad
#ifdef __CET__
	endbr64
#endif
.endm

	.section .text.k_arch_vectors, "ax"
	.balign	K_VECTOR_STUB_SIZE
K_FUNCTION(k_arch_vectors)
	.set	vector, 0
	.rept	K_VECTOR_SPURIOUS + 1
	landing_pad
	.if vector == K_VECTOR_SPURIOUS
	iretq
	.elseif vector == K_VECTOR_BREAKPOINT
	jmp	.Lbreakpoint
	.else
	.if (WITH_ERROR_CODE >> vector & 1) == 0
	push	$0
	.endif
	push	$vector
	jmp	k_arch_trap
	.endif
	.balign	K_VECTOR_STUB_SIZE
	.set	vector, vector + 1
	.endr

	/* An emulated call pushes onto the hardware's frame, so return through a copy below it. */
.Lbreakpoint:
	.rept	HARDWARE_FRAME_WORDS
	push	8 * (HARDWARE_FRAME_WORDS - 1)(%rsp)
	.endr

	/* A probe needs only a struct cw_probe_regs, with a word above it that aligns the stack. */
	sub	$8, %rsp
	push	8(%rsp)
	decq	(%rsp)
	.irp register, r15, r14, r13, r12, r11, r10, r9, r8
	push	%\register
	.endr
	push	HARDWARE_SP + PROBE_PC - PROBE_SP + 8(%rsp)
	.irp register, rbp, rdi, rsi, rbx, rcx, rdx, rax
	push	%\register
	.endr
	cld
	mov	%rsp, %rdi
	call	cw_probe_hit
	test	%al, %al
	.irp register, rax, rdx, rcx, rbx, rsi, rdi, rbp
	pop	%\register
	.endr
	pop	HARDWARE_SP + PROBE_PC - PROBE_SP + 8(%rsp)
	.irp register, r8, r9, r10, r11, r12, r13, r14, r15
	pop	%\register
	.endr
	jz	1f
	pop	8(%rsp)
	add	$8, %rsp
	iretq

1:	add	$16, %rsp
	push	$0
	push	$K_VECTOR_BREAKPOINT
	jmp	k_arch_trap
K_END(k_arch_vectors)

.macro extended_state xsave_form, fxsave_form
	cmpb	$0, k_arch_has_xsave(%rip)
	je	1f
	mov	$K_XSAVE_FEATURES, %eax
	xor	%edx, %edx
	\xsave_form (%rsp)
	jmp	2f
1:	\fxsave_form (%rsp)
2:
.endm

/* The error code and vector are pushed. Handlers may use newlib, so FP state is saved too. */
K_FUNCTION(k_arch_trap)
	.irp register, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx, rax
	push	%\register
	.endr
	mov	%rsp, %rbx
	cld

	/* This frame record lets a backtrace cross the trap. */
	push	K_FRAME_PC(%rbx)
	push	%rbp
	mov	%rsp, %rbp

	sub	$K_XSAVE_SIZE, %rsp
	and	$-XSAVE_ALIGNMENT, %rsp
	/* XSAVE writes only part of the header, and XRSTOR checks all of it. */
	lea	K_XSAVE_HEADER(%rsp), %rdi
	mov	$XSAVE_HEADER_SIZE / 8, %ecx
	xor	%eax, %eax
	rep stosq
	extended_state xsave64, fxsave64
	fninit						/* C expects an empty x87 stack */

	mov	%rbx, %rdi
	call	k_arch_handle_trap

	extended_state xrstor64, fxrstor64
	mov	%rbx, %rsp
	.irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
	pop	%\register
	.endr
	add	$K_FRAME_PC - K_FRAME_VECTOR, %rsp
	iretq
K_END(k_arch_trap)
