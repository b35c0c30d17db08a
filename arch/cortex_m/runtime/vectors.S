/* vectors.S: the vector table. An application may define any of the handlers, by CMSIS's names. */
#include "board.h"

#define EXC_RETURN_IS_ON_PSP 4
#define STACKED_PC	     24

	.syntax	unified
	.section .vectors, "a"
	.word	rt_stack_top, rt_reset, NMI_Handler, HardFault_Handler
	.word	HardFault_Handler, HardFault_Handler, HardFault_Handler, HardFault_Handler
	.word	0, 0, 0, SVC_Handler
	.word	HardFault_Handler, 0, PendSV_Handler, SysTick_Handler
	.rept	BOARD_INTERRUPTS
	.word	IRQ_Handler
	.endr

	.section .text.rt_reset, "ax"
	.globl	rt_reset
	.type	rt_reset, %function
rt_reset:
	bl	rt_start
	.size	rt_reset, . - rt_reset

	/* The stack may be what is wrong, and nothing returns to it. So C gets all of it anew. */
	.type	unexpected, %function
unexpected:
	mov	r0, lr
	movs	r1, #EXC_RETURN_IS_ON_PSP
	tst	r0, r1
	mrs	r1, msp
	beq	1f
	mrs	r1, psp
1:	movs	r0, #0
	ldr	r2, =RAM_START
	cmp	r1, r2
	blo	2f
	ldr	r0, [r1, #STACKED_PC]
2:	ldr	r1, =rt_stack_top
	mov	sp, r1
	bl	rt_unexpected
	.size	unexpected, . - unexpected

	.irp	handler, NMI_Handler, HardFault_Handler, SVC_Handler, PendSV_Handler
	.weak	\handler
	.thumb_set \handler, unexpected
	.endr
