/* start.S: runs at EL3, and takes FIQs there. */
#define SCR_FIQ		 (1 << 2)
#define FRAME		 (32 * 8)
#define SYS_EXIT	 0x18
#define APPLICATION_EXIT 0x20026

.macro caller_saved op
	.irp	n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,30
	\op	x\n, [sp, #\n * 8]
	.endr
.endm

	.section .text.start, "ax"
	.globl	_start
_start:
	mrs	x0, scr_el3
	orr	x0, x0, #SCR_FIQ
	msr	scr_el3, x0
	adr	x0, vectors
	msr	vbar_el3, x0
	isb

	ldr	x0, =bss_start
	ldr	x1, =bss_end
1:	stp	xzr, xzr, [x0], #16
	cmp	x0, x1
	b.lo	1b
	ldr	x0, =stack_top
	mov	sp, x0
	bl	solo_start

	/* Semihosting, since EL3 has no PSCI above it. */
	ldr	x0, =APPLICATION_EXIT
	stp	x0, xzr, [sp, #-16]!
	mov	x0, #SYS_EXIT
	mov	x1, sp
	hlt	#0xf000

	/* Only the entry for an FIQ from EL3. */
	.balign	2048
vectors:
	.skip	0x300
	sub	sp, sp, #FRAME
	caller_saved str
	bl	take_fiq
	caller_saved ldr
	add	sp, sp, #FRAME
	eret
