/*
 * trampolines.inc: where x86-64 sites go, and the recorders' fast paths.
 *
 * libcallwake.a holds one copy, for a single CPU, that masks interrupts. To replace it, include
 * this file in one assembly file of your own, after defining any of:
 *
 *   CW_RESTARTABLE                 1: mask nothing, and rely on cw_trap_enter() to rewind
 *   CW_LOAD_CPU(reg)               reg = this CPU's struct cw_cpu
 *   CW_LOAD_FROM_CPU(offset, reg)  reg = a word of it; a short cut where a segment points there
 *   CW_READ_CLOCK                  edx:eax = a count at port.clock_hz, the same on every CPU,
 *                                  with the high halves clear; must not trap
 *   CW_IRQ_SAVE                    push one word of state, and mask interrupts
 *   CW_IRQ_RESTORE                 pop it
 *
 * They may change the flags, and no other register. Trampolines are entered with the resume
 * address on top of the stack and the function's return address above it. They change r11 and the
 * flags on entry, and r8-r11 on return, which the Microsoft convention leaves free too.
 */
#include <callwake/config.h>
#include <callwake/isa.h>
#include <callwake/layout.h>

#ifndef CW_RESTARTABLE
#define CW_RESTARTABLE 0
#endif
#ifndef CW_LOAD_CPU
#define CW_IS_FOR_ONE_CPU 1
#define CW_LOAD_CPU(reg)	      lea cw_only_cpu(%rip), reg
#define CW_LOAD_FROM_CPU(offset, reg) mov cw_only_cpu + offset(%rip), reg
#endif
#ifndef CW_LOAD_FROM_CPU
#define CW_LOAD_FROM_CPU(offset, reg) CW_LOAD_CPU(reg); mov offset(reg), reg
#endif
#ifndef CW_READ_CLOCK
#define CW_READ_CLOCK rdtsc
#endif
#ifndef CW_IRQ_SAVE
#define CW_IRQ_SAVE    pushfq; cli
#define CW_IRQ_RESTORE popfq
#endif

#include <callwake/window.inc>

/* A slot's `what` is the resume address times this, plus the kind. */
#define SITE_SCALE (1 << CW_SITE_SHIFT)
#define MASK_SIZE  (8 - 8 * CW_RESTARTABLE)

.macro begin_masked
#if !CW_RESTARTABLE
	CW_IRQ_SAVE
#endif
.endm

.macro end_masked
#if !CW_RESTARTABLE
	CW_IRQ_RESTORE
#endif
.endm

.macro save_clock_registers
	push	%rax
	push	%rdx
.endm

.macro restore_clock_registers
	pop	%rdx
	pop	%rax
.endm

/* On an entry's stack, after begin_masked and save_clock_registers. */
#define RESUME_AT (MASK_SIZE + 16)
#define CALLER_AT (MASK_SIZE + 24)
#define CALLERS_SP (MASK_SIZE + 32)

.macro find_slot ring, slot, when_full
	CW_LOAD_FROM_CPU(CW_CPU_RING, \ring)
	mov	CW_RING_NEXT(\ring), \slot
	cmp	CW_RING_LIMIT(\ring), \slot
	jae	\when_full
.endm

/* Changes rax and rdx. */
.macro stamp_slot slot
	CW_READ_CLOCK
	mov	%eax, CW_SLOT_TIME(\slot)
	mov	%edx, CW_SLOT_TIME + 4(\slot)
.endm

.macro commit_slot ring
	addq	$CW_SLOT_SIZE, CW_RING_NEXT(\ring)
.endm

/*
 * The function's own RET took the caller's entry from the return predictor, so a jump keeps that
 * in step. Indirect branch tracking forbids a jump to a return address.
 */
.macro return_through_r11
#ifdef __CET__
	push	%r11
	ret
#else
	jmp	*%r11
#endif
.endm

/* Applies an instruction to the return trampoline's address and `operand`. May change rax. */
.macro with_return_trampoline op, operand:vararg
#ifdef __PIC__
	lea	cw_return_trampoline(%rip), %rax
	\op	%rax, \operand
#else
	\op	$cw_return_trampoline, \operand
#endif
.endm

.macro hook_return
	with_return_trampoline movq, CALLER_AT(%rsp)
	restore_clock_registers
	end_masked
	ret
.endm

.macro load_thread reg
	begin_masked
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, \reg)
	window_close
	end_masked
.endm

.macro each op, registers:vararg
	.irp register, \registers
	\op	%\register
	.endr
.endm

	.section .text.cw_trampolines, "ax"

/* In an open window. */
.macro record_call
	find_slot %rax, %r11, .Lentry_without_room
	stamp_slot %r11
	imul	$SITE_SCALE, RESUME_AT(%rsp), %eax
	mov	%eax, CW_SLOT_WHAT(%r11)
	mov	CALLER_AT(%rsp), %eax
	mov	%eax, CW_SLOT_DETAIL(%r11)
	CW_LOAD_FROM_CPU(CW_CPU_RING, %r11)
	commit_slot %r11
	window_close
	restore_clock_registers
	end_masked
	ret
.endm

cw_function cw_function_trampoline
	begin_masked
	save_clock_registers
	window_open
	record_call
cw_end cw_function_trampoline

/* Fills the slot at r11. Leaves rdx = the resume address, and rax = the caller. */
.macro write_entry
	stamp_slot %r11
	mov	RESUME_AT(%rsp), %rdx
	lea	CW_KIND_ENTRY(, %rdx, SITE_SCALE), %eax
	mov	%eax, CW_SLOT_WHAT(%r11)
	mov	CALLER_AT(%rsp), %rax
	mov	%eax, CW_SLOT_DETAIL(%r11)
.endm

/* Leaves r11 = the next slot, if there is room for a frame too. */
.macro find_room if_none
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %rax)
	mov	CW_THREAD_TOP(%rax), %rdx
	cmp	CW_THREAD_LAST(%rax), %rdx
	jae	\if_none
	find_slot %rax, %r11, \if_none
.endm

cw_function cw_graph_trampoline
	begin_masked
	save_clock_registers
	window_open
	find_room .Lentry_without_room
	write_entry
	CW_LOAD_FROM_CPU(CW_CPU_RING, %r11)
	commit_slot %r11
	window_close

	window_open
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %r11)
	window_close
	/* Reserve the frame, then fill it: an interrupt pushes above it. */
	addq	$CW_FRAME_SIZE, CW_THREAD_TOP(%r11)
	mov	CW_THREAD_TOP(%r11), %r11
	mov	%rdx, CW_FRAME_SITE(%r11)
	mov	%rax, CW_FRAME_CALLER(%r11)
	lea	CALLERS_SP(%rsp), %rax
	mov	%rax, CW_FRAME_SP(%r11)
	hook_return
cw_end cw_graph_trampoline

cw_function cw_leave_fast_path
	/* Once a ring has noted a pause, calls need do nothing. */
.Lentry_without_room:
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_RING, %rax)
	cmpl	$0, CW_RING_IS_OPEN(%rax)
	jne	.Lentry_in_c
	testb	$CW_STOPS_BY_USER, cw_stops(%rip)
	window_close
	jz	.Lentry_in_c
.Lpass:
	restore_clock_registers
	end_masked
	ret

.Lentry_in_c:
	restore_clock_registers
	end_masked
cw_end cw_leave_fast_path
	/* Falls through. */

/* rbp points at the `link` of struct cw_regs. */
#define REGS(field)  CW_REGS_##field - CW_REGS_LINK(%rbp)
#define SITE_SIZE    5
#define ENDBR64_LAST 0xfa

.macro restore_arguments
	lea	-CW_REGS_LINK(%rbp), %rsp
	each	pop, rdi, rsi, rdx, rcx, r8, r9, rax, r10
	mov	REGS(FP), %rbp
	add	$CW_REGS_PC - CW_REGS_SP, %rsp
.endm

/* The two return addresses on the stack become the end of struct cw_regs. */
cw_function cw_common_trampoline
	lea	CW_REGS_FP - CW_REGS_PC(%rsp), %r11
	push	%r11
	push	CW_REGS_CALLER - CW_REGS_LINK(%rsp)
	push	%rbp
	lea	CW_REGS_LINK - CW_REGS_FP(%rsp), %rbp
	add	$CW_REGS_SIZE - CW_REGS_FP, %r11
	each	push, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi
	mov	%rsp, %rsi
	and	$-16, %rsp				/* GCC calls leaf functions misaligned */

#if CW_HOOKS
	/* The usual case of cw_hook_dispatch(): in no hook yet, the real caller, a quick callback. */
	load_thread %r11
	cmpl	$0, CW_THREAD_HOOK_DEPTH(%r11)
	jne	.Ldispatch
	with_return_trampoline cmpq, REGS(CALLER)
	je	.Ldispatch
	mov	REGS(PC), %rdi
	cmpb	$ENDBR64_LAST, -SITE_SIZE - 1(%rdi)
	je	.Ldispatch
	movl	$1, CW_THREAD_HOOK_DEPTH(%r11)
	mov	-SITE_SIZE - 8(%rdi), %rdi
#if CW_COVER
	test	$1, %dil
	jnz	.Lnot_quick
#endif
	mov	CW_HOOK_QUICK(%rdi), %rax
	test	%rax, %rax
	jz	.Lnot_quick
	movb	$1, CW_THREAD_IN_CALLBACK(%r11)
	call	*%rax
	load_thread %r11
	/* [x86_64-depth-cleared] Done with the subscriber; pairs with is_in_old_hook(). */
	movq	$0, CW_THREAD_HOOK_DEPTH(%r11)
	restore_arguments
	ret

.Lnot_quick:
	movl	$0, CW_THREAD_HOOK_DEPTH(%r11)
.Ldispatch:
#endif
	mov	%rsi, %rdi
	call	cw_enter_slow
	mov	%rax, %r11
	restore_arguments
	test	%r11, %r11
	jnz	1f
	ret

	/* On to a direct call, as if from the site. It needs a landing pad under CET. */
1:	jmp	*%r11
cw_end cw_common_trampoline

/* A hooked function returns here. clang returns a third word in rcx. */
cw_function cw_return_trampoline
	begin_masked
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %r10)
	window_close
	mov	CW_THREAD_TOP(%r10), %r9
#if CW_RESTARTABLE
	cmp	%rsp, CW_FRAME_SP(%r9)
#else
	lea	MASK_SIZE(%rsp), %r11
	cmp	%r11, CW_FRAME_SP(%r9)
#endif
	jne	.Lother_return

	save_clock_registers
	window_open
	find_slot %r11, %r8, .Lreturn_without_slot
	stamp_slot %r8
	mov	CW_FRAME_SITE(%r9), %rax
	lea	CW_KIND_EXIT(, %rax, SITE_SCALE), %eax
	mov	%rax, CW_SLOT_WHAT(%r8)			/* and CW_PATH_PLAIN */
	commit_slot %r11
	window_close
	restore_clock_registers
	end_masked

	/* Read the frame, then release it: an interrupt may reuse it at once. */
	mov	CW_FRAME_CALLER(%r9), %r11
	subq	$CW_FRAME_SIZE, CW_THREAD_TOP(%r10)
	return_through_r11

.Lreturn_without_slot:
	restore_clock_registers
	jmp	.Lreturn_in_c

	/* The other kinds of frame go on with r10 = the thread, and r9 = its top. */
.Lother_return:
#if CW_CONSOLE
	mov	CW_FRAME_SP(%r9), %r11
	sub	%rsp, %r11
	cmp	$MASK_SIZE + CW_FRAME_HELD, %r11
	je	.Lheld_return
	cmp	$MASK_SIZE + CW_FRAME_FILTERED, %r11
	je	.Lfiltered_return
	cmp	$MASK_SIZE + CW_FRAME_PROFILE, %r11
	je	.Lprofiled_return
	cmp	$MASK_SIZE + CW_FRAME_WATCHED, %r11
	je	.Lwatched_return
#endif
.Lreturn_in_c:
	end_masked
.Lreturn_in_c_unmasked:
	lea	cw_return_trampoline(%rip), %r11
	push	%r11					/* a backtrace finds the caller by it */
	push	%rbp
	mov	%rsp, %rbp
	each	push, rdi, rsi, rdx, rcx, rax
	mov	%rsp, %rsi
	and	$-16, %rsp
	lea	16(%rbp), %rdi
	mov	(%rbp), %rdx
	mov	%r10, %rcx
	call	cw_return_slow
	mov	%rax, %r11
	lea	-5 * 8(%rbp), %rsp
	each	pop, rax, rcx, rdx, rsi, rdi, rbp
	add	$8, %rsp
	return_through_r11
cw_end cw_return_trampoline

#if CW_CONSOLE
#include <callwake/options.inc>
#include <callwake/profile.inc>
#else
	cw_without_options
#endif
#include <callwake/findings.inc>

#if CW_GATED
.macro count_gate_down to
	dec	%r11d
	jz	\to
.endm

/* The word before a gated function leads from its resume address to its gate. */
cw_function cw_gate_trampoline
	mov	(%rsp), %r11
	/* As in cw_regs_function(): an ENDBR64 may lie between that word and the site. */
	cmpb	$0xfa, -6(%r11)
	jne	1f
	sub	$4, %r11
1:	mov	-13(%r11), %r11
	add	(%rsp), %r11
	movzbl	(%r11), %r11d
	test	%r11d, %r11d
	jnz	2f
	ret
2:	cw_follow_gate
	jmp	cw_common_trampoline
cw_end cw_gate_trampoline
#endif

/* The same macros, for the library's C. */

cw_function cw_this_thread
	load_thread %rax
	ret
cw_end cw_this_thread

cw_function cw_this_cpu
	CW_LOAD_CPU(%rax)
	ret
cw_end cw_this_cpu

cw_function cw_clock
	CW_READ_CLOCK
	shl	$32, %rdx
	or	%rdx, %rax
	ret
cw_end cw_clock

cw_function cw_irq_save
	CW_IRQ_SAVE
	pop	%rax
	ret
cw_end cw_irq_save

cw_function cw_irq_restore
	push	%rdi
	CW_IRQ_RESTORE
	ret
cw_end cw_irq_restore

cw_function cw_trampoline_traits
	mov	$(CW_TRAITS), %eax
	ret
cw_end cw_trampoline_traits

cw_tables CW_EACH_TRAMPOLINE
