/* trampolines.S: the library's trampolines, told how this kernel finds its CPU and masks. */
#include <callwake/alternative.h>

#include "platform.h"

#define MTIME_IS_OUT_OF_REACH 0 /* a feature, for the alternatives */

#define CW_RESTARTABLE	    K_RESTARTABLE
#define CW_LOAD_CPU(reg)    mv reg, gp
#define CW_LOAD_FROM_CPU(offset, reg) ld reg, offset(gp)
#define CW_READ_CLOCK(reg)  read_clock reg
#define CW_IRQ_SAVE(reg)    li reg, SIE_MASKABLE; csrrc reg, sie, reg
#define CW_IRQ_RESTORE(reg) csrw sie, reg

/*
 * A board whose `time` CSR traps gives BOARD_MTIME, the register behind it. SBI firmware may keep
 * that to itself, though, and emulate the CSR.
 */
.macro read_clock reg
#ifdef BOARD_MTIME
	.option	push
	.option	norvc
	CW_ALTERNATIVE_BEGIN
	lui	\reg, %hi(BOARD_MTIME)
	ld	\reg, %lo(BOARD_MTIME)(\reg)
	CW_ALTERNATIVE_IF(MTIME_IS_OUT_OF_REACH)
	rdtime	\reg
	nop
	CW_ALTERNATIVE_END
	.option	pop
#else
	rdtime	\reg
#endif
.endm

#include <callwake/trampolines.inc>

	.text
K_FUNCTION(k_clock)
	read_clock a0
	ret
K_END(k_clock)

#ifdef BOARD_MTIME
/* On the boot CPU, before its vectors are set. Gives the features in s2, and uses no stack. */
K_FUNCTION(k_arch_find_features)
	lla	t0, 1f
	csrw	stvec, t0
	li	s2, 1 << MTIME_IS_OUT_OF_REACH
	li	t0, BOARD_MTIME
	ld	t0, (t0)
	li	s2, 0
	.balign	4
1:	ret
K_END(k_arch_find_features)
#endif
