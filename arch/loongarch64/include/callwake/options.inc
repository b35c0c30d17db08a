/*
 * options.inc: the fast paths of `function` and `graph` with options, and beside a duration trigger.
 * It is a part of trampolines.inc. record/filtered.c does the same in C, and all the rest.
 */

cw_function cw_filtered_function_trampoline
	begin_masked
	window_open
	CW_LOAD_CPU($t1)
	ld.bu	$t2, $t1, CW_CPU_LEFT_OUT
	andi	$t2, $t2, CW_LEFT_OUT_OF_FUNCTION
	bnez	$t2, .Lpass
	ld.bu	$t4, $t1, CW_CPU_WANTS_STACKS
	find_slot .Lentry_without_room
	bnez	$t4, .Lentry_in_c
	st.w	$ra, $t2, CW_SLOT_WHAT
	st.w	$t0, $t2, CW_SLOT_DETAIL
	commit_slot
	window_close
	b	.Lpass
cw_end cw_filtered_function_trampoline

/* Commits the record at t2, and t3 words after it, to the ring at t1. */
.macro commit_record scratch, restart
	alsl.d	$t2, $t3, $t2, 4
	addi.d	$t2, $t2, CW_SLOT_SIZE
	st.w	$t3, $t1, CW_RING_UNCOMMITTED
	ld.d	\scratch, $t1, CW_RING_NOTES
	add.d	\scratch, \scratch, $t3
	st.d	\scratch, $t1, CW_RING_NOTES
	window_words_counted \restart
	st.d	$t2, $t1, CW_RING_NEXT
	window_close
.endm

/* The same, with one more for what the hidden calls of the thread at t4 have cost, if anything. */
.macro end_record first, second, restart
	ld.d	\first, $t4, CW_THREAD_OVERHEAD
	ld.d	\second, $t4, CW_THREAD_REPORTED
	beq	\first, \second, .Lall_reported\@
	sub.d	\first, \first, \second
	addi.d	$t3, $t3, 1
	alsl.d	\second, $t3, $t2, 4
	st.d	\first, \second, CW_SLOT_TIME
	li.w	\first, CW_WORD_HIDDEN
	st.d	\first, \second, CW_SLOT_WHAT
	ld.d	\first, \second, CW_SLOT_TIME
	commit_record \second, \restart
	window_open
	ld.d	\second, $t4, CW_THREAD_REPORTED
	add.d	\second, \second, \first
	st.d	\second, $t4, CW_THREAD_REPORTED
	window_close
	b	.Lcommitted\@
.Lall_reported\@:
	window_open \restart
	commit_record \second, \restart
.Lcommitted\@:
.endm

.macro count_arguments reg
	bstrpick.d \reg, $t6, CW_SCOPE_ARGUMENTS_SHIFT + 3, CW_SCOPE_ARGUMENTS_SHIFT
.endm

.macro hold_arguments frame, first, second, third
	st.d	\first, $t5, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_SITE
	st.d	\second, $t5, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_CALLER
	st.d	$t1, $t5, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_SP
	st.d	\third, $t5, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_DATA
	addi.d	$t3, $t3, -3
	blez	$t3, .Lheld
.endm

/* Fills the frame at t5, but for its data, and takes a level off the scope in t6. */
.macro enter_scope kind
	st.d	$ra, $t5, CW_FRAME_SITE
	st.d	$t0, $t5, CW_FRAME_CALLER
	addi.d	$t1, $sp, \kind
	st.d	$t1, $t5, CW_FRAME_SP
	addi.d	$t1, $t6, -CW_SCOPE_LEVEL
	st.d	$t1, $t4, CW_THREAD_SCOPE
.endm

cw_function cw_filtered_graph_trampoline
	begin_masked
.Lfiltered_entry:
	window_open
	CW_LOAD_CPU($t2)
	ld.d	$t4, $t2, CW_CPU_THREAD
	ld.d	$t1, $t2, CW_CPU_RING
	ld.d	$t3, $t1, CW_RING_LIMIT
	beqz	$t3, .Lentry_without_room
	ld.d	$t5, $t2, CW_CPU_FLOOR
	ld.d	$t6, $t4, CW_THREAD_SCOPE
	bgeu	$t5, $t6, .Lleft_out
	slli.d	$t5, $t6, 63 - CW_SCOPE_HOLDS_BIT
	bltz	$t5, .Lhold

	ld.d	$t2, $t1, CW_RING_NEXT
	bgeu	$t2, $t3, .Lentry_in_c
	ld.d	$t5, $t4, CW_THREAD_TOP
	ld.d	$t3, $t4, CW_THREAD_LAST
	bgeu	$t5, $t3, .Lentry_in_c
	addi.w	$t3, $ra, CW_KIND_ENTRY
	st.w	$t3, $t2, CW_SLOT_WHAT
	st.w	$t0, $t2, CW_SLOT_DETAIL
	CW_READ_CLOCK($t3)
	st.d	$t3, $t2, CW_SLOT_TIME
	count_arguments $t3
	beqz	$t3, .Larguments_added
	li.w	$t5, CW_WORD_ARGUMENT
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7
	st.d	$a\n, $t2, (\n + 1) * CW_SLOT_SIZE + CW_SLOT_TIME
	st.d	$t5, $t2, (\n + 1) * CW_SLOT_SIZE + CW_SLOT_WHAT
	addi.d	$t3, $t3, -1
	beqz	$t3, .Larguments_added
	.endr
.Larguments_added:
	count_arguments $t3
	end_record $t5, $t6, .Lfiltered_entry
	ld.d	$t5, $t4, CW_THREAD_TOP
	addi.d	$t5, $t5, CW_FRAME_SIZE
	st.d	$t5, $t4, CW_THREAD_TOP
	ld.d	$t6, $t4, CW_THREAD_SCOPE
	st.d	$t6, $t5, CW_FRAME_DATA
	enter_scope CW_FRAME_FILTERED
	end_masked
	hook_return

.Lleft_out:
	window_open .Lfiltered_entry
	ld.d	$t3, $t2, CW_CPU_STALE
	bltu	$t6, $t3, .Lentry_in_c
	ld.wu	$t2, $t2, CW_CPU_LEFT_OUT_COST
	ld.d	$t3, $t4, CW_THREAD_OVERHEAD
	add.d	$t3, $t3, $t2
	st.d	$t3, $t4, CW_THREAD_OVERHEAD
	window_close
	b	.Lpass

.Lhold:
	window_open .Lfiltered_entry
	ld.d	$t5, $t4, CW_THREAD_TOP
	andi	$t1, $t6, CW_SCOPE_BYTES
	add.d	$t5, $t5, $t1
	ld.d	$t3, $t4, CW_THREAD_LAST
	bltu	$t3, $t5, .Lentry_in_c
	st.d	$t5, $t4, CW_THREAD_TOP
	window_close
	st.d	$t6, $t5, CW_HELD_SCOPE
	window_open
	ld.d	$t1, $t4, CW_THREAD_INTERRUPTED
	st.d	$t1, $t5, CW_HELD_INTERRUPTED
	ld.d	$t1, $t4, CW_THREAD_SWITCHED_OUT
	st.d	$t1, $t5, CW_HELD_SWITCHED_OUT
	ld.d	$t1, $t4, CW_THREAD_OVERHEAD
	st.d	$t1, $t5, CW_HELD_OVERHEAD
	CW_READ_CLOCK($t1)
	window_close
	st.d	$t1, $t5, CW_HELD_ENTERED
	enter_scope CW_FRAME_HELD
	count_arguments $t3
	beqz	$t3, .Lheld
	li.w	$t1, CW_FRAME_WORDS
	hold_arguments 0, $a0, $a1, $a2
	hold_arguments 1, $a3, $a4, $a5
	hold_arguments 2, $a6, $a7, $zero
.Lheld:
	end_masked
	hook_return
cw_end cw_filtered_graph_trampoline

cw_function cw_watched_graph_trampoline
	record_entry .Lentry_in_c
	st.d	$t3, $t5, CW_FRAME_DATA
	addi.d	$t3, $sp, CW_FRAME_WATCHED
	st.d	$t3, $t5, CW_FRAME_SP
	hook_return
cw_end cw_watched_graph_trampoline

/* The outer scope, at that offset, tells how much to pop. */
.macro pop_scope offset
	ld.d	$ra, $t5, CW_FRAME_CALLER
	ld.d	$t6, $t5, \offset
	st.d	$t6, $t4, CW_THREAD_SCOPE
	andi	$t6, $t6, CW_SCOPE_BYTES
	sub.d	$t5, $t5, $t6
	st.d	$t5, $t4, CW_THREAD_TOP
	end_masked
	ret
.endm

.macro return_in_c_unless_within entered, limit
	CW_READ_CLOCK($t2)
	ld.d	$t3, $t5, \entered
	sub.d	$t2, $t2, $t3
	ld.d	$t3, $t1, \limit
	bgeu	$t2, $t3, .Lreturn_in_c
.endm

/* Leaves t1 = the ring, and t2 = the slot, which lacks its time. */
.macro begin_exit path
	find_slot .Lreturn_in_c
	ld.w	$t3, $t5, CW_FRAME_SITE
	addi.w	$t3, $t3, CW_KIND_EXIT
	st.w	$t3, $t2, CW_SLOT_WHAT
	st.w	\path, $t2, CW_SLOT_DETAIL
.endm

/* These go on from cw_return_trampoline. */
cw_function cw_filtered_return
.Lheld_return:
	window_open .Lreturn
	return_in_c_unless_within CW_HELD_ENTERED, CW_CPU_MIN_TICKS
	ld.d	$t2, $t1, CW_CPU_SHORT_COST
	ld.d	$t3, $t4, CW_THREAD_OVERHEAD
	add.d	$t3, $t3, $t2
	st.d	$t3, $t4, CW_THREAD_OVERHEAD
	window_close
	pop_scope CW_HELD_SCOPE

.Lfiltered_return:
	window_open .Lreturn
	ld.bu	$t6, $t5, CW_FRAME_DATA + CW_SCOPE_PATH_SHIFT / 8
	begin_exit $t6
	CW_READ_CLOCK($t3)
	st.d	$t3, $t2, CW_SLOT_TIME
	bstrpick.d $t3, $t6, CW_SCOPE_RESULT_BIT % 8, CW_SCOPE_RESULT_BIT % 8
	beqz	$t3, 1f
	li.w	$t6, CW_WORD_RESULT
	st.d	$a0, $t2, CW_SLOT_SIZE + CW_SLOT_TIME
	st.d	$t6, $t2, CW_SLOT_SIZE + CW_SLOT_WHAT
1:	end_record $t0, $t6, .Lreturn
	pop_scope CW_FRAME_DATA

.Lwatched_return:
	window_open .Lreturn
	return_in_c_unless_within CW_FRAME_DATA, CW_CPU_WATCH_TICKS
	ld.d	$t0, $t5, CW_FRAME_DATA
	add.d	$t0, $t0, $t2
	li.w	$t6, CW_PATH_WATCHED
	begin_exit $t6
	st.d	$t0, $t2, CW_SLOT_TIME
	addi.d	$t2, $t2, CW_SLOT_SIZE
	st.d	$t2, $t1, CW_RING_NEXT
	window_close
	end_masked
	ld.d	$ra, $t5, CW_FRAME_CALLER
	addi.d	$t5, $t5, -CW_FRAME_SIZE
	st.d	$t5, $t4, CW_THREAD_TOP
	ret
cw_end cw_filtered_return
