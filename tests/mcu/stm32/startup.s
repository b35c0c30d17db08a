/* As ST's did for years, this calls SystemInit() before RAM is initialised. */
	.syntax	unified
	.section .isr_vector, "a"
	.word	_estack, Reset_Handler
	.fill	13, 4, 0
	.word	SysTick_Handler

	.text
	.globl	Reset_Handler
	.type	Reset_Handler, %function
Reset_Handler:
	bl	SystemInit
	ldr	r0, =_sdata
	ldr	r1, =_edata
	ldr	r2, =_sidata
	b	2f
1:	ldr	r3, [r2], #4
	str	r3, [r0], #4
2:	cmp	r0, r1
	blo	1b

	ldr	r0, =_sbss
	ldr	r1, =_ebss
	movs	r3, #0
3:	str	r3, [r0], #4
	cmp	r0, r1
	blo	3b
	bl	main
	b	.
