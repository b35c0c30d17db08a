/*
 * profile.inc: the fast paths of `profile`.
 * It is a part of trampolines.inc. record/profile.c does the same in C, and all the rest.
 */

/* Fills the frames at x15. x12 = the thread's filter as it was. */
.macro begin_profiled_call is_nested
	add	x16, sp, #CW_FRAME_PROFILE
	window_open
	ldp	x10, x11, [x14, #CW_THREAD_ACCOUNTED]	/* and the overhead */
	CW_READ_CLOCK(x13)
	sub	x13, x13, x11, lsr #CW_COST_SHIFT
	.ifnc	\is_nested, xzr
	add	x13, x13, \is_nested, lsl #CW_NESTED_BIT
	.endif
	stp	x10, x12, [x15, #CW_PROFILE_ACCOUNTED]
	stp	x11, \is_nested, [x15, #CW_PROFILE_OVERHEAD]
	/* From here on, an interrupt is charged to this call. */
	stp	x16, x13, [x15, #CW_FRAME_SP]		/* and CW_PROFILE_ENTERED */
	window_close
	end_masked
	hook_return
.endm

cw_function cw_profile_trampoline
	begin_masked
.Lprofile_entry:
	window_open
	CW_LOAD_CPU(x10)
	ldp	x14, x11, [x10, #CW_CPU_THREAD]		/* and the table */
	cbz	x11, .Lnot_profiling
	ldp	x15, x16, [x14, #CW_THREAD_TOP]
	add	x15, x15, #2 * CW_FRAME_SIZE
	cmp	x15, x16
	b.hi	.Lentry_in_c
	str	x15, [x14, #CW_THREAD_TOP]
	window_close
	stp	x30, x9, [x15, #CW_FRAME_SITE]
	ldr	x12, [x14, #CW_THREAD_PROFILED]
	lsr	x10, x30, #CW_PROFILED_SHIFT
	mov	x13, #1
	lsl	x13, x13, x10
	tst	x12, x13
	b.ne	.Lmay_be_nested
	orr	x13, x13, x12
	str	x13, [x14, #CW_THREAD_PROFILED]
	begin_profiled_call xzr

.Lnot_profiling:
	window_open .Lprofile_entry
	ldrb	w10, [x10, #CW_CPU_LEFT_OUT]
	window_close
	adrp	x11, cw_stops
	ldr	w11, [x11, :lo12:cw_stops]
	and	w11, w11, #CW_STOPS_BY_USER
	tst	w10, #CW_LEFT_OUT_OF_PROFILE
	ccmp	w11, #0, #0, eq
	b.ne	.Lpass
	b	.Lentry_in_c

	/* Searches for an outer call of this function, with x9. */
.Lmay_be_nested:
	sub	x9, x15, #CW_FRAME_SIZE
	ldr	x13, [x14, #CW_THREAD_BOTTOM]
1:	ldr	x10, [x9, #-CW_FRAME_SIZE]!
	cmp	x10, x30
	ccmp	x9, x13, #4, ne				/* 4 reads as "equal" */
	b.ne	1b
	cmp	x9, x13
	b.eq	2f
	ldr	x10, [x9, #CW_FRAME_SP]
	and	x10, x10, #CW_FRAME_KINDS - 1
	cmp	x10, #CW_FRAME_PROFILE
	b.ne	1b
2:	sub	x16, x15, x9
	lsr	x16, x16, #5
	sub	x16, x16, #2				/* the frames that it passed */
	cmp	x9, x13
	cset	x9, ne					/* whether it found one */

	window_open
	CW_LOAD_CPU(x10)
	ldr	x10, [x10, #CW_CPU_TALLIES]
	cbz	x10, 3f
	add	x11, x10, x9, lsl #3
	ldr	x11, [x11, #CW_TALLIES_SEARCH_COST]	/* or CW_TALLIES_NESTED_COST */
	ldr	x10, [x10, #CW_TALLIES_FRAME_COST]
	madd	x11, x10, x16, x11
	ldr	x10, [x14, #CW_THREAD_PROFILE_OVERHEAD]
	add	x10, x10, x11
	str	x10, [x14, #CW_THREAD_PROFILE_OVERHEAD]
	window_close
3:	begin_profiled_call x9
cw_end cw_profile_trampoline

/* From x11, and from x15 once that has moved down. */
#define TALLY(field) CW_TALLIES_ENTRIES + CW_TALLY_##field
#define CALL(field)  2 * CW_FRAME_SIZE + CW_##field

/* x10 = the thread's new overhead, x12 = its `accounted`, x13 = the call's ticks. */
.macro count_call
	ldp	x9, x16, [x15, #CALL(PROFILE_ACCOUNTED)]	/* and the filter */
	str	x16, [x14, #CW_THREAD_PROFILED]
	add	x9, x9, x13
	stp	x9, x10, [x14, #CW_THREAD_ACCOUNTED]
	sub	x12, x9, x12
	ldp	x9, x16, [x11, #TALLY(TIMED)]		/* and its own time */
	add	x9, x9, #1
	add	x16, x16, x12
	stp	x9, x16, [x11, #TALLY(TIMED)]
.endm

/* This goes on from cw_return_trampoline. A tally takes many stores, so it always masks. */
cw_function cw_profiled_return
.Lprofiled_return:
#if CW_RESTARTABLE
	CW_IRQ_SAVE(x17)
#endif
	CW_LOAD_CPU(x10)
	ldr	x10, [x10, #CW_CPU_TALLIES]
	cbz	x10, .Lprofiled_return_in_c
	ldp	x9, x30, [x15], #-2 * CW_FRAME_SIZE
	ldp	x11, x12, [x10, #CW_TALLIES_MULTIPLIER]	/* and the size */
	mul	x11, x11, x9
	umulh	x11, x11, x12
	mov	x12, #CW_TALLY_SIZE
	madd	x11, x11, x12, x10
.Lprobe:
	ldr	w12, [x11, #TALLY(SITE)]
	cmp	w12, w9
	ldp	x9, x10, [x10, #CW_TALLIES_INSIDE_COST]	/* and the whole */
	ldp	x12, x16, [x14, #CW_THREAD_ACCOUNTED]	/* and the overhead */
	add	x10, x10, x16
	add	x9, x9, x16
	CW_READ_CLOCK(x16)
	sub	x16, x16, x9, lsr #CW_COST_SHIFT
	ldr	x13, [x15, #CALL(PROFILE_ENTERED)]
	sub	x13, x16, x13
	ldp	x9, x16, [x11, #TALLY(SHORTEST)]	/* and the longest */
	ccmp	x13, x9, #8, eq				/* 8 reads as "less" */
	ccmp	x13, x16, #0, ge			/* 0 reads as "greater" */
	b.gt	.Lunusual_call
.Lcount_outer_call:
	count_call
	ldr	x9, [x15, #CALL(PROFILE_OVERHEAD)]
	sub	x10, x10, x9
	ldp	x9, x16, [x11, #TALLY(TOTAL)]		/* and the overhead */
	add	x9, x9, x13
	add	x16, x16, x10
	stp	x9, x16, [x11, #TALLY(TOTAL)]
.Lpop_profiled:
	str	xzr, [x15, #CALL(FRAME_SP)]
	str	x15, [x14, #CW_THREAD_TOP]
	CW_IRQ_RESTORE(x17)
	return_to_caller

	/* It has met another function's tally, or is nested, or the shortest or longest so far. */
.Lunusual_call:
	CW_LOAD_CPU(x9)
	ldr	x9, [x9, #CW_CPU_TALLIES]
	cbz	x9, .Lprofiled_return_in_c
	ldr	w16, [x11, #TALLY(SITE)]
	cbz	w16, .Lprofiled_return_in_c
	ldr	w30, [x15, #CALL(FRAME_SITE)]
	cmp	w16, w30
	b.ne	.Lnext_tally
	ldr	x30, [x15, #CALL(PROFILE_IS_NESTED)]
	add	x13, x13, x30, lsl #CW_NESTED_BIT
	ldr	x16, [x9, #CW_TALLIES_CALL_COST]
	add	x16, x13, x16, lsr #CW_LEEWAY_SHIFT
	cmn	x16, #CW_ROUNDING_TICKS
	b.lt	.Lprofiled_return_in_c
	cbz	x30, 1f
	ldp	x16, x30, [x9, #CW_TALLIES_INSIDE_COST]	/* and the whole */
	sub	x30, x30, x16
	ldp	x9, x16, [x11, #TALLY(OVERHEAD)]	/* and the nested time */
	add	x9, x9, x30
	add	x16, x16, x13
	stp	x9, x16, [x11, #TALLY(OVERHEAD)]
1:	ldp	x9, x16, [x11, #TALLY(SHORTEST)]	/* and the longest */
	cmp	x13, x9
	csel	x9, x13, x9, lt
	cmp	x13, x16
	csel	x16, x13, x16, gt
	stp	x9, x16, [x11, #TALLY(SHORTEST)]
	ldr	x30, [x15, #CALL(FRAME_CALLER)]
	ldr	x9, [x15, #CALL(PROFILE_IS_NESTED)]
	cbz	x9, .Lcount_outer_call
	count_call
	b	.Lpop_profiled

.Lnext_tally:
	mov	x10, x9
	ldr	x12, [x14, #CW_THREAD_PROFILE_OVERHEAD]
	ldr	x13, [x10, #CW_TALLIES_PROBE_COST]
	add	x12, x12, x13
	str	x12, [x14, #CW_THREAD_PROFILE_OVERHEAD]
	ldr	x12, [x10, #CW_TALLIES_SIZE]
	mov	x13, #CW_TALLY_SIZE
	madd	x12, x12, x13, x10
	add	x11, x11, x13
	cmp	x11, x12
	csel	x11, x10, x11, eq
	ldp	x9, x30, [x15, #CALL(FRAME_SITE)]
	b	.Lprobe

.Lprofiled_return_in_c:
	CW_IRQ_RESTORE(x17)
	b	.Lreturn_in_c_unmasked
cw_end cw_profiled_return

#undef TALLY
#undef CALL
