/*
 * trampolines.inc: where RV32 sites go, and the recorders' fast paths.
 *
 *         compiled  not gated  gated
 *   +0    nops      j .+12     lui t1, %hi(gate)
 *   +4    nops      nops       lbu t1, %lo(gate)(t1)
 *   +8    nops      nops       jal t0, cw_gate_trampoline
 *
 * libcallwake.a holds one copy, for machine mode. To replace it, include this file in one assembly
 * file of your own, after defining any of:
 *
 *   CW_READ_CLOCK(reg)    reg = a count at port.clock_hz; the default is mcycle
 *   CW_IRQ_SAVE(reg)      mask interrupts, keeping the old state in reg
 *   CW_IRQ_RESTORE(reg)
 *
 * They change no other register. Only t0 and t1 are free at a site.
 */
#include <callwake/config.h>
#include <callwake/function.inc>
#include <callwake/layout.h>

#define MSTATUS_MIE 8

/* Spelt out, so that -march need not name Zicsr. The last operand is the CSR, sign-extended. */
#ifndef CW_READ_CLOCK
#define CW_READ_CLOCK(reg) .insn i SYSTEM, 2, reg, zero, 0xb00 - 0x1000 /* csrr reg, mcycle */
#endif
#ifndef CW_IRQ_SAVE
/* csrrci reg, mstatus, MIE; and csrs mstatus, reg */
#define CW_IRQ_SAVE(reg)    .insn i SYSTEM, 7, reg, x8, 0x300; andi reg, reg, MSTATUS_MIE
#define CW_IRQ_RESTORE(reg) .insn i SYSTEM, 2, zero, reg, 0x300
#endif

/* Stores or loads the registers in consecutive words of the stack. */
.macro each_word op, offset, first, rest:vararg
	\op	\first, \offset(sp)
	.ifnb	\rest
	each_word \op, \offset+4, \rest
	.endif
.endm

/* Makes a record of a2 in the ring at a3. Changes a4, a5 and t1. */
.macro record at_limit
	CW_IRQ_SAVE(t1)
	lw	a4, CW_RING_NEXT(a3)
	lw	a5, CW_RING_LIMIT(a3)
	bgeu	a4, a5, \at_limit
	CW_READ_CLOCK(a5)
	sw	a5, CW_SLOT_TIME(a4)
	sw	a2, CW_SHORT_SLOT_WHAT(a4)
	addi	a4, a4, CW_SHORT_SLOT_SIZE
	sw	a4, CW_RING_NEXT(a3)
	CW_IRQ_RESTORE(t1)
.endm

#define SPILL_SIZE 16
#define FRAME	   ((CW_REGS_SIZE + 15) & -16)

.macro spill
	addi	sp, sp, -SPILL_SIZE
	each_word sw, 0, a2, a3, a4, a5
	lui	a3, %hi(cw_only_cpu)
.endm

.macro unspill
	each_word lw, 0, a2, a3, a4, a5
	addi	sp, sp, SPILL_SIZE
.endm

/* A struct cw_regs, but for its `sp`. */
.macro arguments op
	each_word \op, 0, a0, a1, a2, a3, a4, a5
	\op	t2, CW_REGS_T2(sp)
#ifndef __riscv_32e
	each_word \op, 6 * 4, a6, a7
	each_word \op, CW_REGS_T2 + 4, t3, t4, t5, t6
#endif
	\op	s0, CW_REGS_FP(sp)
	\op	ra, CW_REGS_CALLER(sp)
	\op	t0, CW_REGS_PC(sp)
.endm

	.section .text.cw_trampolines, "ax"
	/* Nothing here may rely on gp, which a handler may have yet to set. */
	.option	push
	.option	norelax

/* Entered with t1 = the gate, t0 = the resume address, and ra = the function's return address. */
cw_function cw_gate_trampoline
	bnez	t1, .Lopen
	jr	t0

.Lopen:
	addi	t1, t1, -CW_GATE_GRAPH
	bgtz	t1, .Lcommon
	spill
	slli	a2, t0, CW_SITE_SHIFT
	bnez	t1, .Lrecord

	/* Reserve the frame, then fill it: an interrupt pushes above it. */
	lw	a5, %lo(cw_only_cpu + CW_CPU_THREAD)(a3)
	lw	a4, CW_THREAD_TOP(a5)
	lw	t1, CW_THREAD_LAST(a5)
	bgeu	a4, t1, .Lno_frame
	addi	a4, a4, CW_FRAME_SIZE
	sw	a4, CW_THREAD_TOP(a5)
	addi	t1, sp, SPILL_SIZE
	sw	t0, CW_FRAME_SITE(a4)
	sw	ra, CW_FRAME_CALLER(a4)
	sw	t1, CW_FRAME_SP(a4)
	lla	ra, cw_return_trampoline
	addi	a2, a2, CW_KIND_ENTRY
.Lrecord:
	lw	a3, %lo(cw_only_cpu + CW_CPU_RING)(a3)
	record	.Lentry_at_limit
.Lresume:
	unspill
	jr	t0

.Lno_frame:
	addi	a2, a2, CW_KIND_NOTE
	j	.Lentry_in_c
.Lentry_at_limit:
	CW_IRQ_RESTORE(t1)
.Lentry_in_c:
	addi	sp, sp, -FRAME
	arguments sw
	mv	a0, a2
	call	cw_record_at_limit
	arguments lw
	addi	sp, sp, FRAME
	j	.Lresume

	/* All else is done in C. */
.Lcommon:
#if CW_SHARING
	mv	t1, sp
	addi	sp, sp, -FRAME
	arguments sw
	sw	t1, CW_REGS_SP(sp)
	mv	a0, sp
	call	cw_enter_slow
	arguments lw
	addi	sp, sp, FRAME
#endif
	jr	t0
cw_end cw_gate_trampoline

#define RESULTS 16

.macro results op
	each_word \op, 0, a0, a1, ra
.endm

/* A hooked function returns here. Keeps a0 and a1. */
cw_function cw_return_trampoline
	lui	a3, %hi(cw_only_cpu)
	lw	a5, %lo(cw_only_cpu + CW_CPU_THREAD)(a3)
	lw	a4, CW_THREAD_TOP(a5)
	lw	t1, CW_FRAME_SP(a4)
	bne	t1, sp, .Lother_return
	lw	a2, CW_FRAME_SITE(a4)
	lw	ra, CW_FRAME_CALLER(a4)
	addi	a4, a4, -CW_FRAME_SIZE
	sw	a4, CW_THREAD_TOP(a5)
	slli	a2, a2, CW_SITE_SHIFT
	addi	a2, a2, CW_KIND_EXIT
	lw	a3, %lo(cw_only_cpu + CW_CPU_RING)(a3)
	record	.Lexit_at_limit
	ret

.Lexit_at_limit:
	CW_IRQ_RESTORE(t1)
	addi	sp, sp, -RESULTS
	results	sw
	mv	a0, a2
	call	cw_record_at_limit
	j	.Lleave

.Lother_return:
	addi	sp, sp, -RESULTS
	results	sw
	addi	a0, sp, RESULTS
	mv	a1, sp
	mv	a2, s0
	mv	a3, a5
	call	cw_return_slow
	sw	a0, 2 * 4(sp)
.Lleave:
	results	lw
	addi	sp, sp, RESULTS
	ret
cw_end cw_return_trampoline

cw_function cw_irq_save
	CW_IRQ_SAVE(a0)
	ret
cw_end cw_irq_save

cw_function cw_irq_restore
	CW_IRQ_RESTORE(a0)
	ret
cw_end cw_irq_restore

cw_function cw_read_counter
	CW_READ_CLOCK(a0)
	ret
cw_end cw_read_counter

cw_function cw_trampoline_traits
	li	a0, 0
	ret
cw_end cw_trampoline_traits

	.option	pop
