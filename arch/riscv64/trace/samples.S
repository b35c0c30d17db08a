/* samples.S: the empty functions that record/rig.h times. */
#include <callwake/layout.h>

	.section .text.cw_isa_samples, "ax"
	.globl	cw_isa_samples
	.hidden	cw_isa_samples
	.type	cw_isa_samples, %function
	.balign	CW_SAMPLE_SIZE
cw_isa_samples:
	.option	push
	.option	norvc
	.option	norelax
	.set	.Lentry, 0
	.irp	trampoline, CW_EACH_TRAMPOLINE
1:	auipc	t0, %pcrel_hi(cw_jump_table + .Lentry)
	jalr	t0, %pcrel_lo(1b)(t0)
	ret
	.skip	CW_SAMPLE_SIZE - 12
	.set	.Lentry, .Lentry + 4
	.endr

	auipc	t0, 0
	nop
	ret
	.skip	CW_SAMPLE_SIZE - 12

	mv	t0, a0
	tail	cw_common_trampoline
	.option	pop
	.size	cw_isa_samples, . - cw_isa_samples
