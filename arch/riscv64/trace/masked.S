/* masked.S: the trampolines of a firmware that brings none. They mask interrupts. */
#include <callwake/layout.h>

#define CW_IS_STOCK 1

#if CW_CPUS > 1
#define CW_LOAD_CPU(reg) load_numbered_cpu reg

/* Supervisor mode cannot read its hart's id, so kernels commonly keep that in tp. */
.macro load_numbered_cpu reg
	addi	sp, sp, -16
	sd	s1, (sp)
#if defined(CW_MACHINE_MODE) && CW_MACHINE_MODE
	csrr	s1, mhartid
#else
	mv	s1, tp
#endif
	andi	s1, s1, CW_CPUS - 1
	slli	s1, s1, CW_CPU_SHIFT
	lla	\reg, cw_numbered_cpus
	add	\reg, \reg, s1
	ld	s1, (sp)
	addi	sp, sp, 16
.endm
#endif

#include <callwake/trampolines.inc>
