/* samples.S: the empty functions that record/rig.h times. */
#include <callwake/layout.h>

.macro landing_pad
#ifdef __CET__
	endbr64
#endif
.endm

	.section .text.cw_isa_samples, "ax"
	.globl	cw_isa_samples
	.hidden	cw_isa_samples
	.type	cw_isa_samples, %function
	.balign	CW_SAMPLE_SIZE
cw_isa_samples:
	.irp	trampoline, CW_EACH_TRAMPOLINE
	landing_pad
	call	\trampoline
	ret
	.balign	CW_SAMPLE_SIZE
	.endr

	landing_pad
	nop
	ret
	.balign	CW_SAMPLE_SIZE

	landing_pad
	push	%rdi
	jmp	cw_common_trampoline
	.size	cw_isa_samples, . - cw_isa_samples
