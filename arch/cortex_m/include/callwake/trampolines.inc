/*
 * trampolines.inc: where Cortex-M sites go, and the recorders' fast paths.
 *
 *         compiled  not gated  gated
 *   -2    nop       nop        the gate's offset in the table
 *   +0    nop       b .+6      mov ip, lr
 *   +2    nop; nop  nop; nop   bl cw_gate_trampoline
 *
 * libcallwake.a holds one copy. To replace it, include this file in one assembly file of your own,
 * after defining any of:
 *
 *   CW_LATCH_COUNTER(a, b)  makes port.counter readable, on a core without Thumb-2
 *   CW_IRQ_SAVE(reg)        mask interrupts, keeping the old state, below 2^31, in reg
 *   CW_IRQ_RESTORE(reg)
 *
 * They may change the flags, and no other register. Where the recorders are lock-free, only C uses
 * the last two, and they may also change r1; so they can set BASEPRI.
 *
 * Only ip and the flags are free at a site. No FP register is touched, so a handler's lazy stacking
 * stays lazy.
 */
#include <callwake/config.h>
#include <callwake/function.inc>
#include <callwake/layout.h>

#ifndef CW_LATCH_COUNTER
#define CW_LATCH_COUNTER(a, b)
#elif CW_LOCK_FREE
#error "a lock-free recorder needs a counter that one load reads"
#endif
#ifndef CW_IRQ_SAVE
#define CW_IRQ_SAVE(reg)    mrs reg, primask; cpsid i
#define CW_IRQ_RESTORE(reg) msr primask, reg
#endif

#if CW_BARE_GATES
#define GATES cw_gates
#else
#define GATES cw_sites_start
#endif

/* What each recorder pushes. It is a multiple of 8, for the sake of C. */
#define ENTRY_SPILL  32
#define RETURN_SPILL 24

/* From a resume address, with its Thumb bit, to the gate's offset. */
#define TO_OFFSET (CW_CODE_BIT + CW_SITE_SIZE + 2)

	.syntax	unified
	.section .text.cw_trampolines, "ax"

/*
 * The recorders make a record of r3 in the ring at r4, and change r0-r3, r5 and r6. Shifted left,
 * a resume address with its Thumb bit is the site word of an exit.
 */
#if CW_LOCK_FREE

.macro load_ring
	ldr	r4, [r1, #CW_CPU_OPEN_RING]
.endm

.macro load_ring_and_thread
	ldrd	r5, r4, [r1, #CW_CPU_THREAD]
.endm

/* It reserves, and then fills. An exception before the STREX makes it start again. */
.macro record name
.L\name\()_again:
	ldrex	r0, [r4, #CW_RING_NEXT]
	ldm	r4, {r1, r2, r5, r6}			/* counter, turns, next and limit */
	cmp	r0, r6
	bhs	.L\name\()_at_limit
	bfi	r3, r2, #CW_SHORT_LAP_SHIFT, #8
	ldr	r2, [r1]
	adds	r0, #CW_SHORT_SLOT_SIZE
	strex	r1, r0, [r4, #CW_RING_NEXT]
.L\name\()_reserved:
	cbnz	r1, .L\name\()_interrupted
	strd	r2, r3, [r0, #-CW_SHORT_SLOT_SIZE]
.L\name\()_recorded:
.endm

.macro leave_record name
.L\name\()_interrupted:
	b	.L\name\()_again
.L\name\()_at_limit:
.endm

#else

.macro load_ring
	ldr	r4, [r1, #CW_CPU_RING]
.endm

.macro load_ring_and_thread
	ldm	r1!, {r4, r5}
.endm

.macro record name
.L\name\()_again:
	CW_IRQ_SAVE(r6)
	ldm	r4!, {r0, r1, r2, r5}			/* counter, turns, next and limit */
	subs	r4, #CW_RING_LIMIT + 4
	cmp	r2, r5
	bhs	.L\name\()_at_limit
	CW_LATCH_COUNTER(r1, r5)
	ldr	r0, [r0]
	stm	r2!, {r0, r3}
	str	r2, [r4, #CW_RING_NEXT]
	CW_IRQ_RESTORE(r6)
.L\name\()_recorded:
.endm

.macro leave_record name
.L\name\()_at_limit:
	CW_IRQ_RESTORE(r6)
.endm

#endif

/* The rest of `record`, out of the fast path's way. `link` holds the address to return to. */
.macro record_in_c name, link
	leave_record \name
.L\name\()_in_c:
	movs	r5, r3
	mov	r6, \link
	movs	r0, r3
	bl	cw_record_at_limit
	movs	r3, r5
	mov	\link, r6
	cmp	r0, #0
	bne	.L\name\()_again
	b	.L\name\()_recorded
.endm

/* Entered with ip = the function's return address, and lr = the resume address. */
cw_function cw_gate_trampoline
	push	{r0, r1, lr}
	ldr	r1, =GATES
#if CW_LOCK_FREE
	ldrh	r0, [lr, #-TO_OFFSET]
	ldrb	r0, [r1, r0]
	cbnz	r0, .Lopen
#else
	mov	r0, lr
	subs	r0, #TO_OFFSET
	ldrh	r0, [r0]
	ldrb	r0, [r1, r0]
	cmp	r0, #CW_GATE_FUNCTION
	bhs	.Lopen
#endif
	mov	lr, ip
	pop	{r0, r1, pc}

.Lopen:
	push	{r2-r6}
	ldr	r1, =cw_only_cpu
#if CW_LOCK_FREE
	lsl	r3, lr, #1
	cmp	r0, #CW_GATE_GRAPH
	bne	.Lnot_graph
#else
	bne	.Lnot_function
	mov	r3, lr
	lsls	r3, #1
	subs	r3, #CW_KIND_EXIT - CW_KIND_CALL
	load_ring
	mov	lr, ip
	record	call
	pop	{r2-r6}
	pop	{r0, r1, pc}
	record_in_c call, lr

.Lnot_function:
	mov	r3, lr
	cmp	r0, #CW_GATE_GRAPH
	bne	.Lcommon
#endif

	/* Reserve the frame, then fill it: an interrupt pushes above it. */
	load_ring_and_thread
#if CW_LOCK_FREE
	ldrd	r0, r2, [r5, #CW_THREAD_TOP]
#else
	ldr	r0, [r5, #CW_THREAD_TOP]
	ldr	r2, [r5, #CW_THREAD_LAST]
#endif
	cmp	r0, r2
	bhs	.Lno_frame
	adds	r0, #CW_FRAME_SIZE
	str	r0, [r5, #CW_THREAD_TOP]
	add	r6, sp, #ENTRY_SPILL
#if CW_LOCK_FREE
	strd	lr, ip, [r0, #CW_FRAME_SITE]
	str	r6, [r0, #CW_FRAME_SP]
	ldr	lr, =cw_return_trampoline
#else
	mov	r5, ip
	stm	r0!, {r3, r5, r6}
	ldr	r5, =cw_return_trampoline
	mov	lr, r5
	lsls	r3, #1
#endif
	subs	r3, #CW_KIND_EXIT - CW_KIND_ENTRY
	record	entry
	pop	{r2-r6}
	pop	{r0, r1, pc}
	record_in_c entry, lr

.Lno_frame:
#if !CW_LOCK_FREE
	lsls	r3, #1
#endif
	adds	r3, #CW_KIND_NOTE - CW_KIND_EXIT
	mov	lr, ip
	b	.Lentry_in_c

#if CW_LOCK_FREE
.Lnot_graph:
	bhi	.Lcommon
	subs	r3, #CW_KIND_EXIT - CW_KIND_CALL
	load_ring
	mov	lr, ip
	b	.Lentry_again
#endif

	/* All else is done in C, which gets a struct cw_regs. */
.Lcommon:
#if CW_SHARING
	pop	{r2-r6}
	pop	{r0, r1}
	sub	sp, #CW_REGS_SIZE - CW_REGS_FP - 4
	push	{r0-r3}
	add	r0, sp, #CW_REGS_SIZE
	mov	r1, ip
	str	r7, [sp, #CW_REGS_FP]
	str	r0, [sp, #CW_REGS_SP]
	str	r1, [sp, #CW_REGS_CALLER]
	mov	r0, sp
	bl	cw_enter_slow
	ldr	r0, [sp, #CW_REGS_CALLER]
	mov	lr, r0
	pop	{r0-r3}
	add	sp, #CW_REGS_PC - CW_REGS_FP
	pop	{pc}
#endif
cw_end cw_gate_trampoline

/* A hooked function returns here. Keeps r0 and r1. The caller may be an EXC_RETURN. */
cw_function cw_return_trampoline
	push	{r0, r1, r3-r6}
	ldr	r1, =cw_only_cpu
	load_ring_and_thread
	ldr	r0, [r5, #CW_THREAD_TOP]
	add	r2, sp, #RETURN_SPILL
#if CW_LOCK_FREE
	ldm	r0, {r3, ip, lr}			/* site, caller and sp */
	cmp	r2, lr
	bne	.Lother_return
	subs	r0, #CW_FRAME_SIZE
	str	r0, [r5, #CW_THREAD_TOP]
	lsls	r3, #1
#else
	ldm	r0!, {r1, r3, r6}
	cmp	r2, r6
	bne	.Lother_return
	subs	r0, #CW_FRAME_SIZE + CW_FRAME_DATA
	str	r0, [r5, #CW_THREAD_TOP]
	mov	ip, r3
	lsls	r3, r1, #1
#endif
	record	exit
.Lleave:
	pop	{r0, r1, r3-r6}
	bx	ip
	record_in_c exit, ip

.Lother_return:
	movs	r0, r2
	mov	r1, sp
	movs	r2, r7
	movs	r3, r5
	bl	cw_return_slow
	mov	ip, r0
	b	.Lleave
cw_end cw_return_trampoline

#if CW_LOCK_FREE

#define STACKED_R0 0
#define STACKED_R1 4
#define STACKED_R2 8
#define STACKED_PC 24

/* r1 = where the thread was stopped. */
.macro branch_if_filling name, to
	adr	r2, .L\name\()_reserved
	subs	r3, r1, r2
	cmp	r3, #.L\name\()_recorded - .L\name\()_reserved
	blo	\to
.endm

/*
 * A thread that is switched out between its STREX and its STRD could stay away for many laps. So
 * this does its STRD for it, from the registers that the exception has stacked.
 */
cw_function cw_isa_finish_record
	mrs	r0, ipsr
	cbz	r0, 1f
	mrs	r0, psp
	cbz	r0, 1f
	ldr	r1, [r0, #STACKED_PC]
	branch_if_filling entry, 2f
	branch_if_filling exit, 2f
1:	bx	lr

2:	ldr	r3, [r0, #STACKED_R1]
	cmp	r3, #0
	bne	1b
	adds	r2, #.Lentry_recorded - .Lentry_reserved
	str	r2, [r0, #STACKED_PC]
	ldrd	r2, r3, [r0, #STACKED_R2]
	ldr	r0, [r0, #STACKED_R0]
	strd	r2, r3, [r0, #-CW_SHORT_SLOT_SIZE]
	bx	lr
cw_end cw_isa_finish_record

/* record/lock_free.c makes cw_irq_save() and cw_irq_restore() of these. */
#define MASK   cw_isa_mask
#define UNMASK cw_isa_unmask
#else
#define MASK   cw_irq_save
#define UNMASK cw_irq_restore
#endif

cw_function MASK
	CW_IRQ_SAVE(r0)
	bx	lr
cw_end MASK

cw_function UNMASK
	CW_IRQ_RESTORE(r0)
	bx	lr
cw_end UNMASK

cw_function cw_read_counter
	CW_LATCH_COUNTER(r1, r2)
	ldr	r0, [r0, #CW_RING_COUNTER]
	ldr	r0, [r0]
	bx	lr
cw_end cw_read_counter

cw_function cw_trampoline_traits
	movs	r0, #CW_TRAIT_READS_COUNTER
	bx	lr
cw_end cw_trampoline_traits

/* `callwake prepare` points the reset vector here, and keeps the old one in cw_reset_handler. */
cw_function cw_reset
	push	{r0-r3}
	bl	cw_close_gates
	ldr	r0, cw_reset_handler
	mov	ip, r0
	pop	{r0-r3}
	bx	ip
cw_end cw_reset

	.balign	4
	.type	cw_reset_handler, %object
cw_reset_handler:
	.word	0
cw_end cw_reset_handler
	.ltorg
