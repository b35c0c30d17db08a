/*
 * profile.inc: the fast paths of `profile`.
 * It is a part of trampolines.inc. record/profile.c does the same in C, and all the rest.
 */

/* The table's hash needs a multiplier. */
#ifndef __riscv_mul
	.globl	cw_profile_trampoline
	.hidden	cw_profile_trampoline
	.set	cw_profile_trampoline, cw_common_trampoline
	.set	.Lprofiled_return, .Lreturn_in_c
#else

/* Completes the frames at t1, of the thread at a0. */
.macro begin_profiled_call may_be_nested
	window_open
	ld	a1, CW_THREAD_ACCOUNTED(a0)
	sd	a1, CW_PROFILE_ACCOUNTED(t1)
	ld	a1, CW_THREAD_PROFILE_OVERHEAD(a0)
	sd	a1, CW_PROFILE_OVERHEAD(t1)
	srli	a1, a1, CW_COST_SHIFT
	CW_READ_CLOCK(ra)
	sub	ra, ra, a1
	.if	\may_be_nested
	ld	a1, CW_PROFILE_IS_NESTED(t1)
	slli	a1, a1, CW_NESTED_BIT
	add	ra, ra, a1
	.endif
	sd	ra, CW_PROFILE_ENTERED(t1)
	/* From here on, an interrupt is charged to this call. */
	addi	a1, sp, SPILL_SIZE + CW_FRAME_PROFILE
	sd	a1, CW_FRAME_SP(t1)
	window_close
	end_masked
	unspill	a0, a1
	j	.Lhook_return
.endm

/* Once the frame has the caller, ra is free. */
cw_function cw_profile_trampoline
	spill	a0, a1
	begin_masked
.Lprofile_entry:
	window_open
	CW_LOAD_CPU(t1)
	ld	a0, CW_CPU_TALLIES(t1)
	beqz	a0, .Lnot_profiling
	ld	a0, CW_CPU_THREAD(t1)
	ld	t1, CW_THREAD_TOP(a0)
	ld	a1, CW_THREAD_LAST(a0)
	addi	t1, t1, 2 * CW_FRAME_SIZE
	bltu	a1, t1, .Lcall_in_c
	sd	t1, CW_THREAD_TOP(a0)
	window_close
	sd	t0, CW_FRAME_SITE(t1)
	sd	ra, CW_FRAME_CALLER(t1)
	srli	a1, t0, CW_PROFILED_SHIFT
	li	ra, 1
	sll	ra, ra, a1
	ld	a1, CW_THREAD_PROFILED(a0)
	sd	a1, CW_PROFILE_PROFILED(t1)
	or	ra, ra, a1
	beq	ra, a1, .Lmay_be_nested
	sd	ra, CW_THREAD_PROFILED(a0)
	sd	zero, CW_PROFILE_IS_NESTED(t1)
	begin_profiled_call 0

.Lnot_profiling:
	window_open .Lprofile_entry
	lbu	a0, CW_CPU_LEFT_OUT(t1)
	window_close
	andi	a0, a0, CW_LEFT_OUT_OF_PROFILE
	lw	a1, cw_stops
	andi	a1, a1, CW_STOPS_BY_USER
	or	a0, a0, a1
	bnez	a0, .Lpass
	j	.Lcall_in_c

	/* Searches for an outer call of this function, with a1. */
.Lmay_be_nested:
	sd	a2, SPARE_WORD(sp)
	addi	a1, t1, -CW_FRAME_SIZE
	ld	a2, CW_THREAD_BOTTOM(a0)
1:	addi	a1, a1, -CW_FRAME_SIZE
	beq	a1, a2, 2f
	ld	ra, CW_FRAME_SITE(a1)
	bne	ra, t0, 1b
	ld	ra, CW_FRAME_SP(a1)
	andi	ra, ra, CW_FRAME_KINDS - 1
	addi	ra, ra, -CW_FRAME_PROFILE
	bnez	ra, 1b
2:	sltu	a2, a2, a1				/* whether it found one */
	sd	a2, CW_PROFILE_IS_NESTED(t1)
	sub	a1, t1, a1
	srli	a1, a1, 5
	addi	a1, a1, -2				/* the frames that it passed */

	window_open
	CW_LOAD_CPU(ra)
	ld	ra, CW_CPU_TALLIES(ra)
	beqz	ra, 3f
	ld	a2, CW_PROFILE_IS_NESTED(t1)
	slli	a2, a2, 3
	add	a2, a2, ra
	ld	a2, CW_TALLIES_SEARCH_COST(a2)		/* or CW_TALLIES_NESTED_COST */
	ld	ra, CW_TALLIES_FRAME_COST(ra)
	mul	ra, ra, a1
	add	a2, a2, ra
	ld	ra, CW_THREAD_PROFILE_OVERHEAD(a0)
	add	ra, ra, a2
	sd	ra, CW_THREAD_PROFILE_OVERHEAD(a0)
	window_close
3:	ld	a2, SPARE_WORD(sp)
	begin_profiled_call 1
cw_end cw_profile_trampoline

#define TALLY(field) (CW_TALLIES_ENTRIES + CW_TALLY_##field)(t2)

.macro add_to reg, place:vararg
	ld	ra, \place
	add	ra, ra, \reg
	sd	ra, \place
.endm

/*
 * This goes on from cw_return_trampoline. A tally takes many stores, so it always masks.
 * t1 = the table, t0 = the thread's overhead, and t6 = the call's ticks.
 */
cw_function cw_profiled_return
.Lprofiled_return:
#if CW_RESTARTABLE
	CW_IRQ_SAVE(t3)
#endif
	CW_LOAD_CPU(t1)
	ld	t1, CW_CPU_TALLIES(t1)
	beqz	t1, .Lprofiled_return_in_c
	lwu	t6, CW_FRAME_SITE(t5)
	ld	t2, CW_TALLIES_MULTIPLIER(t1)
	mul	t2, t2, t6
	ld	t0, CW_TALLIES_SIZE(t1)
	mulhu	t2, t2, t0
	li	t0, CW_TALLY_SIZE
	mul	t2, t2, t0
	add	t2, t2, t1
.Lprobe:
	lwu	t0, TALLY(SITE)
	bne	t0, t6, .Lnext_tally
	ld	t0, CW_THREAD_PROFILE_OVERHEAD(t4)
	ld	ra, CW_TALLIES_INSIDE_COST(t1)
	add	ra, ra, t0
	srli	ra, ra, CW_COST_SHIFT
	CW_READ_CLOCK(t6)
	sub	t6, t6, ra
	ld	ra, CW_PROFILE_ENTERED(t5)
	sub	t6, t6, ra
	ld	ra, CW_TALLIES_CALL_COST(t1)
	add	t0, t0, ra
	ld	ra, TALLY(SHORTEST)
	blt	t6, ra, .Lunusual_call
	ld	ra, TALLY(LONGEST)
	blt	ra, t6, .Lunusual_call
.Lcount_outer_call:
	add_to	t6, TALLY(TOTAL)
	ld	t1, CW_PROFILE_OVERHEAD(t5)
	sub	t1, t0, t1
.Lcount_call:
	add_to	t1, TALLY(OVERHEAD)
	sd	t0, CW_THREAD_PROFILE_OVERHEAD(t4)
	ld	t0, CW_PROFILE_ACCOUNTED(t5)
	add	t6, t6, t0
	ld	t0, CW_THREAD_ACCOUNTED(t4)
	sd	t6, CW_THREAD_ACCOUNTED(t4)
	sub	t6, t6, t0
	add_to	t6, TALLY(SELF)
	ld	t0, TALLY(TIMED)
	addi	t0, t0, 1
	sd	t0, TALLY(TIMED)
	ld	t0, CW_PROFILE_PROFILED(t5)
	sd	t0, CW_THREAD_PROFILED(t4)
	ld	ra, CW_FRAME_CALLER(t5)
	sd	zero, CW_FRAME_SP(t5)
	addi	t5, t5, -2 * CW_FRAME_SIZE
	sd	t5, CW_THREAD_TOP(t4)
	CW_IRQ_RESTORE(t3)
	ret

	/* It is nested, or the shortest or longest so far. */
.Lunusual_call:
	ld	ra, CW_PROFILE_IS_NESTED(t5)
	slli	ra, ra, CW_NESTED_BIT
	add	t6, t6, ra
	ld	ra, CW_TALLIES_CALL_COST(t1)
	srli	ra, ra, CW_LEEWAY_SHIFT
	add	ra, ra, t6
	addi	ra, ra, CW_ROUNDING_TICKS
	bltz	ra, .Lprofiled_return_in_c
	ld	ra, TALLY(SHORTEST)
	bge	t6, ra, 1f
	sd	t6, TALLY(SHORTEST)
1:	ld	ra, TALLY(LONGEST)
	bge	ra, t6, 2f
	sd	t6, TALLY(LONGEST)
2:	ld	ra, CW_PROFILE_IS_NESTED(t5)
	beqz	ra, .Lcount_outer_call
	add_to	t6, TALLY(NESTED)
	ld	ra, CW_TALLIES_INSIDE_COST(t1)
	ld	t1, CW_TALLIES_CALL_COST(t1)
	sub	t1, t1, ra
	j	.Lcount_call

.Lnext_tally:
	beqz	t0, .Lprofiled_return_in_c
	ld	t0, CW_TALLIES_PROBE_COST(t1)
	add_to	t0, CW_THREAD_PROFILE_OVERHEAD(t4)
	ld	t0, CW_TALLIES_SIZE(t1)
	li	ra, CW_TALLY_SIZE
	mul	t0, t0, ra
	add	t0, t0, t1
	add	t2, t2, ra
	bne	t2, t0, .Lprobe
	mv	t2, t1
	j	.Lprobe

.Lprofiled_return_in_c:
	CW_IRQ_RESTORE(t3)
	j	.Lreturn_in_c_unmasked
cw_end cw_profiled_return

#undef TALLY
#endif
