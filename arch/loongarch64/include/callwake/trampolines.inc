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

.macro begin_masked
#if !CW_RESTARTABLE
	CW_IRQ_SAVE($t7)
#endif
.endm

.macro end_masked
#if !CW_RESTARTABLE
	CW_IRQ_RESTORE($t7)
#endif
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

/* The function's return takes the site's entry off the return predictor, and ours the caller's. */
.macro hook_return
	move	$t1, $ra
	la.pcrel $ra, cw_return_trampoline
	jr	$t1
.endm

.macro load_thread reg
	begin_masked
	window_open
	CW_LOAD_CPU(\reg)
	ld.d	\reg, \reg, CW_CPU_THREAD
	window_close
	end_masked
.endm

	.section .text.cw_trampolines, "ax"

cw_function cw_function_trampoline
	begin_masked
	window_open
	CW_LOAD_CPU($t1)
	find_slot .Lentry_without_room
	st.w	$ra, $t2, CW_SLOT_WHAT
	st.w	$t0, $t2, CW_SLOT_DETAIL
	commit_slot
	window_close
	end_masked
	move	$t1, $ra
	move	$ra, $t0
	jr	$t1
cw_end cw_function_trampoline

/* Records an entry, and leaves t3 = its time, and t5 = its frame, which lacks the `sp`. */
.macro record_entry if_no_room
	begin_masked
	window_open
	CW_LOAD_CPU($t1)
	ld.d	$t4, $t1, CW_CPU_THREAD
	find_slot \if_no_room
	ld.d	$t5, $t4, CW_THREAD_TOP
	ld.d	$t3, $t4, CW_THREAD_LAST
	bgeu	$t5, $t3, .Lentry_in_c
	addi.w	$t3, $ra, CW_KIND_ENTRY
	st.w	$t3, $t2, CW_SLOT_WHAT
	st.w	$t0, $t2, CW_SLOT_DETAIL
	commit_slot
	window_close
	end_masked

	/* Reserve the frame, then fill it: an interrupt pushes above it. */
	addi.d	$t5, $t5, CW_FRAME_SIZE
	st.d	$t5, $t4, CW_THREAD_TOP
	st.d	$ra, $t5, CW_FRAME_SITE
	st.d	$t0, $t5, CW_FRAME_CALLER
.endm

cw_function cw_graph_trampoline
	record_entry .Lentry_without_room
	st.d	$sp, $t5, CW_FRAME_SP
	hook_return
cw_end cw_graph_trampoline

/* Leaves reg = whether the user has stopped the recording. */
.macro load_stops reg
	pcalau12i \reg, %pc_hi20(cw_stops)
	ld.w	\reg, \reg, %pc_lo12(cw_stops)
	andi	\reg, \reg, CW_STOPS_BY_USER
.endm

cw_function cw_leave_fast_path
	/* Once a ring has noted a pause, calls need do nothing. */
.Lentry_without_room:
	window_open
	CW_LOAD_CPU($t1)
	ld.d	$t1, $t1, CW_CPU_RING
	ld.w	$t1, $t1, CW_RING_IS_OPEN
	load_stops $t2
	window_close
	bnez	$t1, .Lentry_in_c
	beqz	$t2, .Lentry_in_c
.Lpass:
	end_masked
	move	$t1, $ra
	/* Only a jump through ra takes the site's entry off the return predictor. */
	pcaddi	$ra, 2
	ret
	move	$ra, $t0
	jr	$t1

.Lentry_in_c:
	end_masked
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
#if CW_COVER
	andi	$t2, $a0, 1
	bnez	$t2, .Lnot_quick
#endif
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
	bl	cw_enter_slow
	move	$t2, $a0
	restore_arguments
	bnez	$t2, 1f
	jr	$t1

	/* On to a direct call, as if from the site. */
1:	move	$t0, $ra
	move	$ra, $t1
	jr	$t2
cw_end cw_common_trampoline

#define RESULTS 16

/* A hooked function returns here. Keeps a0 and a1: larger results go through memory. */
cw_function cw_return_trampoline
	begin_masked
.Lreturn:
	window_open
	CW_LOAD_CPU($t1)
	ld.d	$t4, $t1, CW_CPU_THREAD
	ld.d	$t5, $t4, CW_THREAD_TOP
	ld.d	$t6, $t5, CW_FRAME_SP
	bne	$t6, $sp, .Lother_return
	find_slot .Lreturn_in_c
	ld.wu	$t3, $t5, CW_FRAME_SITE
	ld.d	$ra, $t5, CW_FRAME_CALLER
	addi.d	$t3, $t3, CW_KIND_EXIT
	st.d	$t3, $t2, CW_SLOT_WHAT			/* and CW_PATH_PLAIN */
	commit_slot
	window_close
	end_masked

	addi.d	$t5, $t5, -CW_FRAME_SIZE
	st.d	$t5, $t4, CW_THREAD_TOP
	ret

	/* The other kinds of frame go on with t1 = the CPU, t4 = the thread and t5 = its top. */
.Lother_return:
#if CW_CONSOLE
	window_open .Lreturn
	addi.d	$t2, $sp, CW_FRAME_HELD
	beq	$t6, $t2, .Lheld_return
	addi.d	$t2, $sp, CW_FRAME_PROFILE
	beq	$t6, $t2, .Lprofiled_return
	addi.d	$t2, $sp, CW_FRAME_FILTERED
	beq	$t6, $t2, .Lfiltered_return
	addi.d	$t2, $sp, CW_FRAME_WATCHED
	beq	$t6, $t2, .Lwatched_return
	window_close
#endif
.Lreturn_in_c:
	end_masked
.Lreturn_in_c_unmasked:
	addi.d	$sp, $sp, -RESULTS
	st.d	$a0, $sp, 0
	st.d	$a1, $sp, 8
	addi.d	$a0, $sp, RESULTS
	move	$a1, $sp
	move	$a2, $fp
	move	$a3, $t4
	bl	cw_return_slow
	move	$ra, $a0
	ld.d	$a0, $sp, 0
	ld.d	$a1, $sp, 8
	addi.d	$sp, $sp, RESULTS
	ret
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
	addi.d	$t1, $t1, -1
	beqz	$t1, \to
.endm

/* The word before a gated function leads from its resume address to its gate. */
cw_function cw_gate_trampoline
	ld.d	$t1, $ra, -16
	ldx.bu	$t1, $ra, $t1
	bnez	$t1, 1f
	move	$t1, $ra
	move	$ra, $t0
	jr	$t1
1:	cw_follow_gate
	b	cw_common_trampoline
cw_end cw_gate_trampoline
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

cw_tables CW_EACH_TRAMPOLINE
