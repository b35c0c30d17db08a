/* masked.S: the trampolines of a firmware that brings none. They mask interrupts. */
#include <callwake/layout.h>

#define CW_IS_STOCK 1

#if CW_CPUS > 1
#define CW_LOAD_CPU(reg) load_numbered_cpu reg

#define CSR_CPUID 0x20

.macro load_numbered_cpu reg
	addi.d	$sp, $sp, -16
	st.d	$s0, $sp, 0
	csrrd	$s0, CSR_CPUID
	andi	$s0, $s0, CW_CPUS - 1
	slli.d	$s0, $s0, CW_CPU_SHIFT
	la.pcrel \reg, cw_numbered_cpus
	add.d	\reg, \reg, $s0
	ld.d	$s0, $sp, 0
	addi.d	$sp, $sp, 16
.endm
#endif

#include <callwake/trampolines.inc>
