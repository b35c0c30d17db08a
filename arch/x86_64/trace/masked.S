/* masked.S: the trampolines of a firmware that brings none. They mask interrupts. */
#include <callwake/layout.h>

#define CW_IS_STOCK 1

#if CW_CPUS > 1
#define CW_LOAD_CPU(reg) load_numbered_cpu reg

/* By its APIC id. CPUID needs no setting up, but it is slow. */
.macro load_numbered_cpu reg
	push	%rbx
	each	push, rax, rcx, rdx
	mov	$1, %eax
	cpuid
	shr	$24, %ebx
	and	$CW_CPUS - 1, %ebx
	shl	$CW_CPU_SHIFT, %ebx
	each	pop, rdx, rcx, rax
	lea	cw_numbered_cpus(%rip), \reg
	add	%rbx, \reg
	pop	%rbx
.endm
#endif

#include <callwake/trampolines.inc>
