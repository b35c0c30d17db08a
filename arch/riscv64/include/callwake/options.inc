/*
 * options.inc: the fast paths of `function` and `graph` with options, and beside a duration trigger.
 * It is a part of trampolines.inc. record/filtered.c does the same in C, and all the rest.
 */

cw_function cw_filtered_function_trampoline
	spill	a0, a1
	begin_masked
	window_open
	CW_LOAD_CPU(t1)
	lbu	a0, CW_CPU_LEFT_OUT(t1)
	andi	a0, a0, CW_LEFT_OUT_OF_FUNCTION
	bnez	a0, .Lpass
	lbu	a0, CW_CPU_WANTS_STACKS(t1)
	bnez	a0, .Lcall_without_room
	ld	t1, CW_CPU_RING(t1)
	find_slot a0, a1, .Lcall_without_room
	sw	t0, CW_SLOT_WHAT(a0)
	sw	ra, CW_SLOT_DETAIL(a0)
	commit_slot a0, a1
	window_close
	end_masked
	unspill	a0, a1
	jr	t0
cw_end cw_filtered_function_trampoline

/* The byte of a scope that has its path, its flags, and in the high half its arguments. */
#define SHAPE (CW_SCOPE_PATH_SHIFT / 8)

/* Commits the record at t2 to the ring at t1, with `words` after it. Changes that register. */
.macro commit_record words, scratch, restart
	ld	\scratch, CW_RING_NOTES(t1)
	add	\scratch, \scratch, \words
	slli	\words, \words, 4
	add	t2, t2, \words
	addi	t2, t2, CW_SLOT_SIZE
	sd	\scratch, CW_RING_NOTES(t1)
	window_words_counted \restart
	sd	t2, CW_RING_NEXT(t1)
	window_close
.endm

.macro mark_reported value, scratch
	window_open
	ld	\scratch, CW_THREAD_REPORTED(t4)
	add	\scratch, \scratch, \value
	sd	\scratch, CW_THREAD_REPORTED(t4)
	window_close
.endm

/* Writes an entry to the ring at t1. Leaves t2 = its slot, and t5 = how many words follow. */
.macro write_entry
	lbu	t5, CW_THREAD_SCOPE + SHAPE(t4)
	srli	t5, t5, 4
	sw	t5, CW_RING_UNCOMMITTED(t1)
	ld	t2, CW_RING_NEXT(t1)
	addi	t4, t0, CW_KIND_ENTRY
	sw	t4, CW_SLOT_WHAT(t2)
	sw	ra, CW_SLOT_DETAIL(t2)
	CW_READ_CLOCK(t4)
	sd	t4, CW_SLOT_TIME(t2)
	beqz	t5, 1f
	li	t4, CW_WORD_ARGUMENT
	/* In pairs, since a word that is not counted is not committed either. */
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7
	sd	a\n, (\n + 1) * CW_SLOT_SIZE + CW_SLOT_TIME(t2)
	sd	t4, (\n + 1) * CW_SLOT_SIZE + CW_SLOT_WHAT(t2)
	.if	\n % 2 && \n < 7
	addi	t5, t5, -2
	blez	t5, 2f
	.endif
	.endr
2:	lw	t5, CW_RING_UNCOMMITTED(t1)
1:
.endm

.macro reload_thread
	window_open
	CW_LOAD_CPU(t4)
	ld	t4, CW_CPU_THREAD(t4)
	window_close
.endm

/* Fills the frame at t1, and takes a level off the scope in t5, which it keeps at `offset`. */
.macro enter_scope kind, offset
	sd	t5, \offset(t1)
	addi	t5, t5, -CW_SCOPE_LEVEL
	sd	t5, CW_THREAD_SCOPE(t4)
	sd	t0, CW_FRAME_SITE(t1)
	sd	ra, CW_FRAME_CALLER(t1)
	addi	t2, sp, SPILL_SIZE + \kind
	sd	t2, CW_FRAME_SP(t1)
.endm

.macro leave_filtered jump:vararg
	end_masked
	unspill	t2, t4, t5
	\jump
.endm

.macro hold_arguments frame, first, second, third
	sd	\first, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_SITE(t1)
	sd	\second, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_CALLER(t1)
	sd	t2, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_SP(t1)
	sd	\third, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_DATA(t1)
	addi	t5, t5, -3
	blez	t5, .Lheld
.endm

/* It spills temporaries, so that the arguments stay where they are. */
cw_function cw_filtered_graph_trampoline
	spill	t2, t4, t5
	begin_masked
.Lfiltered_entry:
	window_open
	CW_LOAD_CPU(t1)
	ld	t4, CW_CPU_THREAD(t1)
	ld	t2, CW_CPU_FLOOR(t1)
	ld	t5, CW_THREAD_SCOPE(t4)
	bgeu	t2, t5, .Lleft_out
	ld	t1, CW_CPU_RING(t1)
	slli	t2, t5, 63 - CW_SCOPE_HOLDS_BIT
	bltz	t2, .Lhold

	find_slot t2, t5, .Lfiltered_without_room
	ld	t2, CW_THREAD_TOP(t4)
	ld	t5, CW_THREAD_LAST(t4)
	bgeu	t2, t5, .Lfiltered_in_c
	ld	t2, CW_THREAD_REPORTED(t4)
	ld	t5, CW_THREAD_OVERHEAD(t4)
	bne	t2, t5, .Lentry_with_unreported
	write_entry
	commit_record t5, t4, .Lfiltered_entry
	reload_thread
.Lpush_filtered:
	ld	t1, CW_THREAD_TOP(t4)
	addi	t1, t1, CW_FRAME_SIZE
	sd	t1, CW_THREAD_TOP(t4)
	ld	t5, CW_THREAD_SCOPE(t4)
	enter_scope CW_FRAME_FILTERED, CW_FRAME_DATA
	leave_filtered j .Lhook_return

.Lentry_with_unreported:
	window_open .Lfiltered_entry
	sub	t5, t5, t2
	sd	t5, SPARE_WORD(sp)
	write_entry
	addi	t5, t5, 1
	sw	t5, CW_RING_UNCOMMITTED(t1)
	slli	t5, t5, 4
	add	t5, t5, t2
	ld	t4, SPARE_WORD(sp)
	sd	t4, CW_SLOT_TIME(t5)
	li	t4, CW_WORD_HIDDEN
	sd	t4, CW_SLOT_WHAT(t5)
	lw	t5, CW_RING_UNCOMMITTED(t1)
	commit_record t5, t4, .Lfiltered_entry
	reload_thread
	ld	t5, SPARE_WORD(sp)
	mark_reported t5, t2
	j	.Lpush_filtered

.Lleft_out:
	window_open .Lfiltered_entry
	ld	t2, CW_CPU_STALE(t1)
	bltu	t5, t2, .Lfiltered_without_room
	lwu	t2, CW_CPU_LEFT_OUT_COST(t1)
	ld	t5, CW_THREAD_OVERHEAD(t4)
	add	t5, t5, t2
	sd	t5, CW_THREAD_OVERHEAD(t4)
	window_close
	leave_filtered jr t0

.Lhold:
	window_open .Lfiltered_entry
	ld	t2, CW_RING_LIMIT(t1)
	beqz	t2, .Lfiltered_without_room
	ld	t1, CW_THREAD_TOP(t4)
	andi	t2, t5, CW_SCOPE_BYTES
	add	t1, t1, t2
	ld	t2, CW_THREAD_LAST(t4)
	bltu	t2, t1, .Lfiltered_in_c
	sd	t1, CW_THREAD_TOP(t4)
	window_close
	window_open
	ld	t2, CW_THREAD_INTERRUPTED(t4)
	sd	t2, CW_HELD_INTERRUPTED(t1)
	ld	t2, CW_THREAD_SWITCHED_OUT(t4)
	sd	t2, CW_HELD_SWITCHED_OUT(t1)
	ld	t2, CW_THREAD_OVERHEAD(t4)
	sd	t2, CW_HELD_OVERHEAD(t1)
	CW_READ_CLOCK(t2)
	window_close
	sd	t2, CW_HELD_ENTERED(t1)
	enter_scope CW_FRAME_HELD, CW_HELD_SCOPE
	slli	t2, t5, 63 - CW_SCOPE_BARE_BIT
	bgez	t2, .Lhold_arguments
.Lheld:
	leave_filtered j .Lhook_return

.Lhold_arguments:
	srli	t5, t5, CW_SCOPE_ARGUMENTS_SHIFT
	andi	t5, t5, 0xf
	li	t2, CW_FRAME_WORDS
	hold_arguments 0, a0, a1, a2
	hold_arguments 1, a3, a4, a5
	hold_arguments 2, a6, a7, zero

.Lfiltered_without_room:
	branch_unless_paused .Lfiltered_in_c
	leave_filtered jr t0
.Lfiltered_in_c:
	leave_filtered j cw_common_trampoline
cw_end cw_filtered_graph_trampoline

cw_function cw_watched_graph_trampoline
	record_entry .Lentry_in_c
	sd	a1, CW_FRAME_DATA(t1)
	sd	t0, CW_FRAME_SITE(t1)
	sd	ra, CW_FRAME_CALLER(t1)
	addi	a1, sp, SPILL_SIZE + CW_FRAME_WATCHED
	sd	a1, CW_FRAME_SP(t1)
	unspill	a0, a1, a2
	j	.Lhook_return
cw_end cw_watched_graph_trampoline

/* The outer scope, at that offset, tells how much to pop. */
.macro pop_scope offset
	ld	ra, CW_FRAME_CALLER(t5)
	ld	t0, \offset(t5)
	sd	t0, CW_THREAD_SCOPE(t4)
	andi	t0, t0, CW_SCOPE_BYTES
	sub	t5, t5, t0
	sd	t5, CW_THREAD_TOP(t4)
	end_masked
	ret
.endm

/* Leaves ra = the time. */
.macro return_in_c_unless_within entered, limit
	CW_READ_CLOCK(ra)
	ld	t2, \entered(t5)
	sub	t2, ra, t2
	ld	t0, \limit(t1)
	bgeu	t2, t0, .Lreturn_in_c
.endm

/* Leaves t1 = the ring, and t2 = the slot, which lacks its time. The path is in t6. */
.macro begin_exit
	ld	t1, CW_CPU_RING(t1)
	find_slot t2, t0, .Lreturn_in_c
	lw	t0, CW_FRAME_SITE(t5)
	addi	t0, t0, CW_KIND_EXIT
	sw	t0, CW_SLOT_WHAT(t2)
	sw	t6, CW_SLOT_DETAIL(t2)
.endm

/* These go on from cw_return_trampoline. */
cw_function cw_filtered_return
.Lheld_return:
	window_open .Lreturn
	return_in_c_unless_within CW_HELD_ENTERED, CW_CPU_MIN_TICKS
	ld	t2, CW_CPU_SHORT_COST(t1)
	ld	t0, CW_THREAD_OVERHEAD(t4)
	add	t0, t0, t2
	sd	t0, CW_THREAD_OVERHEAD(t4)
	window_close
	pop_scope CW_HELD_SCOPE

.Lfiltered_return:
	window_open .Lreturn
	lbu	t6, CW_FRAME_DATA + SHAPE(t5)
	begin_exit
	CW_READ_CLOCK(t0)
	sd	t0, CW_SLOT_TIME(t2)
	/* As with an entry's words, one too many does no harm. */
	li	t0, CW_WORD_RESULT
	sd	a0, CW_SLOT_SIZE + CW_SLOT_TIME(t2)
	sd	t0, CW_SLOT_SIZE + CW_SLOT_WHAT(t2)
	srli	t6, t6, CW_SCOPE_RESULT_BIT % 8
	andi	t6, t6, 1
	ld	t0, CW_THREAD_REPORTED(t4)
	ld	ra, CW_THREAD_OVERHEAD(t4)
	bne	t0, ra, 1f
	sw	t6, CW_RING_UNCOMMITTED(t1)
	commit_record t6, t0, .Lreturn
	pop_scope CW_FRAME_DATA

1:	window_open .Lreturn
	sub	ra, ra, t0
	addi	t6, t6, 1
	sw	t6, CW_RING_UNCOMMITTED(t1)
	slli	t0, t6, 4
	add	t0, t0, t2
	sd	ra, CW_SLOT_TIME(t0)
	li	ra, CW_WORD_HIDDEN
	sd	ra, CW_SLOT_WHAT(t0)
	ld	ra, CW_SLOT_TIME(t0)
	commit_record t6, t0, .Lreturn
	mark_reported ra, t0
	pop_scope CW_FRAME_DATA

.Lwatched_return:
	window_open .Lreturn
	return_in_c_unless_within CW_FRAME_DATA, CW_CPU_WATCH_TICKS
	li	t6, CW_PATH_WATCHED
	begin_exit
	sd	ra, CW_SLOT_TIME(t2)
	addi	t2, t2, CW_SLOT_SIZE
	sd	t2, CW_RING_NEXT(t1)
	window_close
	end_masked
	ld	ra, CW_FRAME_CALLER(t5)
	addi	t5, t5, -CW_FRAME_SIZE
	sd	t5, CW_THREAD_TOP(t4)
	ret
cw_end cw_filtered_return

#undef SHAPE
