/* registers.S: patterns in all registers, and the switch of tasks. It is all ARMv6-M but the FP. */
	.syntax	unified
	.text

.macro function name
	.globl	\name
	.type	\name, %function
\name:
.endm

.macro end name
	.size	\name, . - \name
	.ltorg
.endm

/* Leaves r8-r11 at sp. Changes r0-r3. */
.macro push_high
	mov	r0, r8
	mov	r1, r9
	mov	r2, r10
	mov	r3, r11
	push	{r0-r3}
.endm

.macro pop_high
	pop	{r0-r3}
	mov	r8, r0
	mov	r9, r1
	mov	r10, r2
	mov	r11, r3
.endm

.macro check offset, count, first
	add	r0, sp, #\offset
	movs	r1, #\count
	movs	r2, #\first
	bl	check_registers
.endm

/* Register N holds N + 1 in each byte, and sN holds N + 32. Keeps them all. */
.macro check_all low_arguments
	push	{r0-r7, lr}
	sub	sp, #4
	push_high
#ifdef __ARM_FP
	vpush	{s0-s31}
	check	0, 32, 32
	vpop	{s0-s31}
	vpush	{s0-s15}
#define BELOW 64
#else
#define BELOW 0
#endif
	check	BELOW, 4, 9
	check	BELOW + 20, \low_arguments, 1
	check	BELOW + 36, 4, 5
#ifdef __ARM_FP
	vpop	{s0-s15}
#endif
	add	sp, #20
	ldr	r0, [sp, #32]
	mov	lr, r0
	pop	{r0-r7}
	add	sp, #4
.endm

	nop
function probed
	nop
	nop
	nop
	check_all 4
	bx	lr
end probed

function call_probed
	push	{r3-r7, lr}
	push_high
#ifdef __ARM_FP
	vpush	{s16-s31}
	.irp	n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	ldr	r0, =(\n + 32) * 0x01010101
	vmov	s\n, r0
	.endr
#endif
	.irp	n, 8, 9, 10, 11
	ldr	r0, =(\n + 1) * 0x01010101
	mov	r\n, r0
	.endr
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7
	ldr	r\n, =(\n + 1) * 0x01010101
	.endr
	bl	probed
	check_all 2
#ifdef __ARM_FP
	vpop	{s16-s31}
#endif
	pop_high
	pop	{r3-r7, pc}
end call_probed

function run_on_psp
	msr	psp, r1
	mrs	r1, control
	adds	r1, #2
	msr	control, r1
	isb
	bx	r0
end run_on_psp

/* A context is PSP, s16-s31, r8-r11, r4-r7 and EXC_RETURN. */
function PendSV_Handler
	push	{r4-r7, lr}
	push_high
#ifdef __ARM_FP
	vpush	{s16-s31}
#else
	sub	sp, #64
#endif
	mrs	r0, psp
	push	{r0}
	mov	r0, sp
	bl	choose_task
	pop	{r0}
	msr	psp, r0
#ifdef __ARM_FP
	vpop	{s16-s31}
#else
	add	sp, #64
#endif
	pop_high
	pop	{r4-r7, pc}
end PendSV_Handler
