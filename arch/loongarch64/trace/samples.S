/* samples.S: the empty functions that record/rig.h times. */
#include <callwake/layout.h>

	.section .text.cw_isa_samples, "ax"
	.globl	cw_isa_samples
	.hidden	cw_isa_samples
	.type	cw_isa_samples, %function
	.balign	CW_SAMPLE_SIZE
cw_isa_samples:
	.irp	trampoline, CW_EACH_TRAMPOLINE
	move	$t0, $ra
	bl	\trampoline
	ret
	.skip	CW_SAMPLE_SIZE - 12
	.endr

	move	$t0, $ra
	nop
	ret
	.skip	CW_SAMPLE_SIZE - 12

	move	$t0, $ra
	move	$ra, $a0
	b	cw_common_trampoline
	.size	cw_isa_samples, . - cw_isa_samples
