/*
 * trampolines.inc: where RISC-V sites go, and the recorders' fast paths.
 *
 * libcallwake.a holds one copy, for a single CPU in S-mode, that masks interrupts. To replace it,
 * include this file in one assembly file of your own, after defining any of:
 *
 *   CW_RESTARTABLE        1: mask nothing, and rely on cw_trap_enter() to rewind
 *   CW_MACHINE_MODE       1: mask through mstatus, not sstatus
 *   CW_LOAD_CPU(reg)      reg = this CPU's struct cw_cpu
 *   CW_LOAD_FROM_CPU(offset, reg)  reg = a word of it; a short cut where a register points there
 *   CW_READ_CLOCK(reg)    reg = a count at port.clock_hz, the same on every CPU; must not trap,
 *                         so load mtime on a chip whose firmware emulates the `time` CSR
 *   CW_IRQ_SAVE(reg)      mask interrupts, keeping the old state in reg
 *   CW_IRQ_RESTORE(reg)
 *
 * They change no other register. Trampolines are entered with ra = the function's return address
 * and t0 = the resume address. Only t1 is free there, so they spill whatever else they use.
 */
#include <callwake/config.h>
#include <callwake/isa.h>
#include <callwake/layout.h>

#ifndef CW_MACHINE_MODE
#define CW_MACHINE_MODE 0
#endif
#if CW_MACHINE_MODE
#define CW_STATUS    mstatus
#define CW_STATUS_IE 8
#define CW_TVEC	     mtvec
#define CW_EPC	     mepc
#else
#define CW_STATUS    sstatus
#define CW_STATUS_IE 2
#define CW_TVEC	     stvec
#define CW_EPC	     sepc
#endif

#ifndef CW_RESTARTABLE
#define CW_RESTARTABLE 0
#endif
#ifndef CW_LOAD_CPU
#define CW_IS_FOR_ONE_CPU 1
#define CW_LOAD_CPU(reg) lla reg, cw_only_cpu
#endif
#ifndef CW_LOAD_FROM_CPU
#define CW_LOAD_FROM_CPU(offset, reg) CW_LOAD_CPU(reg); ld reg, offset(reg)
#endif
#ifndef CW_READ_CLOCK
#define CW_READ_CLOCK(reg) rdtime reg
#endif
#ifndef CW_IRQ_SAVE
#define CW_IRQ_SAVE(reg)    csrrci reg, CW_STATUS, CW_STATUS_IE; andi reg, reg, CW_STATUS_IE
#define CW_IRQ_RESTORE(reg) csrs CW_STATUS, reg
#define CW_MASKS_SUPERVISOR (!CW_MACHINE_MODE)
#else
#define CW_MASKS_SUPERVISOR 0
#endif

#include <callwake/window.inc>

.macro begin_masked
#if !CW_RESTARTABLE
	CW_IRQ_SAVE(t3)
#endif
.endm

.macro end_masked
#if !CW_RESTARTABLE
	CW_IRQ_RESTORE(t3)
#endif
.endm

/* Stores or loads the registers in consecutive words of the stack. */
.macro each_word op, offset, first, rest:vararg
	\op	\first, \offset(sp)
	.ifnb	\rest
	each_word \op, \offset+8, \rest
	.endif
.endm

#define SPILL_SIZE 48
#define SPARE_WORD 32 /* in that space */

.macro spill registers:vararg
	addi	sp, sp, -SPILL_SIZE
	each_word sd, 0, \registers
#if !CW_RESTARTABLE
	sd	t3, SPILL_SIZE - 8(sp)
#endif
.endm

.macro unspill registers:vararg
#if !CW_RESTARTABLE
	ld	t3, SPILL_SIZE - 8(sp)
#endif
	each_word ld, 0, \registers
	addi	sp, sp, SPILL_SIZE
.endm

/* For a trampoline that needs no register but t1, and the one that holds the mask. */
.macro spill_mask
#if !CW_RESTARTABLE
	addi	sp, sp, -16
	sd	t3, 0(sp)
#endif
.endm

.macro unspill_mask
#if !CW_RESTARTABLE
	ld	t3, 0(sp)
	addi	sp, sp, 16
#endif
.endm

/* slot = the next one of the ring at t1. */
.macro find_slot slot, scratch, if_full
	ld	\slot, CW_RING_NEXT(t1)
	ld	\scratch, CW_RING_LIMIT(t1)
	bgeu	\slot, \scratch, \if_full
.endm

/* Stamps the slot and commits it to the ring at t1. */
.macro commit_slot slot, scratch
	CW_READ_CLOCK(\scratch)
	sd	\scratch, CW_SLOT_TIME(\slot)
	addi	\slot, \slot, CW_SLOT_SIZE
	sd	\slot, CW_RING_NEXT(t1)
.endm

.macro load_thread reg
	begin_masked
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, \reg)
	window_close
	end_masked
.endm

/* Once a ring has noted a pause, calls need do nothing. Changes t1. */
.macro branch_unless_paused to
	window_open
	CW_LOAD_CPU(t1)
	ld	t1, CW_CPU_RING(t1)
	lw	t1, CW_RING_IS_OPEN(t1)
	bnez	t1, \to
	lw	t1, cw_stops
	window_close
	andi	t1, t1, CW_STOPS_BY_USER
	beqz	t1, \to
.endm

	.section .text.cw_trampolines, "ax"

/* Sites call this table. It is there twice, so that any site's window holds one copy whole. */
cw_function cw_jump_table
	.option	push
	.option	norvc
	.option	norelax
	.rept	2
	.irp	trampoline, CW_EACH_TRAMPOLINE
	j	\trampoline
	.endr
	.endr
	.option	pop
cw_end cw_jump_table

cw_function cw_function_trampoline
	spill	a0, a1
	begin_masked
	window_open
	CW_LOAD_CPU(t1)
	ld	t1, CW_CPU_RING(t1)
	find_slot a0, a1, .Lcall_without_room
	sw	t0, CW_SLOT_WHAT(a0)
	sw	ra, CW_SLOT_DETAIL(a0)
	commit_slot a0, a1
	window_close
	end_masked
	unspill	a0, a1
	jr	t0

	/* The others leave this way too, since nothing may follow the graph's last call. */
.Lentry_without_room:
	ld	a2, 2 * 8(sp)
.Lcall_without_room:
	branch_unless_paused .Lcall_in_c
.Lpass:
	end_masked
	unspill	a0, a1
	jr	t0

.Lentry_in_c:
	ld	a2, 2 * 8(sp)
.Lcall_in_c:
	end_masked
	unspill	a0, a1
	j	cw_common_trampoline
cw_end cw_function_trampoline

/* Two frame records keep both the function and its caller in a backtrace. */
#define RECORDS ((CW_REGS_SIZE + 15) & -16)
#define FRAME	(RECORDS + 32)

.macro arguments op
	each_word \op, 0, a0, a1, a2, a3, a4, a5, a6, a7
	each_word \op, CW_REGS_T2, t2, t3, t4, t5, t6
	\op	s0, CW_REGS_FP(sp)
	\op	ra, CW_REGS_CALLER(sp)
	\op	t0, CW_REGS_PC(sp)
.endm

cw_function cw_common_trampoline
	mv	t1, sp
	addi	sp, sp, -FRAME
	arguments sd
	sd	t1, CW_REGS_SP(sp)
	each_word sd, RECORDS, t1, t0, s0, ra
	addi	s0, sp, RECORDS + 16

#if CW_HOOKS
	/* The usual case of cw_hook_dispatch(): in no hook yet, the real caller, a quick callback. */
	load_thread a2
	lw	a3, CW_THREAD_HOOK_DEPTH(a2)
	bnez	a3, .Ldispatch
	lla	a3, cw_return_trampoline
	beq	a3, ra, .Ldispatch
	li	a3, 1
	sw	a3, CW_THREAD_HOOK_DEPTH(a2)
	ld	a0, -16(t0)
#if CW_COVER
	andi	a4, a0, 1
	bnez	a4, .Lnot_quick
#endif
	ld	a4, CW_HOOK_QUICK(a0)
	beqz	a4, .Lnot_quick
	sb	a3, CW_THREAD_IN_CALLBACK(a2)
	mv	a1, sp
	jalr	a4
	load_thread a2
	/* [riscv64-depth-cleared] Done with the subscriber; pairs with is_in_old_hook(). */
	fence	rw, w
	sd	zero, CW_THREAD_HOOK_DEPTH(a2)
	arguments ld
	addi	sp, sp, FRAME
	jr	t0

.Lnot_quick:
	sw	zero, CW_THREAD_HOOK_DEPTH(a2)
.Ldispatch:
#endif
	mv	a0, sp
	call	cw_enter_slow
	mv	t1, a0
	arguments ld
	addi	sp, sp, FRAME
	bnez	t1, 1f
	jr	t0

	/* On to a direct call, as if from the site. */
1:	jr	t1
cw_end cw_common_trampoline

/* Records an entry, and leaves a1 = its time, and t1 = its frame, which is only reserved. */
.macro record_entry if_no_room
	spill	a0, a1, a2
	begin_masked
	window_open
	CW_LOAD_CPU(t1)
	ld	a2, CW_CPU_THREAD(t1)
	ld	t1, CW_CPU_RING(t1)
	ld	a0, CW_THREAD_TOP(a2)
	ld	a1, CW_THREAD_LAST(a2)
	bgeu	a0, a1, \if_no_room
	find_slot a0, a1, \if_no_room
	addi	a1, t0, CW_KIND_ENTRY
	sw	a1, CW_SLOT_WHAT(a0)
	sw	ra, CW_SLOT_DETAIL(a0)
	commit_slot a0, a1
	window_close
	end_masked

	/* Reserve the frame, then fill it: an interrupt pushes above it. */
	ld	t1, CW_THREAD_TOP(a2)
	addi	t1, t1, CW_FRAME_SIZE
	sd	t1, CW_THREAD_TOP(a2)
.endm

cw_function cw_graph_trampoline
	record_entry .Lentry_without_room
	unspill	a0, a1, a2
	sd	t0, CW_FRAME_SITE(t1)
	sd	ra, CW_FRAME_CALLER(t1)
	sd	sp, CW_FRAME_SP(t1)
	/* Links to the return trampoline. A return predictor takes it for a pop and a push. */
.Lhook_return:
	jalr	ra, 0(t0)
cw_end cw_graph_trampoline

#define RESULTS 16

/* A hooked function returns here, so no alignment may come between. Keeps a0 and a1. */
	.globl	cw_return_trampoline
	.type	cw_return_trampoline, %function
cw_return_trampoline:
	begin_masked
.Lreturn:
	window_open
	CW_LOAD_CPU(t1)
	ld	t4, CW_CPU_THREAD(t1)
	ld	t5, CW_THREAD_TOP(t4)
	ld	t0, CW_FRAME_SP(t5)
	bne	t0, sp, .Lother_return
	ld	t1, CW_CPU_RING(t1)
	find_slot t6, t2, .Lreturn_in_c
	lwu	t0, CW_FRAME_SITE(t5)
	addi	t0, t0, CW_KIND_EXIT
	sd	t0, CW_SLOT_WHAT(t6)			/* and CW_PATH_PLAIN */
	commit_slot t6, t0
	window_close
	end_masked

	ld	ra, CW_FRAME_CALLER(t5)
	addi	t5, t5, -CW_FRAME_SIZE
	sd	t5, CW_THREAD_TOP(t4)
	ret

	/* The other kinds of frame go on with t1 = the CPU, t4 = the thread and t5 = its top. */
.Lother_return:
#if CW_CONSOLE
	window_open .Lreturn
	addi	t2, sp, CW_FRAME_HELD
	beq	t0, t2, .Lheld_return
	addi	t2, sp, CW_FRAME_PROFILE
	beq	t0, t2, .Lprofiled_return
	addi	t2, sp, CW_FRAME_FILTERED
	beq	t0, t2, .Lfiltered_return
	addi	t2, sp, CW_FRAME_WATCHED
	beq	t0, t2, .Lwatched_return
	window_close
#endif
.Lreturn_in_c:
	end_masked
.Lreturn_in_c_unmasked:
	addi	sp, sp, -RESULTS
	each_word sd, 0, a0, a1
	addi	a0, sp, RESULTS
	mv	a1, sp
	mv	a2, s0
	mv	a3, t4
	call	cw_return_slow
	mv	ra, a0
	each_word ld, 0, a0, a1
	addi	sp, sp, RESULTS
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
	addi	t1, t1, -1
	bnez	t1, 2f
	j	\to
2:
.endm

/* The word before a gated function leads from its resume address to its gate. */
cw_function cw_gate_trampoline
	ld	t1, -16(t0)
	add	t1, t1, t0
	lbu	t1, 0(t1)
	bnez	t1, 1f
	jr	t0
1:	cw_follow_gate
	j	cw_common_trampoline
cw_end cw_gate_trampoline
#endif

/* The same macros, for the library's C. */

cw_function cw_this_thread
	load_thread a0
	ret
cw_end cw_this_thread

cw_function cw_this_cpu
	CW_LOAD_CPU(a0)
	ret
cw_end cw_this_cpu

cw_function cw_clock
	CW_READ_CLOCK(a0)
	ret
cw_end cw_clock

cw_function cw_irq_save
	CW_IRQ_SAVE(a0)
	ret
cw_end cw_irq_save

cw_function cw_irq_restore
	CW_IRQ_RESTORE(a0)
	ret
cw_end cw_irq_restore

cw_function cw_trampoline_traits
	li	a0, CW_TRAITS
#if CW_MASKS_SUPERVISOR
	/*
	 * Nothing tells the mode without a trap. But `sie` takes only the interrupts that machine
	 * mode has delegated, and a firmware that stays in machine mode delegates none.
	 */
	CW_IRQ_SAVE(t1)
	li	t0, -1
	csrrw	t0, sie, t0
	csrrw	t0, sie, t0
	CW_IRQ_RESTORE(t1)
	bnez	t0, 1f
	ori	a0, a0, CW_TRAIT_MASKS_NOTHING
1:
#endif
	ret
cw_end cw_trampoline_traits

	.section .text.cw_clock_traps, "ax"

/* For `selftest`: reads the clock with a trap vector of its own, and no interrupt enabled. */
cw_function cw_clock_traps
	csrrci	t0, CW_STATUS, CW_STATUS_IE
	csrr	t1, CW_EPC
	lla	t2, 1f
	csrrw	t2, CW_TVEC, t2
	li	a0, 1
	CW_READ_CLOCK(a1)
	li	a0, 0
	.balign	4
1:	csrw	CW_TVEC, t2
	csrw	CW_EPC, t1
	csrw	CW_STATUS, t0
	ret
cw_end cw_clock_traps

cw_tables cw_jump_table, cw_jump_table+4, cw_jump_table+8, cw_jump_table+12, \
	cw_jump_table+16, cw_jump_table+20, cw_jump_table+24, cw_jump_table+28, cw_jump_table+32
