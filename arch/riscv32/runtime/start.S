/* start.S: reset, and the one entry for all traps. */
#define FRAME 64

.macro caller_saved op
	.set	.Loffset, 0
	.irp	reg, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
	\op	\reg, .Loffset(sp)
	.set	.Loffset, .Loffset + 4
	.endr
.endm

	.option	arch, +zicsr
	.section .vectors, "ax"
	.globl	rt_reset
	.type	rt_reset, %function
rt_reset:
	csrci	mstatus, 8
	lla	sp, rt_stack_top
	lla	t0, rt_trap_entry
	csrw	mtvec, t0
	call	cw_close_gates
	tail	rt_start
	.size	rt_reset, . - rt_reset

	/* After a fault the stack may be what is wrong, and nothing returns to it. */
	.balign	4
	.type	rt_trap_entry, %function
rt_trap_entry:
	csrw	mscratch, t0
	csrr	t0, mcause
	bgez	t0, 1f
	csrr	t0, mscratch
	addi	sp, sp, -FRAME
	caller_saved sw
	call	rt_interrupt
	caller_saved lw
	addi	sp, sp, FRAME
	mret

1:	lla	sp, rt_stack_top
	mv	a0, t0
	csrr	a1, mepc
	tail	rt_exception
	.size	rt_trap_entry, . - rt_trap_entry

	/* Semihosting's call to exit. The three instructions must be long, and in one page. */
	.globl	rt_leave_emulator
	.type	rt_leave_emulator, %function
rt_leave_emulator:
	li	a0, 0x18
	li	a1, 0x20026
	.balign	16
	.option	norvc
	slli	zero, zero, 0x1f
	ebreak
	srai	zero, zero, 7
	ret
	.size	rt_leave_emulator, . - rt_leave_emulator
