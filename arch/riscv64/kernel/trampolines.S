/* trampolines.S: the library's trampolines, told how this kernel finds its CPU and masks. */
#include "platform.h"

#define CW_RESTARTABLE	    K_RESTARTABLE
#define CW_LOAD_CPU(reg)    mv reg, gp
#define CW_LOAD_FROM_CPU(offset, reg) ld reg, offset(gp)
#define CW_READ_CLOCK(reg)  read_clock reg
#define CW_IRQ_SAVE(reg)    li reg, SIE_MASKABLE; csrrc reg, sie, reg
#define CW_IRQ_RESTORE(reg) csrw sie, reg

/*
 * A board whose `time` CSR traps gives BOARD_MTIME, the register behind it. SBI firmware may keep
 * that to itself, though, and emulate the CSR. So each read is listed with its replacement.
 */
.macro read_clock reg
#ifdef BOARD_MTIME
	.option	push
	.option	norvc
.Lread\@:
	lui	\reg, %hi(BOARD_MTIME)
	ld	\reg, %lo(BOARD_MTIME)(\reg)
	.pushsection .rodata.k_clock_reads, "a"
	.dword	.Lread\@
	rdtime	\reg
	nop
	.popsection
	.option	pop
#else
	rdtime	\reg
#endif
.endm

	.section .rodata.k_clock_reads, "a"
	.balign	8
clock_reads:

#include <callwake/trampolines.inc>

	.text
K_FUNCTION(k_clock)
	read_clock a0
	ret
K_END(k_clock)

#ifdef BOARD_MTIME
	.section .rodata.k_clock_reads, "a"
clock_reads_end:

/* On the boot CPU, while text is writable. Keeps a0 and a1, and uses no stack. */
	.text
K_FUNCTION(k_arch_choose_clock)
	lla	t0, .Lout_of_reach
	csrw	stvec, t0
	li	t0, BOARD_MTIME
	ld	t0, (t0)
	ret

	.balign	4
.Lout_of_reach:
	lla	t0, clock_reads
	lla	t1, clock_reads_end
1:	ld	t2, (t0)
	.irp offset, 0, 2, 4, 6				/* code is aligned only to 2 */
	lh	t3, 8 + \offset(t0)
	sh	t3, \offset(t2)
	.endr
	addi	t0, t0, 16
	bltu	t0, t1, 1b
	/* The other CPUs have not run any of this code yet. */
	fence.i
	ret
K_END(k_arch_choose_clock)
#endif
