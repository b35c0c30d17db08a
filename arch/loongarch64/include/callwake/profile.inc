/*
 * profile.inc: the fast paths of `profile`.
 * It is a part of trampolines.inc. record/profile.c does the same in C, and all the rest.
 */

/* Completes the frames at t5. */
.macro begin_profiled_call bias
	window_open
	ld.d	$t1, $t4, CW_THREAD_ACCOUNTED
	st.d	$t1, $t5, CW_PROFILE_ACCOUNTED
	ld.d	$t1, $t4, CW_THREAD_PROFILE_OVERHEAD
	st.d	$t1, $t5, CW_PROFILE_OVERHEAD
	srli.d	$t1, $t1, CW_COST_SHIFT
	CW_READ_CLOCK($t2)
	sub.d	$t2, $t2, $t1
	.ifnb	\bias
	add.d	$t2, $t2, \bias
	.endif
	st.d	$t2, $t5, CW_PROFILE_ENTERED
	/* From here on, an interrupt is charged to this call. */
	addi.d	$t1, $sp, CW_FRAME_PROFILE
	st.d	$t1, $t5, CW_FRAME_SP
	window_close
	end_masked
	hook_return
.endm

cw_function cw_profile_trampoline
	begin_masked
.Lprofile_entry:
	window_open
	CW_LOAD_CPU($t1)
	ld.d	$t2, $t1, CW_CPU_TALLIES
	beqz	$t2, .Lnot_profiling
	ld.d	$t4, $t1, CW_CPU_THREAD
	ld.d	$t5, $t4, CW_THREAD_TOP
	ld.d	$t3, $t4, CW_THREAD_LAST
	addi.d	$t5, $t5, 2 * CW_FRAME_SIZE
	bltu	$t3, $t5, .Lentry_in_c
	st.d	$t5, $t4, CW_THREAD_TOP
	window_close
	st.d	$ra, $t5, CW_FRAME_SITE
	st.d	$t0, $t5, CW_FRAME_CALLER
	ld.d	$t1, $t4, CW_THREAD_PROFILED
	st.d	$t1, $t5, CW_PROFILE_PROFILED
	srli.d	$t3, $ra, CW_PROFILED_SHIFT
	li.w	$t2, 1
	sll.d	$t2, $t2, $t3
	or	$t2, $t2, $t1
	beq	$t2, $t1, .Lmay_be_nested
	st.d	$t2, $t4, CW_THREAD_PROFILED
	st.d	$zero, $t5, CW_PROFILE_IS_NESTED
	begin_profiled_call

.Lnot_profiling:
	window_open .Lprofile_entry
	ld.bu	$t1, $t1, CW_CPU_LEFT_OUT
	window_close
	andi	$t1, $t1, CW_LEFT_OUT_OF_PROFILE
	load_stops $t2
	or	$t1, $t1, $t2
	bnez	$t1, .Lpass
	b	.Lentry_in_c

	/* Searches for an outer call of this function, with t3. */
.Lmay_be_nested:
	addi.d	$t3, $t5, -CW_FRAME_SIZE
	ld.d	$t2, $t4, CW_THREAD_BOTTOM
1:	addi.d	$t3, $t3, -CW_FRAME_SIZE
	beq	$t3, $t2, 2f
	ld.d	$t1, $t3, CW_FRAME_SITE
	bne	$t1, $ra, 1b
	ld.d	$t1, $t3, CW_FRAME_SP
	andi	$t1, $t1, CW_FRAME_KINDS - 1
	addi.d	$t1, $t1, -CW_FRAME_PROFILE
	bnez	$t1, 1b
2:	sltu	$t6, $t2, $t3				/* whether it found one */
	st.d	$t6, $t5, CW_PROFILE_IS_NESTED
	sub.d	$t3, $t5, $t3
	srli.d	$t3, $t3, 5
	addi.d	$t3, $t3, -2				/* the frames that it passed */

	window_open
	CW_LOAD_CPU($t1)
	ld.d	$t1, $t1, CW_CPU_TALLIES
	beqz	$t1, 3f
	ld.d	$t2, $t1, CW_TALLIES_FRAME_COST
	mul.d	$t2, $t2, $t3
	alsl.d	$t1, $t6, $t1, 3
	ld.d	$t1, $t1, CW_TALLIES_SEARCH_COST	/* or CW_TALLIES_NESTED_COST */
	add.d	$t2, $t2, $t1
	ld.d	$t1, $t4, CW_THREAD_PROFILE_OVERHEAD
	add.d	$t1, $t1, $t2
	st.d	$t1, $t4, CW_THREAD_PROFILE_OVERHEAD
	window_close
3:	slli.d	$t6, $t6, CW_NESTED_BIT
	begin_profiled_call $t6
cw_end cw_profile_trampoline

/* From t2. */
#define TALLY(field) CW_TALLIES_ENTRIES + CW_TALLY_##field

.macro add_to base, offset, reg
	ld.d	$ra, \base, \offset
	add.d	$ra, $ra, \reg
	st.d	$ra, \base, \offset
.endm

/*
 * This goes on from cw_return_trampoline. A tally takes many stores, so it always masks.
 * t1 = the table, t0 = the thread's overhead, and t3 = the call's ticks.
 */
cw_function cw_profiled_return
.Lprofiled_return:
#if CW_RESTARTABLE
	CW_IRQ_SAVE($t7)
#endif
	CW_LOAD_CPU($t1)
	ld.d	$t1, $t1, CW_CPU_TALLIES
	beqz	$t1, .Lprofiled_return_in_c
	ld.wu	$t6, $t5, CW_FRAME_SITE
	ld.d	$t2, $t1, CW_TALLIES_MULTIPLIER
	mul.d	$t2, $t2, $t6
	ld.d	$t3, $t1, CW_TALLIES_SIZE
	mulh.du	$t2, $t2, $t3
	li.w	$t3, CW_TALLY_SIZE
	mul.d	$t2, $t2, $t3
	add.d	$t2, $t2, $t1
.Lprobe:
	ld.wu	$t3, $t2, TALLY(SITE)
	bne	$t3, $t6, .Lnext_tally
	ld.d	$t0, $t4, CW_THREAD_PROFILE_OVERHEAD
	ld.d	$t6, $t1, CW_TALLIES_INSIDE_COST
	add.d	$t6, $t6, $t0
	srli.d	$t6, $t6, CW_COST_SHIFT
	CW_READ_CLOCK($t3)
	sub.d	$t3, $t3, $t6
	ld.d	$t6, $t5, CW_PROFILE_ENTERED
	sub.d	$t3, $t3, $t6
	ld.d	$t6, $t1, CW_TALLIES_CALL_COST
	add.d	$t0, $t0, $t6
	ld.d	$t6, $t2, TALLY(SHORTEST)
	blt	$t3, $t6, .Lunusual_call
	ld.d	$t6, $t2, TALLY(LONGEST)
	blt	$t6, $t3, .Lunusual_call
.Lcount_outer_call:
	add_to	$t2, TALLY(TOTAL), $t3
	ld.d	$t6, $t5, CW_PROFILE_OVERHEAD
	sub.d	$t6, $t0, $t6
.Lcount_call:
	add_to	$t2, TALLY(OVERHEAD), $t6
	st.d	$t0, $t4, CW_THREAD_PROFILE_OVERHEAD
	ld.d	$t6, $t5, CW_PROFILE_ACCOUNTED
	add.d	$t3, $t3, $t6
	ld.d	$t6, $t4, CW_THREAD_ACCOUNTED
	st.d	$t3, $t4, CW_THREAD_ACCOUNTED
	sub.d	$t3, $t3, $t6
	add_to	$t2, TALLY(SELF), $t3
	ld.d	$t3, $t2, TALLY(TIMED)
	addi.d	$t3, $t3, 1
	st.d	$t3, $t2, TALLY(TIMED)
	ld.d	$t3, $t5, CW_PROFILE_PROFILED
	st.d	$t3, $t4, CW_THREAD_PROFILED
	ld.d	$ra, $t5, CW_FRAME_CALLER
	st.d	$zero, $t5, CW_FRAME_SP
	addi.d	$t5, $t5, -2 * CW_FRAME_SIZE
	st.d	$t5, $t4, CW_THREAD_TOP
	CW_IRQ_RESTORE($t7)
	ret

	/* It is nested, or the shortest or longest so far. */
.Lunusual_call:
	ld.d	$t6, $t5, CW_PROFILE_IS_NESTED
	slli.d	$t6, $t6, CW_NESTED_BIT
	add.d	$t3, $t3, $t6
	ld.d	$ra, $t1, CW_TALLIES_CALL_COST
	srli.d	$ra, $ra, CW_LEEWAY_SHIFT
	add.d	$ra, $ra, $t3
	addi.d	$ra, $ra, CW_ROUNDING_TICKS
	bltz	$ra, .Lprofiled_return_in_c
	ld.d	$ra, $t2, TALLY(SHORTEST)
	bge	$t3, $ra, 1f
	st.d	$t3, $t2, TALLY(SHORTEST)
1:	ld.d	$ra, $t2, TALLY(LONGEST)
	bge	$ra, $t3, 2f
	st.d	$t3, $t2, TALLY(LONGEST)
2:	beqz	$t6, .Lcount_outer_call
	add_to	$t2, TALLY(NESTED), $t3
	ld.d	$t6, $t1, CW_TALLIES_CALL_COST
	ld.d	$t1, $t1, CW_TALLIES_INSIDE_COST
	sub.d	$t6, $t6, $t1
	b	.Lcount_call

.Lnext_tally:
	beqz	$t3, .Lprofiled_return_in_c
	ld.d	$t3, $t1, CW_TALLIES_PROBE_COST
	add_to	$t4, CW_THREAD_PROFILE_OVERHEAD, $t3
	ld.d	$t3, $t1, CW_TALLIES_SIZE
	li.w	$t0, CW_TALLY_SIZE
	mul.d	$t3, $t3, $t0
	add.d	$t3, $t3, $t1
	add.d	$t2, $t2, $t0
	bne	$t2, $t3, .Lprobe
	move	$t2, $t1
	b	.Lprobe

.Lprofiled_return_in_c:
	CW_IRQ_RESTORE($t7)
	b	.Lreturn_in_c_unmasked
cw_end cw_profiled_return

#undef TALLY
