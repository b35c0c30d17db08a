/* samples.S: the empty functions that record/rig.h times. */
#include <callwake/layout.h>

	.section .text.cw_isa_samples, "ax"
	.globl	cw_isa_samples
	.hidden	cw_isa_samples
	.type	cw_isa_samples, %function
	.balign	CW_SAMPLE_SIZE
cw_isa_samples:
	.irp	trampoline, CW_EACH_TRAMPOLINE
	hint	#34					/* BTI C */
	mov	x9, x30
	bl	\trampoline
	ret
	.balign	CW_SAMPLE_SIZE
	.endr

	hint	#34
	mov	x9, x30
	nop
	ret
	.balign	CW_SAMPLE_SIZE

	hint	#34
	mov	x9, x30
	mov	x30, x0
	b	cw_common_trampoline
	.size	cw_isa_samples, . - cw_isa_samples
