/*
 * trampolines.inc: where AArch64 sites go, and the recorders' fast paths.
 *
 * libcallwake.a holds one copy, for a single CPU, that masks interrupts. To replace it, include
 * this file in one assembly file of your own, after defining any of:
 *
 *   CW_RESTARTABLE        1: mask nothing, and rely on cw_trap_enter() to rewind
 *   CW_FIQ_IS_NMI         1: leave FIQs unmasked, and bracket them with cw_nmi_enter()
 *   CW_LOAD_CPU(reg)      reg = this CPU's struct cw_cpu
 *   CW_READ_CLOCK(reg)    reg = a count at port.clock_hz, the same on every CPU; must not trap
 *   CW_IRQ_SAVE(reg)      mask interrupts, keeping the old state in reg
 *   CW_IRQ_RESTORE(reg)
 *
 * They change no other register. Trampolines are entered with x9 = the function's return address
 * and x30 = the resume address, change only x9-x17 and the flags, and leave by RET, which needs
 * no landing pad.
 */
#include <callwake/config.h>
#include <callwake/isa.h>
#include <callwake/layout.h>

/* A GICv3 sends every interrupt to EL3 as an FIQ, so FIQs count as ordinary ones. */
#if defined(CW_FIQ_IS_NMI) && CW_FIQ_IS_NMI
#define CW_DAIF_MASKED 2 /* I */
#else
#define CW_DAIF_MASKED 3 /* I and F */
#endif

#ifndef CW_RESTARTABLE
#define CW_RESTARTABLE 0
#endif
#ifndef CW_LOAD_CPU
#define CW_IS_FOR_ONE_CPU 1
#define CW_LOAD_CPU(reg) adrp reg, cw_only_cpu; add reg, reg, :lo12:cw_only_cpu
#endif
#ifndef CW_READ_CLOCK
#define CW_READ_CLOCK(reg) mrs reg, cntvct_el0
#endif
#ifndef CW_IRQ_SAVE
#define CW_IRQ_SAVE(reg)    mrs reg, daif; msr daifset, #CW_DAIF_MASKED
#define CW_IRQ_RESTORE(reg) msr daif, reg
#endif

#include <callwake/window.inc>

/* Between these, the code is as if never interrupted. It keeps its inputs and commits last. */
.macro window_open
#if CW_RESTARTABLE
	cw_window_start
#else
	CW_IRQ_SAVE(x17)
#endif
.endm

.macro window_leave
#if !CW_RESTARTABLE
	CW_IRQ_RESTORE(x17)
#endif
.endm

.macro window_close
#if CW_RESTARTABLE
	cw_window_end
#endif
	window_leave
.endm

/* Stamps the slot at x11 and commits it to the ring at x10. */
.macro commit_slot
	CW_READ_CLOCK(x13)
	str	x13, [x11], #CW_SLOT_SIZE
	str	x11, [x10, #CW_RING_NEXT]
.endm

.macro resume_function
	mov	x10, x30
	mov	x30, x9
	ret	x10
.endm

/* Completes the frame at x15 with the stack pointer and kind in x16, and resumes. */
.macro hook_return
	str	x16, [x15, #CW_FRAME_SP]
	mov	x10, x30
	adr	x30, cw_return_trampoline
	ret	x10
.endm

.macro load_thread reg
	window_open
	CW_LOAD_CPU(\reg)
	ldr	\reg, [\reg, #CW_CPU_THREAD]
	window_close
.endm

	.section .text.cw_trampolines, "ax"

cw_function cw_function_trampoline
	window_open
	CW_LOAD_CPU(x10)
	ldr	x10, [x10, #CW_CPU_RING]
	ldp	x11, x12, [x10, #CW_RING_NEXT]
	cmp	x11, x12
	b.hs	.Lentry_in_c
	stp	w30, w9, [x11, #CW_SLOT_WHAT]
	commit_slot
	window_close
	resume_function
cw_end cw_function_trampoline

cw_function cw_graph_trampoline
	window_open
	CW_LOAD_CPU(x10)
	ldp	x10, x14, [x10, #CW_CPU_RING]		/* and the thread */
	ldp	x11, x12, [x10, #CW_RING_NEXT]
	ldp	x15, x16, [x14, #CW_THREAD_TOP]
	cmp	x11, x12
	ccmp	x15, x16, #2, lo			/* 2 reads as "higher or same" */
	b.hs	.Lentry_in_c
	add	w12, w30, #CW_KIND_ENTRY
	stp	w12, w9, [x11, #CW_SLOT_WHAT]
	commit_slot
	window_close

	/* Reserve the frame, then fill it: an interrupt pushes above it. */
	add	x15, x15, #CW_FRAME_SIZE
	str	x15, [x14, #CW_THREAD_TOP]
	stp	x30, x9, [x15, #CW_FRAME_SITE]
	mov	x16, sp
	hook_return
cw_end cw_graph_trampoline

#if CW_CONSOLE
cw_function cw_profile_trampoline
	window_open
	CW_LOAD_CPU(x10)
	ldr	x14, [x10, #CW_CPU_THREAD]
	adrp	x11, cw_stops
	ldr	w11, [x11, :lo12:cw_stops]
	ldp	x15, x16, [x14, #CW_THREAD_TOP]
	add	x15, x15, #2 * CW_FRAME_SIZE
	tst	w11, #CW_STOPS_PROFILE
	ccmp	x15, x16, #2, eq			/* 2 reads as "higher" */
	b.hi	.Lentry_in_c
	ldp	x12, x11, [x14, #CW_THREAD_ACCOUNTED]	/* and the filter */
	CW_READ_CLOCK(x13)
	window_close

	str	x15, [x14, #CW_THREAD_TOP]
	mov	x10, #CW_FRAME_WORDS
	stp	x13, x12, [x15, #CW_FRAME_SITE - CW_FRAME_SIZE]
	stp	x10, x11, [x15, #CW_FRAME_SP - CW_FRAME_SIZE]
	stp	x30, x9, [x15, #CW_FRAME_SITE]
	lsr	x10, x30, #CW_PROFILED_SHIFT
	mov	x12, #1
	lsl	x12, x12, x10
	orr	x11, x11, x12
	str	x11, [x14, #CW_THREAD_PROFILED]
	add	x16, sp, #CW_FRAME_PROFILE
	hook_return
cw_end cw_profile_trampoline
#else
	.set	cw_profile_trampoline, cw_common_trampoline
#endif

cw_function cw_leave_fast_path
.Lentry_in_c:
	window_leave
cw_end cw_leave_fast_path
	/* Falls through. */

/* Two frame records keep both the function and its caller in a backtrace. */
#define THREAD	(CW_REGS_SIZE)
#define RECORDS (CW_REGS_SIZE + 16)
#define FRAME	(RECORDS + 32)

/* Leaves x10 = where to go on. */
.macro restore_arguments
	ldp	x30, x10, [sp, #CW_REGS_CALLER]
	ldr	x29, [sp, #RECORDS + 16]
	ldp	x8, x18, [sp, #CW_REGS_X8]
	ldp	x6, x7, [sp, #48]
	ldp	x4, x5, [sp, #32]
	ldp	x2, x3, [sp, #16]
	ldp	x0, x1, [sp], #FRAME
.endm

cw_function cw_common_trampoline
	mov	x10, sp
	stp	x0, x1, [sp, #-FRAME]!
	stp	x2, x3, [sp, #16]
	stp	x4, x5, [sp, #32]
	stp	x6, x7, [sp, #48]
	stp	x8, x18, [sp, #CW_REGS_X8]
	stp	x29, x10, [sp, #CW_REGS_FP]
	stp	x9, x30, [sp, #CW_REGS_CALLER]
	stp	x29, x9, [sp, #RECORDS + 16]
	add	x29, sp, #RECORDS + 16
	stp	x29, x30, [sp, #RECORDS]
	add	x29, sp, #RECORDS

#if CW_HOOKS
	/* The usual case of cw_hook_dispatch(): in no hook yet, the real caller, a quick callback. */
	load_thread x14
	ldr	w10, [x14, #CW_THREAD_HOOK_DEPTH]
	adr	x11, cw_return_trampoline
	cmp	x9, x11
	ccmp	w10, #0, #0, ne
	b.ne	.Ldispatch
	mov	w10, #1
	str	w10, [x14, #CW_THREAD_HOOK_DEPTH]
	and	x0, x30, #-8
	ldr	x0, [x0, #-16]
	ldr	x11, [x0, #CW_HOOK_QUICK]
	cbz	x11, .Lnot_quick
	strb	w10, [x14, #CW_THREAD_IN_CALLBACK]
	str	x14, [sp, #THREAD]
	mov	x1, sp
	blr	x11
	ldr	x14, [sp, #THREAD]
	add	x14, x14, #CW_THREAD_HOOK_DEPTH
	/* [aarch64-depth-cleared] Done with the subscriber; pairs with is_in_old_hook(). */
	stlr	xzr, [x14]
	restore_arguments
	ret	x10

.Lnot_quick:
	str	wzr, [x14, #CW_THREAD_HOOK_DEPTH]
.Ldispatch:
#endif
	mov	x0, sp
	bl	cw_hook_dispatch
	mov	x17, x0
	restore_arguments
	cbnz	x17, 1f
	ret	x10

	/* On to a direct call, as if from the site. */
1:	mov	x9, x30
	mov	x30, x10
	ret	x17
cw_end cw_common_trampoline

#define IRQ_STATE 80
#define RESULTS	  96

.macro return_to_x0
	mov	x30, x0
	ldp	x8, x18, [sp, #64]
	ldp	x6, x7, [sp, #48]
	ldp	x4, x5, [sp, #32]
	ldp	x2, x3, [sp, #16]
	ldp	x0, x1, [sp], #RESULTS
	ret
.endm

/* A hooked function returns here. Keeps x0-x8 and x18. */
cw_function cw_return_trampoline
	window_open
	CW_LOAD_CPU(x10)
	ldp	x10, x14, [x10, #CW_CPU_RING]		/* and the thread */
	ldp	x11, x12, [x10, #CW_RING_NEXT]
	ldr	x15, [x14, #CW_THREAD_TOP]
	ldr	x16, [x15, #CW_FRAME_SP]
	cmp	sp, x16
	ccmp	x11, x12, #2, eq
	b.hs	.Lreturn_in_c
	ldp	x12, x30, [x15, #CW_FRAME_SITE]
	add	w12, w12, #CW_KIND_EXIT
	str	w12, [x11, #CW_SLOT_WHAT]
	commit_slot
	window_close

	sub	x15, x15, #CW_FRAME_SIZE
	str	x15, [x14, #CW_THREAD_TOP]
	ret

.Lreturn_in_c:
	window_leave
	stp	x0, x1, [sp, #-RESULTS]!
	stp	x2, x3, [sp, #16]
	stp	x4, x5, [sp, #32]
	stp	x6, x7, [sp, #48]
	stp	x8, x18, [sp, #64]
#if CW_CONSOLE
	sub	x16, x16, #RESULTS + CW_FRAME_PROFILE
	cmp	sp, x16
	b.eq	cw_profiled_return
.Lany_return:
#endif
	add	x0, sp, #RESULTS
	mov	x1, sp
	mov	x2, x29
	mov	x3, x14
	bl	cw_return_slow
	return_to_x0
cw_end cw_return_trampoline

#if CW_CONSOLE
cw_function cw_profiled_return
	CW_IRQ_SAVE(x17)
	CW_LOAD_CPU(x2)
	ldr	x2, [x2, #CW_CPU_RING]
	ldr	x2, [x2, #CW_RING_TALLIES]
	cbz	x2, 1f
	str	x17, [sp, #IRQ_STATE]
	mov	x0, x14
	mov	x1, x15
	CW_READ_CLOCK(x3)
	ldr	x16, [x2, #CW_TALLIES_END_CALL]
	blr	x16
	ldr	x17, [sp, #IRQ_STATE]
	CW_IRQ_RESTORE(x17)
	return_to_x0

1:	CW_IRQ_RESTORE(x17)
	b	.Lany_return
cw_end cw_profiled_return
#endif

/* The same macros, for the library's C. */

cw_function cw_this_thread
	load_thread x0
	ret
cw_end cw_this_thread

cw_function cw_this_cpu
	CW_LOAD_CPU(x0)
	ret
cw_end cw_this_cpu

cw_function cw_clock
	CW_READ_CLOCK(x0)
	ret
cw_end cw_clock

cw_function cw_irq_save
	CW_IRQ_SAVE(x0)
	ret
cw_end cw_irq_save

cw_function cw_irq_restore
	CW_IRQ_RESTORE(x0)
	ret
cw_end cw_irq_restore

cw_function cw_trampoline_traits
	mov	w0, #CW_TRAITS
	ret
cw_end cw_trampoline_traits

cw_tables cw_common_trampoline, cw_function_trampoline, cw_graph_trampoline, cw_profile_trampoline
