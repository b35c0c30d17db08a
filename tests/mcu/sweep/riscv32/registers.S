/* registers.S: patterns in all registers, and the switch of tasks. */
#define FRAME 128

	.option	arch, +zicsr
	.text

.macro function name
	.globl	\name
	.type	\name, %function
\name:
.endm

.macro end name
	.size	\name, . - \name
.endm

/* Stores or loads the registers in consecutive words of the stack. */
.macro each_word op, offset, first, rest:vararg
	\op	\first, \offset(sp)
	.ifnb	\rest
	each_word \op, \offset+4, \rest
	.endif
.endm

#define KEPT	  s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
#define ARGUMENTS a0, a1, a2, a3, a4, a5, a6, a7, t2, t3, t4, t5, t6

/* The Nth of those holds N + 1 in each byte. Keeps them all. */
.macro check_first count
	addi	sp, sp, -FRAME
	each_word sw, 0, KEPT, ARGUMENTS, ra
	mv	a0, sp
	li	a1, \count
	li	a2, 1
	call	check_registers
	each_word lw, 0, KEPT, ARGUMENTS, ra
	addi	sp, sp, FRAME
.endm

function probed
	.rept	6
	c.nop
	.endr
	check_first 25
	ret
end probed

function call_probed
	addi	sp, sp, -FRAME
	each_word sw, 0, KEPT, ra
	.set	.Lpattern, 0
	.irp	reg, KEPT, ARGUMENTS
	.set	.Lpattern, .Lpattern + 0x01010101
	li	\reg, .Lpattern
	.endr
	jal	probed
	check_first 14
	each_word lw, 0, KEPT, ra
	addi	sp, sp, FRAME
	ret
end call_probed

function spin
	andi	t0, a0, 1
	beqz	t0, 1f
	addi	a0, a0, -1
1:	addi	a0, a0, -2
	bgtz	a0, 1b
	ret
end spin

/* A context is sp, ra, the kept registers, mepc and mstatus. Interrupts are masked. */
function switch_tasks
	mv	t0, sp
	addi	sp, sp, -FRAME
	csrr	t1, mepc
	csrr	t2, mstatus
	each_word sw, 0, t0, ra, KEPT, t1, t2
	mv	a0, sp
	call	choose_task
	each_word lw, 0, t0, ra, KEPT, t1, t2
	csrw	mepc, t1
	csrw	mstatus, t2
	mv	sp, t0
	ret
end switch_tasks

function begin_task
	csrsi	mstatus, 8
	jr	s0
end begin_task
