/*
 * options.inc: the fast paths of `function` and `graph` with options, and beside a duration trigger.
 * It is a part of trampolines.inc. record/filtered.c does the same in C, and all the rest.
 */

cw_function cw_filtered_function_trampoline
	begin_masked
	window_open
	CW_LOAD_CPU(x10)
	ldrb	w11, [x10, #CW_CPU_LEFT_OUT]
	tst	w11, #CW_LEFT_OUT_OF_FUNCTION
	b.ne	.Lpass
	ldrb	w13, [x10, #CW_CPU_WANTS_STACKS]
	ldr	x10, [x10, #CW_CPU_RING]
	ldp	x11, x12, [x10, #CW_RING_NEXT]
	cmp	x11, x12
	b.hs	.Lentry_without_room
	cbnz	w13, .Lentry_in_c
	stp	w30, w9, [x11, #CW_SLOT_WHAT]
	commit_slot
	window_close
	end_masked
	resume_function
cw_end cw_filtered_function_trampoline

/*
 * The next three end a record. x10 = the slot after it, and x12 = the ring's `notes` with its words.
 * One store of both commits it.
 */
.macro commit_record ring
	stp	x12, x10, [\ring, #CW_RING_NOTES]
	window_close
.endm

/* `cost` = what hidden calls have cost the thread at x14 since its last record. */
.macro branch_if_unreported cost, scratch, to
	ldp	\scratch, \cost, [x14, #CW_THREAD_REPORTED]
	subs	\cost, \cost, \scratch
	b.ne	\to
.endm

.macro commit_with_unreported ring, cost, scratch, restart
	window_open \restart
	mov	\scratch, #CW_WORD_HIDDEN
	stp	\cost, \scratch, [x10], #CW_SLOT_SIZE
	add	x12, x12, #1
	commit_record \ring
	window_open
	ldr	\scratch, [x14, #CW_THREAD_REPORTED]
	add	\scratch, \scratch, \cost
	str	\scratch, [x14, #CW_THREAD_REPORTED]
	window_close
.endm

/* Closes the window. x12 = the thread's overhead, x16 = its scope. Leaves x15 = the top frame. */
.macro hold_call
	ldp	x15, x13, [x14, #CW_THREAD_TOP]
	add	x15, x15, w16, uxtb
	cmp	x15, x13
	b.hi	.Lentry_in_c
	sub	x13, x16, #CW_SCOPE_LEVEL
	stp	x13, x15, [x14, #CW_THREAD_SCOPE]	/* and the top */
	window_close

	window_open
	ldp	x10, x11, [x14, #CW_THREAD_INTERRUPTED]
	CW_READ_CLOCK(x13)
	window_close
	stp	x10, x11, [x15, #CW_HELD_INTERRUPTED]
	stp	x12, x16, [x15, #CW_HELD_OVERHEAD]
	stp	x30, x9, [x15, #CW_FRAME_SITE]
	add	x10, sp, #CW_FRAME_HELD
	stp	x10, x13, [x15, #CW_FRAME_SP]		/* and CW_HELD_ENTERED */
.endm

.macro hold_arguments frame, first, second, third
	stp	\first, \second, [x15, #CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE]
	stp	x10, \third, [x15, #CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_SP]
.endm

cw_function cw_filtered_graph_trampoline
	begin_masked
.Lfiltered_entry:
	window_open
	CW_LOAD_CPU(x10)
	ldp	x11, x14, [x10, #CW_CPU_RING]		/* and the thread */
	ldr	x15, [x11, #CW_RING_LIMIT]
	cbz	x15, .Lentry_without_room
	ldr	x13, [x10, #CW_CPU_FLOOR]
	ldp	x12, x16, [x14, #CW_THREAD_OVERHEAD]	/* and the scope */
	cmp	x16, x13
	b.ls	.Lleft_out
	tbz	x16, #CW_SCOPE_BARE_BIT, .Lnot_bare
	hold_call
	end_masked
	hook_return

.Lleft_out:
	window_open .Lfiltered_entry
	ldr	x13, [x10, #CW_CPU_STALE]
	cmp	x16, x13
	b.lo	.Lentry_in_c
	ldr	w13, [x10, #CW_CPU_LEFT_OUT_COST]
	add	x12, x12, x13
	str	x12, [x14, #CW_THREAD_OVERHEAD]
	window_close
	end_masked
	resume_function

.Lnot_bare:
	window_open .Lfiltered_entry
	tbnz	x16, #CW_SCOPE_HOLDS_BIT, .Lhold_with_arguments
	ldp	x12, x10, [x11, #CW_RING_NOTES]		/* and the next slot */
	cmp	x10, x15
	ldp	x15, x13, [x14, #CW_THREAD_TOP]
	ccmp	x15, x13, #2, lo			/* 2 reads as "higher or same" */
	b.hs	.Lentry_in_c
	add	w13, w30, #CW_KIND_ENTRY
	stp	w13, w9, [x10, #CW_SLOT_WHAT]
	CW_READ_CLOCK(x13)
	str	x13, [x10], #CW_SLOT_SIZE
	ubfx	x13, x16, #CW_SCOPE_ARGUMENTS_SHIFT, #4
	cbz	x13, .Larguments_added
	add	x12, x12, x13
	mov	x15, #CW_WORD_ARGUMENT
	.irp	argument, x0, x1, x2, x3, x4, x5, x6, x7
	stp	\argument, x15, [x10], #CW_SLOT_SIZE
	subs	x13, x13, #1
	b.eq	.Larguments_added
	.endr
.Larguments_added:
	branch_if_unreported x13, x15, .Lentry_with_unreported
	commit_record x11
.Lpush_filtered:
	ldr	x15, [x14, #CW_THREAD_TOP]
	add	x15, x15, #CW_FRAME_SIZE
	sub	x13, x16, #CW_SCOPE_LEVEL
	stp	x13, x15, [x14, #CW_THREAD_SCOPE]	/* and the top */
	stp	x30, x9, [x15, #CW_FRAME_SITE]
	add	x10, sp, #CW_FRAME_FILTERED
	stp	x10, x16, [x15, #CW_FRAME_SP]		/* and the outer scope */
	end_masked
	hook_return

.Lentry_with_unreported:
	commit_with_unreported x11, x13, x15, .Lfiltered_entry
	b	.Lpush_filtered

.Lhold_with_arguments:
	window_open .Lfiltered_entry
	hold_call
	ubfx	x13, x16, #CW_SCOPE_ARGUMENTS_SHIFT, #4
	mov	x10, #CW_FRAME_WORDS
	hold_arguments 0, x0, x1, x2
	cmp	x13, #3
	b.ls	1f
	hold_arguments 1, x3, x4, x5
	cmp	x13, #6
	b.ls	1f
	hold_arguments 2, x6, x7, xzr
1:	end_masked
	hook_return
cw_end cw_filtered_graph_trampoline

cw_function cw_watched_graph_trampoline
	record_entry .Lentry_in_c
	add	x16, sp, #CW_FRAME_WATCHED
	stp	x16, x13, [x15, #CW_FRAME_SP]		/* and its time */
	hook_return
cw_end cw_watched_graph_trampoline

/* These go on from cw_return_trampoline. x13 = the outer scope, which tells how much to pop. */
.macro pop_scope
	sub	x15, x15, w13, uxtb
	stp	x13, x15, [x14, #CW_THREAD_SCOPE]	/* and the top */
	end_masked
	return_to_caller
.endm

cw_function cw_filtered_return
.Lheld_return:
	window_open .Lreturn
	CW_READ_CLOCK(x11)
	sub	x11, x11, x13
	ldp	x12, x13, [x10, #CW_CPU_MIN_TICKS]	/* and the cost */
	cmp	x11, x12
	b.hs	.Lreturn_in_c
	ldr	x12, [x14, #CW_THREAD_OVERHEAD]
	add	x12, x12, x13
	str	x12, [x14, #CW_THREAD_OVERHEAD]
	window_close
	ldr	x30, [x15, #CW_FRAME_CALLER]
	ldr	x13, [x15, #CW_HELD_SCOPE]
	pop_scope

.Lfiltered_return:
	window_open .Lreturn
	cmp	x11, x12
	b.hs	.Lreturn_in_c
	ldp	x12, x10, [x9, #CW_RING_NOTES]		/* and the next slot */
	ldp	x11, x30, [x15, #CW_FRAME_SITE]
	add	w11, w11, #CW_KIND_EXIT
	ubfx	x16, x13, #CW_SCOPE_PATH_SHIFT, #2
	stp	w11, w16, [x10, #CW_SLOT_WHAT]
	CW_READ_CLOCK(x16)
	str	x16, [x10], #CW_SLOT_SIZE
	tbz	x13, #CW_SCOPE_RESULT_BIT, 1f
	mov	x11, #CW_WORD_RESULT
	stp	x0, x11, [x10], #CW_SLOT_SIZE
	add	x12, x12, #1
1:	branch_if_unreported x16, x11, 2f
	commit_record x9
	pop_scope
2:	commit_with_unreported x9, x16, x11, .Lreturn
	pop_scope

.Lwatched_return:
	window_open .Lreturn
	CW_READ_CLOCK(x16)
	sub	x13, x16, x13
	ldr	x10, [x10, #CW_CPU_WATCH_TICKS]
	cmp	x13, x10
	ccmp	x11, x12, #2, lo			/* 2 reads as "higher or same" */
	b.hs	.Lreturn_in_c
	ldp	x12, x30, [x15, #CW_FRAME_SITE]
	add	w12, w12, #CW_KIND_EXIT
	mov	w13, #CW_PATH_WATCHED
	stp	w12, w13, [x11, #CW_SLOT_WHAT]
	str	x16, [x11], #CW_SLOT_SIZE
	str	x11, [x9, #CW_RING_NEXT]
	window_close
	end_masked
	sub	x15, x15, #CW_FRAME_SIZE
	str	x15, [x14, #CW_THREAD_TOP]
	return_to_caller
cw_end cw_filtered_return
