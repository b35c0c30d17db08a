/*
 * trampolines.inc: where LoongArch sites go, and the recorders' fast paths.
 *
 * libcallwake.a holds one copy, for a single CPU, that masks interrupts. To replace it, include
 * this file in one assembly file of your own, after defining any of:
 *
 *   CW_RESTARTABLE        1: mask nothing, and rely on cw_trap_enter() to rewind
 *   CW_LOAD_CPU(reg)      reg = this CPU's struct cw_cpu
 *   CW_READ_CLOCK(reg)    reg = a count at port.clock_hz, the same on every CPU; must not trap
 *   CW_IRQ_SAVE(reg)      mask interrupts, keeping the old state in reg
 *   CW_IRQ_RESTORE(reg)   may change reg
 *
 * They change no other register. Trampolines are entered with t0 = the function's return address
 * and ra = the resume address, and change only t0-t7.
 */
#include <callwake/config.h>
#include <callwake/isa.h>
#include <callwake/layout.h>

#define CW_CSR_CRMD 0
#define CW_CRMD_IE  4

#ifndef CW_RESTARTABLE
#define CW_RESTARTABLE 0
#endif
#ifndef CW_LOAD_CPU
#define CW_IS_FOR_ONE_CPU 1
#define CW_LOAD_CPU(reg) la.pcrel reg, cw_only_cpu
#endif
#ifndef CW_READ_CLOCK
#define CW_READ_CLOCK(reg) rdtime.d reg, $zero
#endif
#ifndef CW_IRQ_SAVE
/* The saved enable bit is also the write mask, so neither does anything if it was clear. */
#define CW_IRQ_SAVE(reg) \
	csrrd reg, CW_CSR_CRMD; andi reg, reg, CW_CRMD_IE; csrxchg $zero, reg, CW_CSR_CRMD
#define CW_IRQ_RESTORE(reg) csrxchg reg, reg, CW_CSR_CRMD
#endif

#include <callwake/window.inc>

/* Between these, the code is as if never interrupted. It keeps its inputs and commits last. */
.macro window_open
#if CW_RESTARTABLE
	cw_window_start
#else
	CW_IRQ_SAVE($t7)
#endif
.endm

.macro window_leave
#if !CW_RESTARTABLE
	CW_IRQ_RESTORE($t7)
#endif
.endm

.macro window_close
#if CW_RESTARTABLE
	cw_window_end
#endif
	window_leave
.endm

/* Turns the CPU in t1 into its ring, and sets t2 = the next slot. */
.macro find_slot if_none
	ld.d	$t1, $t1, CW_CPU_RING
	ld.d	$t2, $t1, CW_RING_NEXT
	ld.d	$t3, $t1, CW_RING_LIMIT
	bgeu	$t2, $t3, \if_none
.endm

/* Stamps the slot at t2 and commits it to the ring at t1. */
.macro commit_slot
	CW_READ_CLOCK($t3)
	st.d	$t3, $t2, CW_SLOT_TIME
	addi.d	$t2, $t2, CW_SLOT_SIZE
	st.d	$t2, $t1, CW_RING_NEXT
.endm

/* Stores or loads a0-a7 and t8, as in a struct cw_regs at sp. */
.macro argument_registers op
	.irp n, 0,1,2,3,4,5,6,7
	\op	$a\n, $sp, \n * 8
	.endr
	\op	$t8, $sp, CW_REGS_T8
.endm

/* Completes the frame at t5 with a stack pointer and kind, and resumes. */
.macro hook_return sp_and_kind
	st.d	\sp_and_kind, $t5, CW_FRAME_SP
	move	$t1, $ra
	la.pcrel $ra, cw_return_trampoline
	jr	$t1
.endm

.macro load_thread reg
	window_open
	CW_LOAD_CPU(\reg)
	ld.d	\reg, \reg, CW_CPU_THREAD
	window_close
.endm

	.section .text.cw_trampolines, "ax"

cw_function cw_function_trampoline
	window_open
	CW_LOAD_CPU($t1)
	find_slot .Lentry_in_c
	st.w	$ra, $t2, CW_SLOT_WHAT
	st.w	$t0, $t2, CW_SLOT_DETAIL
	commit_slot
	window_close
	move	$t1, $ra
	move	$ra, $t0
	jr	$t1
cw_end cw_function_trampoline

cw_function cw_graph_trampoline
	window_open
	CW_LOAD_CPU($t1)
	ld.d	$t4, $t1, CW_CPU_THREAD
	find_slot .Lentry_in_c
	ld.d	$t5, $t4, CW_THREAD_TOP
	ld.d	$t3, $t4, CW_THREAD_LAST
	bgeu	$t5, $t3, .Lentry_in_c
	addi.w	$t3, $ra, CW_KIND_ENTRY
	st.w	$t3, $t2, CW_SLOT_WHAT
	st.w	$t0, $t2, CW_SLOT_DETAIL
	commit_slot
	window_close

	/* Reserve the frame, then fill it: an interrupt pushes above it. */
	addi.d	$t5, $t5, CW_FRAME_SIZE
	st.d	$t5, $t4, CW_THREAD_TOP
	st.d	$ra, $t5, CW_FRAME_SITE
	st.d	$t0, $t5, CW_FRAME_CALLER
	hook_return $sp
cw_end cw_graph_trampoline

#if CW_CONSOLE
cw_function cw_profile_trampoline
	window_open
	CW_LOAD_CPU($t1)
	ld.d	$t4, $t1, CW_CPU_THREAD
	pcalau12i $t1, %pc_hi20(cw_stops)
	ld.w	$t1, $t1, %pc_lo12(cw_stops)
	andi	$t1, $t1, CW_STOPS_PROFILE
	bnez	$t1, .Lentry_in_c
	ld.d	$t5, $t4, CW_THREAD_TOP
	ld.d	$t3, $t4, CW_THREAD_LAST
	addi.d	$t5, $t5, 2 * CW_FRAME_SIZE
	bltu	$t3, $t5, .Lentry_in_c
	ld.d	$t2, $t4, CW_THREAD_ACCOUNTED
	CW_READ_CLOCK($t3)
	window_close

	st.d	$t5, $t4, CW_THREAD_TOP
	st.d	$t3, $t5, CW_FRAME_SITE - CW_FRAME_SIZE
	st.d	$t2, $t5, CW_FRAME_CALLER - CW_FRAME_SIZE
	li.w	$t2, CW_FRAME_WORDS
	st.d	$t2, $t5, CW_FRAME_SP - CW_FRAME_SIZE
	ld.d	$t1, $t4, CW_THREAD_PROFILED
	st.d	$t1, $t5, CW_FRAME_DATA - CW_FRAME_SIZE
	st.d	$ra, $t5, CW_FRAME_SITE
	st.d	$t0, $t5, CW_FRAME_CALLER
	srli.d	$t3, $ra, CW_PROFILED_SHIFT
	li.w	$t2, 1
	sll.d	$t2, $t2, $t3
	or	$t1, $t1, $t2
	st.d	$t1, $t4, CW_THREAD_PROFILED
	addi.d	$t3, $sp, CW_FRAME_PROFILE
	hook_return $t3
cw_end cw_profile_trampoline
#else
	.set	cw_profile_trampoline, cw_common_trampoline
#endif

cw_function cw_leave_fast_path
.Lentry_in_c:
	window_leave
cw_end cw_leave_fast_path
	/* Falls through. */

/*
 * Two frame records keep both the function and its caller in a backtrace. Each is a frame pointer
 * and a return address, and a frame pointer points just past its record.
 */
#define THREAD		CW_REGS_SIZE
#define FUNCTION_RECORD ((THREAD + 8 + 15) & -16)
#define CALLER_RECORD	(FUNCTION_RECORD + 16)
#define FRAME		(CALLER_RECORD + 16)

/* Leaves t1 = where to go on. */
.macro restore_arguments
	ld.d	$fp, $sp, CALLER_RECORD
	ld.d	$ra, $sp, CW_REGS_CALLER
	ld.d	$t1, $sp, CW_REGS_PC
	argument_registers ld.d
	addi.d	$sp, $sp, FRAME
.endm

cw_function cw_common_trampoline
	move	$t1, $sp
	addi.d	$sp, $sp, -FRAME
	argument_registers st.d
	st.d	$fp, $sp, CW_REGS_FP
	st.d	$t1, $sp, CW_REGS_SP
	st.d	$t0, $sp, CW_REGS_CALLER
	st.d	$ra, $sp, CW_REGS_PC
	st.d	$fp, $sp, CALLER_RECORD
	st.d	$t0, $sp, CALLER_RECORD + 8
	st.d	$t1, $sp, FUNCTION_RECORD
	st.d	$ra, $sp, FUNCTION_RECORD + 8
	addi.d	$fp, $sp, FUNCTION_RECORD + 16

#if CW_HOOKS
	/* The usual case of cw_hook_dispatch(): in no hook yet, the real caller, a quick callback. */
	load_thread $t4
	ld.w	$t1, $t4, CW_THREAD_HOOK_DEPTH
	bnez	$t1, .Ldispatch
	la.pcrel $t1, cw_return_trampoline
	beq	$t0, $t1, .Ldispatch
	li.w	$t1, 1
	st.w	$t1, $t4, CW_THREAD_HOOK_DEPTH
	ld.d	$a0, $ra, -16
	ld.d	$t2, $a0, CW_HOOK_QUICK
	beqz	$t2, .Lnot_quick
	st.b	$t1, $t4, CW_THREAD_IN_CALLBACK
	st.d	$t4, $sp, THREAD
	move	$a1, $sp
	jirl	$ra, $t2, 0
	ld.d	$t4, $sp, THREAD
	/* [loongarch64-depth-cleared] Done with the subscriber; pairs with is_in_old_hook(). */
	dbar	0
	st.d	$zero, $t4, CW_THREAD_HOOK_DEPTH
	restore_arguments
	jr	$t1

.Lnot_quick:
	st.w	$zero, $t4, CW_THREAD_HOOK_DEPTH
.Ldispatch:
#endif
	move	$a0, $sp
	bl	cw_hook_dispatch
	move	$t2, $a0
	restore_arguments
	bnez	$t2, 1f
	jr	$t1

	/* On to a direct call, as if from the site. */
1:	move	$t0, $ra
	move	$ra, $t1
	jr	$t2
cw_end cw_common_trampoline

#define IRQ_STATE    16
#define RETURN_FRAME 32

.macro result_registers op
	\op	$a0, $sp, 0
	\op	$a1, $sp, 8
.endm

.macro return_to_a0
	move	$ra, $a0
	result_registers ld.d
	addi.d	$sp, $sp, RETURN_FRAME
	ret
.endm

/* A hooked function returns here. Keeps a0 and a1: larger results go through memory. */
cw_function cw_return_trampoline
	window_open
	CW_LOAD_CPU($t1)
	ld.d	$t4, $t1, CW_CPU_THREAD
	ld.d	$t5, $t4, CW_THREAD_TOP
	ld.d	$t6, $t5, CW_FRAME_SP
	bne	$t6, $sp, .Lreturn_in_c
	find_slot .Lreturn_in_c
	ld.d	$t3, $t5, CW_FRAME_SITE
	ld.d	$ra, $t5, CW_FRAME_CALLER
	addi.w	$t3, $t3, CW_KIND_EXIT
	st.w	$t3, $t2, CW_SLOT_WHAT
	commit_slot
	window_close

	addi.d	$t5, $t5, -CW_FRAME_SIZE
	st.d	$t5, $t4, CW_THREAD_TOP
	ret

.Lreturn_in_c:
	window_leave
	addi.d	$sp, $sp, -RETURN_FRAME
	result_registers st.d
#if CW_CONSOLE
	addi.d	$t6, $t6, -RETURN_FRAME - CW_FRAME_PROFILE
	beq	$t6, $sp, .Lprofiled
.Lany_return:
#endif
	addi.d	$a0, $sp, RETURN_FRAME
	move	$a1, $sp
	move	$a2, $fp
	move	$a3, $t4
	bl	cw_return_slow
	return_to_a0
cw_end cw_return_trampoline

#if CW_CONSOLE
cw_function cw_profiled_return
.Lprofiled:
	CW_IRQ_SAVE($t7)
	CW_LOAD_CPU($a2)
	ld.d	$a2, $a2, CW_CPU_RING
	ld.d	$a2, $a2, CW_RING_TALLIES
	beqz	$a2, 1f
	st.d	$t7, $sp, IRQ_STATE
	move	$a0, $t4
	move	$a1, $t5
	CW_READ_CLOCK($a3)
	ld.d	$t1, $a2, CW_TALLIES_END_CALL
	jirl	$ra, $t1, 0
	ld.d	$t7, $sp, IRQ_STATE
	CW_IRQ_RESTORE($t7)
	return_to_a0

1:	CW_IRQ_RESTORE($t7)
	b	.Lany_return
cw_end cw_profiled_return
#endif

/* The same macros, for the library's C. */

cw_function cw_this_thread
	load_thread $a0
	ret
cw_end cw_this_thread

cw_function cw_this_cpu
	CW_LOAD_CPU($a0)
	ret
cw_end cw_this_cpu

cw_function cw_clock
	CW_READ_CLOCK($a0)
	ret
cw_end cw_clock

cw_function cw_irq_save
	CW_IRQ_SAVE($a0)
	ret
cw_end cw_irq_save

cw_function cw_irq_restore
	CW_IRQ_RESTORE($a0)
	ret
cw_end cw_irq_restore

cw_function cw_trampoline_traits
	li.w	$a0, CW_TRAITS
	ret
cw_end cw_trampoline_traits

cw_tables cw_common_trampoline, cw_function_trampoline, cw_graph_trampoline, cw_profile_trampoline
