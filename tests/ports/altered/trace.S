/* trace.S: rota's trampolines, with the fault that the build names. */
#include "area.h"

#ifdef __riscv
#define CW_MACHINE_MODE 1
#define READ(reg)	rdtime reg
#define ZERO(reg)	li reg, 0
#define MASK(reg)	csrrci reg, mstatus, 8; andi reg, reg, 8
#define UNMASK(reg)	csrs mstatus, reg
#define ARGUMENT	a5
#define TEMPORARY	t4

.macro skew reg
	addi	sp, sp, -16
	sd	s1, (sp)
	csrr	s1, mhartid
	slli	s1, s1, 32
	add	\reg, \reg, s1
	ld	s1, (sp)
	addi	sp, sp, 16
.endm
#else
#define READ(reg)   mrs reg, cntvct_el0
#define ZERO(reg)   mov reg, 0
#define MASK(reg)   mrs reg, daif; msr daifset, 2
#define UNMASK(reg) msr daif, reg
#define ARGUMENT    x7
#define TEMPORARY   x10

.macro skew reg
	str	x19, [sp, #-16]!
	LOAD_CPU_ID(x19)
	add	\reg, \reg, x19, lsl 32
	ldr	x19, [sp], #16
.endm
#endif

#if defined(STOPPED_CLOCK)
#define CW_READ_CLOCK(reg) ZERO(reg)
#elif defined(TRAPPING_CLOCK)
#define CW_READ_CLOCK(reg) unimp
#elif defined(SKEWED_CLOCK)
#define CW_READ_CLOCK(reg) READ(reg); skew reg
#elif defined(DAMAGING_CLOCK)
#define CW_READ_CLOCK(reg) READ(reg); ZERO(TEMPORARY)
#elif defined(DAMAGING_RESTORE)
#define CW_IRQ_SAVE(reg)    MASK(reg)
#define CW_IRQ_RESTORE(reg) UNMASK(reg); ZERO(ARGUMENT)
#endif

#define CW_LOAD_CPU(reg) LOAD_CPU_AREA(reg)
#include <callwake/trampolines.inc>
