/* masked.S: the trampolines of a firmware that brings none. They mask interrupts. */
#include <callwake/layout.h>

#define CW_IS_STOCK 1

#if CW_CPUS > 1
#define CW_LOAD_CPU(reg) load_numbered_cpu reg

/* A CPU's number is Aff0 + 4 * Aff1. */
.macro load_numbered_cpu reg
	str	x1, [sp, #-16]!
	mrs	x1, mpidr_el1
	add	x1, x1, x1, lsr #6
	and	x1, x1, #CW_CPUS - 1
	adrp	\reg, cw_numbered_cpus
	add	\reg, \reg, :lo12:cw_numbered_cpus
	add	\reg, \reg, x1, lsl #CW_CPU_SHIFT
	ldr	x1, [sp], #16
.endm
#endif

#include <callwake/trampolines.inc>
