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

/*
 * Between window_open and window_close, the code is as if never interrupted. It keeps its inputs
 * and commits last. Windows lie between mask and unmask; each variant needs one of the two pairs.
 */
#if CW_RESTARTABLE
#define window_open  cw_window_start
#define window_close cw_window_end
#define mask
#define unmask
#else
#define window_open
#define window_close
#define mask   CW_IRQ_SAVE
#define unmask CW_IRQ_RESTORE
#endif

.macro save_clock_registers
	push	%rax
	push	%rdx
.endm

.macro restore_clock_registers
	pop	%rdx
	pop	%rax
.endm

/* On an entry's stack, after mask and save_clock_registers. */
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
	unmask
	ret
.endm

.macro load_thread reg
	mask
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, \reg)
	window_close
	unmask
.endm

.macro each op, registers:vararg
	.irp register, \registers
	\op	%\register
	.endr
.endm

	.section .text.cw_trampolines, "ax"

cw_function cw_function_trampoline
	mask
	save_clock_registers
	window_open
	find_slot %rax, %r11, .Lentry_in_c
	stamp_slot %r11
	imul	$SITE_SCALE, RESUME_AT(%rsp), %eax
	mov	%eax, CW_SLOT_WHAT(%r11)
	mov	CALLER_AT(%rsp), %eax
	mov	%eax, CW_SLOT_DETAIL(%r11)
	CW_LOAD_FROM_CPU(CW_CPU_RING, %r11)
	commit_slot %r11
	window_close
	restore_clock_registers
	unmask
	ret
cw_end cw_function_trampoline

cw_function cw_graph_trampoline
	mask
	save_clock_registers
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %rax)
	mov	CW_THREAD_TOP(%rax), %rdx
	cmp	CW_THREAD_LAST(%rax), %rdx
	jae	.Lentry_in_c
	find_slot %rax, %r11, .Lentry_in_c
	stamp_slot %r11
	mov	RESUME_AT(%rsp), %rdx
	lea	CW_KIND_ENTRY(, %rdx, SITE_SCALE), %eax
	mov	%eax, CW_SLOT_WHAT(%r11)
	mov	CALLER_AT(%rsp), %rax
	mov	%eax, CW_SLOT_DETAIL(%r11)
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

#if CW_CONSOLE
cw_function cw_profile_trampoline
	mask
	save_clock_registers
	window_open
	testb	$CW_STOPS_PROFILE, cw_stops(%rip)
	jnz	.Lentry_in_c
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %r11)
	window_close
	mov	CW_THREAD_TOP(%r11), %rax
	add	$2 * CW_FRAME_SIZE, %rax
	cmp	CW_THREAD_LAST(%r11), %rax
	ja	.Lentry_in_c
	mov	%rax, CW_THREAD_TOP(%r11)
	push	%rcx
	mov	%rax, %rcx

	window_open
	mov	CW_THREAD_ACCOUNTED(%r11), %rax
	mov	%rax, CW_FRAME_CALLER - CW_FRAME_SIZE(%rcx)
	CW_READ_CLOCK
	window_close
	mov	%eax, CW_FRAME_SITE - CW_FRAME_SIZE(%rcx)
	mov	%edx, CW_FRAME_SITE - CW_FRAME_SIZE + 4(%rcx)
	movq	$CW_FRAME_WORDS, CW_FRAME_SP - CW_FRAME_SIZE(%rcx)
	mov	CW_THREAD_PROFILED(%r11), %rdx
	mov	%rdx, CW_FRAME_DATA - CW_FRAME_SIZE(%rcx)
	mov	8 + RESUME_AT(%rsp), %rax
	mov	%rax, CW_FRAME_SITE(%rcx)
	shr	$CW_PROFILED_SHIFT, %eax
	bts	%rax, %rdx
	mov	%rdx, CW_THREAD_PROFILED(%r11)
	mov	8 + CALLER_AT(%rsp), %rax
	mov	%rax, CW_FRAME_CALLER(%rcx)
	lea	8 + CALLERS_SP + CW_FRAME_PROFILE(%rsp), %rax
	mov	%rax, CW_FRAME_SP(%rcx)
	pop	%rcx
	hook_return
cw_end cw_profile_trampoline
#else
	.set	cw_profile_trampoline, cw_common_trampoline
#endif

cw_function cw_leave_fast_path
.Lentry_in_c:
	restore_clock_registers
	unmask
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
	call	cw_hook_dispatch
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
	mask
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
	jne	.Lreturn_in_c

	save_clock_registers
	window_open
	find_slot %r11, %r8, .Lreturn_without_slot
	stamp_slot %r8
	mov	CW_FRAME_SITE(%r9), %rax
	lea	CW_KIND_EXIT(, %rax, SITE_SCALE), %eax
	mov	%eax, CW_SLOT_WHAT(%r8)
	commit_slot %r11
	window_close
	restore_clock_registers
	unmask

	/* Read the frame, then release it: an interrupt may reuse it at once. */
	mov	CW_FRAME_CALLER(%r9), %r11
	subq	$CW_FRAME_SIZE, CW_THREAD_TOP(%r10)
	return_through_r11

.Lreturn_without_slot:
	restore_clock_registers
.Lreturn_in_c:
	unmask
#if CW_CONSOLE
	lea	CW_FRAME_PROFILE(%rsp), %r11
	cmp	%r11, CW_FRAME_SP(%r9)
	je	cw_profiled_return
.Lany_return:
#endif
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
/* What this calls uses no vector register, and so needs no aligned stack. */
cw_function cw_profiled_return
	each	push, r11, rdi, rsi, rdx, rcx, rax	/* r11 keeps a place for the caller */
	CW_IRQ_SAVE
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %rdi)
	CW_READ_CLOCK
	shl	$32, %rdx
	lea	(%rdx, %rax), %rcx
	CW_LOAD_FROM_CPU(CW_CPU_RING, %rdx)
	mov	CW_RING_TALLIES(%rdx), %rdx
	test	%rdx, %rdx
	jz	1f
	mov	CW_THREAD_TOP(%rdi), %rsi
	call	*CW_TALLIES_END_CALL(%rdx)
	mov	%rax, 6 * 8(%rsp)
	CW_IRQ_RESTORE
	each	pop, rax, rcx, rdx, rsi, rdi, r11
	return_through_r11

1:	CW_IRQ_RESTORE
	each	pop, rax, rcx, rdx, rsi, rdi, r11
	load_thread %r10
	jmp	.Lany_return
cw_end cw_profiled_return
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

cw_tables cw_common_trampoline, cw_function_trampoline, cw_graph_trampoline, cw_profile_trampoline
