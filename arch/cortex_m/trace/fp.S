/* fp.S: cw_isa_call_saving_fp(hook, argument, callback, wide), for the port's functions. */
	.syntax	unified
	.section .text.cw_isa_call_saving_fp, "ax"
	.globl	cw_isa_call_saving_fp
	.type	cw_isa_call_saving_fp, %function
cw_isa_call_saving_fp:
#ifdef __ARM_FP
	push	{r4, lr}
	vmrs	r4, fpscr
	vpush	{s0-s15}
	blx	r2
	vpop	{s0-s15}
	vmsr	fpscr, r4
	pop	{r4, pc}
#else
	bx	r2
#endif
	.size	cw_isa_call_saving_fp, . - cw_isa_call_saving_fp
