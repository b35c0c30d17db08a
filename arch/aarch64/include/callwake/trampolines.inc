/*
 * trampolines.inc: where AArch64 sites go, and the recorders' fast paths.
 *
 * libcallwake.a holds one copy, for a single CPU, that masks interrupts. To replace it, include
 * this file in one assembly file of your own, after defining any of:
 *
 *   CW_RESTARTABLE        1: mask nothing, and rely on cw_trap_enter() to rewind
 *   CW_FIQ_IS_NMI         1: leave FIQs unmasked, and bracket them with cw_nmi_enter()
 *   CW_ORDERED_CLOCK      1: on an out-of-order core, read the counter only after earlier code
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
#if !defined(CW_READ_CLOCK) && defined(CW_ORDERED_CLOCK) && CW_ORDERED_CLOCK
#define CW_READ_CLOCK(reg) isb; mrs reg, cntvct_el0
#endif
#ifndef CW_READ_CLOCK
#define CW_READ_CLOCK(reg) mrs reg, cntvct_el0
#endif
#ifndef CW_IRQ_SAVE
#define CW_IRQ_SAVE(reg)    mrs reg, daif; msr daifset, #CW_DAIF_MASKED
#define CW_IRQ_RESTORE(reg) msr daif, reg
#endif

#include <callwake/window.inc>

.macro begin_masked
#if !CW_RESTARTABLE
	CW_IRQ_SAVE(x17)
#endif
.endm

.macro end_masked
#if !CW_RESTARTABLE
	CW_IRQ_RESTORE(x17)
#endif
.endm

/* Stamps the slot at x11, with the time in x13, and commits it. */
.macro commit_slot ring=x10
	CW_READ_CLOCK(x13)
	str	x13, [x11], #CW_SLOT_SIZE
	str	x11, [\ring, #CW_RING_NEXT]
.endm

.macro resume_function
	mov	x10, x30
	mov	x30, x9
	ret	x10
.endm

.macro hook_return
	mov	x10, x30
	adr	x30, cw_return_trampoline
	ret	x10
.endm

/*
 * The function's own RET took the caller's entry from the return predictor, so a branch keeps that
 * in step. BTI forbids one to a return address. In case only the firmware's C is built for that,
 * `callwake prepare` makes each of these a RET if it finds landing pads.
 */
.macro return_to_caller
#ifdef __ARM_FEATURE_BTI_DEFAULT
	ret
#else
	br	x30
#endif
.endm

.macro load_thread reg
	begin_masked
	window_open
	CW_LOAD_CPU(\reg)
	ldr	\reg, [\reg, #CW_CPU_THREAD]
	window_close
	end_masked
.endm

	.section .text.cw_trampolines, "ax"

cw_function cw_function_trampoline
	begin_masked
	window_open
	CW_LOAD_CPU(x10)
	ldr	x10, [x10, #CW_CPU_RING]
	ldp	x11, x12, [x10, #CW_RING_NEXT]
	cmp	x11, x12
	b.hs	.Lentry_without_room
	stp	w30, w9, [x11, #CW_SLOT_WHAT]
	commit_slot
	window_close
	end_masked
	resume_function
cw_end cw_function_trampoline

/* Records an entry, and leaves x15 = its frame, which lacks the stack pointer and the kind. */
.macro record_entry if_no_room
	begin_masked
	window_open
	CW_LOAD_CPU(x10)
	ldp	x10, x14, [x10, #CW_CPU_RING]		/* and the thread */
	ldp	x11, x12, [x10, #CW_RING_NEXT]
	ldp	x15, x16, [x14, #CW_THREAD_TOP]
	cmp	x11, x12
	ccmp	x15, x16, #2, lo			/* 2 reads as "higher or same" */
	b.hs	\if_no_room
	add	w12, w30, #CW_KIND_ENTRY
	stp	w12, w9, [x11, #CW_SLOT_WHAT]
	commit_slot
	window_close
	end_masked

	/* Reserve the frame, then fill it: an interrupt pushes above it. */
	add	x15, x15, #CW_FRAME_SIZE
	str	x15, [x14, #CW_THREAD_TOP]
	stp	x30, x9, [x15, #CW_FRAME_SITE]
.endm

cw_function cw_graph_trampoline
	record_entry .Lentry_without_room
	mov	x16, sp
	str	x16, [x15, #CW_FRAME_SP]
	hook_return
cw_end cw_graph_trampoline

cw_function cw_leave_fast_path
	/* Once a ring has noted a pause, calls need do nothing. */
.Lentry_without_room:
	window_open
	CW_LOAD_CPU(x10)
	ldr	x10, [x10, #CW_CPU_RING]
	ldr	w10, [x10, #CW_RING_IS_OPEN]
	adrp	x11, cw_stops
	ldr	w11, [x11, :lo12:cw_stops]
	window_close
	tst	w11, #CW_STOPS_BY_USER
	ccmp	w10, #0, #0, ne
	b.ne	.Lentry_in_c
.Lpass:
	end_masked
	resume_function

.Lentry_in_c:
	end_masked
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
#if CW_COVER
	tbnz	x0, #0, .Lnot_quick
#endif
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
	bl	cw_enter_slow
	mov	x17, x0
	restore_arguments
	cbnz	x17, 1f
	ret	x10

	/* On to a direct call, as if from the site. */
1:	mov	x9, x30
	mov	x30, x10
	ret	x17
cw_end cw_common_trampoline

#define RESULTS 80

/* A hooked function returns here. Keeps x0-x8 and x18. */
cw_function cw_return_trampoline
	begin_masked
.Lreturn:
	window_open
	CW_LOAD_CPU(x10)
	ldp	x9, x14, [x10, #CW_CPU_RING]		/* and the thread */
	ldp	x11, x12, [x9, #CW_RING_NEXT]
	ldr	x15, [x14, #CW_THREAD_TOP]
	ldp	x16, x13, [x15, #CW_FRAME_SP]		/* and its data */
	subs	x16, sp, x16
	ccmp	x11, x12, #2, eq
	b.hs	.Lother_return
	ldp	x12, x30, [x15, #CW_FRAME_SITE]
	add	w12, w12, #CW_KIND_EXIT
	str	x12, [x11, #CW_SLOT_WHAT]		/* and CW_PATH_PLAIN */
	commit_slot x9
	window_close
	end_masked

	sub	x15, x15, #CW_FRAME_SIZE
	str	x15, [x14, #CW_THREAD_TOP]
	return_to_caller

	/* The other kinds of frame go on with those registers, and x16 = 0 - the kind. */
.Lother_return:
#if CW_CONSOLE
	window_open .Lreturn
	cmn	x16, #CW_FRAME_HELD
	b.eq	.Lheld_return
	cmn	x16, #CW_FRAME_PROFILE
	b.eq	.Lprofiled_return
	cmn	x16, #CW_FRAME_FILTERED
	b.eq	.Lfiltered_return
	cmn	x16, #CW_FRAME_WATCHED
	b.eq	.Lwatched_return
	window_close
#endif
.Lreturn_in_c:
	end_masked
.Lreturn_in_c_unmasked:
	stp	x0, x1, [sp, #-RESULTS]!
	stp	x2, x3, [sp, #16]
	stp	x4, x5, [sp, #32]
	stp	x6, x7, [sp, #48]
	stp	x8, x18, [sp, #64]
	add	x0, sp, #RESULTS
	mov	x1, sp
	mov	x2, x29
	mov	x3, x14
	bl	cw_return_slow
	mov	x30, x0
	ldp	x8, x18, [sp, #64]
	ldp	x6, x7, [sp, #48]
	ldp	x4, x5, [sp, #32]
	ldp	x2, x3, [sp, #16]
	ldp	x0, x1, [sp], #RESULTS
	return_to_caller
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
	sub	w10, w10, #1
	cbz	w10, \to
.endm

/* The word before a gated function leads from its resume address to its gate. */
cw_function cw_gate_trampoline
	and	x10, x30, #-8
	ldr	x10, [x10, #-16]
	ldrb	w10, [x30, x10]
	cbnz	w10, 1f
	resume_function
1:	cw_follow_gate
	b	cw_common_trampoline
cw_end cw_gate_trampoline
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

cw_tables CW_EACH_TRAMPOLINE
