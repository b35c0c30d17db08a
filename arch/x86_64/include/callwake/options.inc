/*
 * options.inc: the fast paths of `function` and `graph` with options, and beside a duration trigger.
 * It is a part of trampolines.inc. record/filtered.c does the same in C, and all the rest.
 */

/* A CPU's flags are read with the cost before them, as one word. */
#define BIT_OF(offset) (8 * (offset - CW_CPU_LEFT_OUT_COST))

/* The byte of a scope that has its path, its flags, and in the high half its arguments. */
#define SHAPE (CW_SCOPE_PATH_SHIFT / 8)

cw_function cw_filtered_function_trampoline
	begin_masked
	save_clock_registers
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_LEFT_OUT_COST, %rax)
	bt	$BIT_OF(CW_CPU_LEFT_OUT), %rax		/* CW_LEFT_OUT_OF_FUNCTION */
	jc	.Lpass
	bt	$BIT_OF(CW_CPU_WANTS_STACKS), %rax
	jc	.Lentry_without_room
	record_call
cw_end cw_filtered_function_trampoline

/* Commits to the ring at `ring`. `next` = the slot after the words, and rdx = their count. */
.macro commit_record ring, next, restart
	add	%rdx, CW_RING_NOTES(\ring)
	window_words_counted \restart
	mov	\next, CW_RING_NEXT(\ring)
	window_close
.endm

.macro add_word at, value, what
	mov	\value, CW_SLOT_TIME + \at
	movq	$\what, CW_SLOT_WHAT + \at
.endm

/* edx = how many there are. */
.macro add_argument number, value
	add_word \number*CW_SLOT_SIZE(%r11), \value, CW_WORD_ARGUMENT
	cmp	$\number, %edx
	je	.Larguments_added
.endm

.macro hold_arguments frame, first, second, third
	mov	\first, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_SITE(%r11)
	mov	\second, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_CALLER(%r11)
	movq	$CW_FRAME_WORDS, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_SP(%r11)
	mov	\third, CW_HELD_ARGUMENTS - \frame * CW_FRAME_SIZE + CW_FRAME_DATA(%r11)
.endm

/* Of the frame at `frame`. Changes rdx. */
.macro fill_frame frame, kind
	mov	RESUME_AT(%rsp), %rdx
	mov	%rdx, CW_FRAME_SITE(\frame)
	mov	CALLER_AT(%rsp), %rdx
	mov	%rdx, CW_FRAME_CALLER(\frame)
	lea	CALLERS_SP + \kind(%rsp), %rdx
	mov	%rdx, CW_FRAME_SP(\frame)
.endm

cw_function cw_filtered_graph_trampoline
	begin_masked
	save_clock_registers
.Lfiltered_entry:
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %r11)
	CW_LOAD_FROM_CPU(CW_CPU_FLOOR, %rax)
	mov	CW_THREAD_SCOPE(%r11), %rdx
	cmp	%rax, %rdx
	jbe	.Lleft_out
	bt	$CW_SCOPE_HOLDS_BIT, %rdx
	jc	.Lhold

	mov	CW_THREAD_TOP(%r11), %rax
	cmp	CW_THREAD_LAST(%r11), %rax
	jae	.Lentry_without_room
	find_slot %rax, %r11, .Lentry_without_room
	write_entry
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %rax)
	movzbl	CW_THREAD_SCOPE + SHAPE(%rax), %edx
	shr	$4, %edx
	jz	.Larguments_added
	add_argument 1, %rdi
	add_argument 2, %rsi
	mov	(%rsp), %rax				/* rdx, as it came */
	add_argument 3, %rax
	add_argument 4, %rcx
	add_argument 5, %r8
	add_argument 6, %r9
.Larguments_added:
	CW_LOAD_FROM_CPU(CW_CPU_RING, %rax)
	mov	%edx, CW_RING_UNCOMMITTED(%rax)
	shl	$4, %edx
	lea	CW_SLOT_SIZE(%r11, %rdx), %r11
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %rax)
	mov	CW_THREAD_OVERHEAD(%rax), %rdx
	sub	CW_THREAD_REPORTED(%rax), %rdx
	jnz	.Lentry_with_unreported
	CW_LOAD_FROM_CPU(CW_CPU_RING, %rax)
	mov	CW_RING_UNCOMMITTED(%rax), %edx
	commit_record %rax, %r11, .Lfiltered_entry
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %r11)
	window_close
.Lpush_filtered:
	addq	$CW_FRAME_SIZE, CW_THREAD_TOP(%r11)
	mov	CW_THREAD_TOP(%r11), %rax
	mov	CW_THREAD_SCOPE(%r11), %rdx
	mov	%rdx, CW_FRAME_DATA(%rax)
	subq	$CW_SCOPE_LEVEL, CW_THREAD_SCOPE(%r11)
	fill_frame %rax, CW_FRAME_FILTERED
	hook_return

.Lentry_with_unreported:
	window_open .Lfiltered_entry
	add_word 0(%r11), %rdx, CW_WORD_HIDDEN
	add	$CW_SLOT_SIZE, %r11
	CW_LOAD_FROM_CPU(CW_CPU_RING, %rax)
	incl	CW_RING_UNCOMMITTED(%rax)
	mov	CW_RING_UNCOMMITTED(%rax), %edx
	add	%rdx, CW_RING_NOTES(%rax)
	window_words_counted .Lfiltered_entry
	mov	CW_SLOT_TIME - CW_SLOT_SIZE(%r11), %rdx
	mov	%r11, CW_RING_NEXT(%rax)
	window_close
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %r11)
	window_close
	add	%rdx, CW_THREAD_REPORTED(%r11)
	jmp	.Lpush_filtered

.Lleft_out:
	window_open .Lfiltered_entry
	CW_LOAD_FROM_CPU(CW_CPU_STALE, %rax)
	cmp	%rax, %rdx
	jb	.Lentry_without_room
	CW_LOAD_FROM_CPU(CW_CPU_LEFT_OUT_COST, %rax)
	window_close
	mov	%eax, %eax
	add	%rax, CW_THREAD_OVERHEAD(%r11)
	restore_clock_registers
	end_masked
	ret

.Lhold:
	window_open .Lfiltered_entry
	CW_LOAD_FROM_CPU(CW_CPU_RING, %rax)
	cmpq	$0, CW_RING_LIMIT(%rax)
	je	.Lentry_without_room
	movzbl	%dl, %eax
	add	CW_THREAD_TOP(%r11), %rax
	cmp	CW_THREAD_LAST(%r11), %rax
	ja	.Lentry_in_c
	mov	%rax, CW_THREAD_TOP(%r11)
	window_close
	mov	%rdx, CW_HELD_SCOPE(%rax)
	subq	$CW_SCOPE_LEVEL, CW_THREAD_SCOPE(%r11)
	mov	%rax, %r11
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %rax)
	mov	CW_THREAD_INTERRUPTED(%rax), %rdx
	mov	%rdx, CW_HELD_INTERRUPTED(%r11)
	mov	CW_THREAD_SWITCHED_OUT(%rax), %rdx
	mov	%rdx, CW_HELD_SWITCHED_OUT(%r11)
	mov	CW_THREAD_OVERHEAD(%rax), %rdx
	mov	%rdx, CW_HELD_OVERHEAD(%r11)
	CW_READ_CLOCK
	window_close
	mov	%eax, CW_HELD_ENTERED(%r11)
	mov	%edx, CW_HELD_ENTERED + 4(%r11)
	fill_frame %r11, CW_FRAME_HELD
	testb	$1 << (CW_SCOPE_BARE_BIT % 8), CW_HELD_SCOPE + CW_SCOPE_BARE_BIT / 8(%r11)
	jz	.Lhold_arguments
.Lheld:
	hook_return

.Lhold_arguments:
	mov	(%rsp), %rdx
	hold_arguments 0, %rdi, %rsi, %rdx
	cmpb	$4 << 4, CW_HELD_SCOPE + SHAPE(%r11)
	jb	.Lheld
	hold_arguments 1, %rcx, %r8, %r9
	jmp	.Lheld
cw_end cw_filtered_graph_trampoline

cw_function cw_watched_graph_trampoline
	begin_masked
	save_clock_registers
	window_open
	find_room .Lentry_in_c
	write_entry
	mov	CW_SLOT_TIME(%r11), %rdx
	CW_LOAD_FROM_CPU(CW_CPU_RING, %r11)
	commit_slot %r11
	window_close
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %r11)
	window_close
	addq	$CW_FRAME_SIZE, CW_THREAD_TOP(%r11)
	mov	CW_THREAD_TOP(%r11), %r11
	mov	%rdx, CW_FRAME_DATA(%r11)
	fill_frame %r11, CW_FRAME_WATCHED
	hook_return
cw_end cw_watched_graph_trampoline

/* The outer scope, at that offset, tells how much to pop. */
.macro pop_scope offset
	mov	\offset(%r9), %rax
	mov	%rax, CW_THREAD_SCOPE(%r10)
	movzbl	%al, %eax
	mov	CW_FRAME_CALLER(%r9), %r11
	sub	%rax, CW_THREAD_TOP(%r10)
	restore_clock_registers
	end_masked
	return_through_r11
.endm

.macro read_whole_clock
	CW_READ_CLOCK
	shl	$32, %rdx
	or	%rdx, %rax
.endm

/* Leaves rax = the call's ticks. */
.macro return_in_c_unless_within entered, limit
	read_whole_clock
	sub	\entered(%r9), %rax
	CW_LOAD_FROM_CPU(\limit, %rdx)
	cmp	%rdx, %rax
	jae	.Lreturn_without_slot
.endm

/* Of the slot at r8. Changes rax. */
.macro write_exit path
	mov	CW_FRAME_SITE(%r9), %rax
	lea	CW_KIND_EXIT(, %rax, SITE_SCALE), %eax
	mov	%eax, CW_SLOT_WHAT(%r8)
	movl	\path, CW_SLOT_DETAIL(%r8)
.endm

/* These go on from cw_return_trampoline. */
cw_function cw_filtered_return
.Lheld_return:
	save_clock_registers
	window_open
	return_in_c_unless_within CW_HELD_ENTERED, CW_CPU_MIN_TICKS
	CW_LOAD_FROM_CPU(CW_CPU_SHORT_COST, %rax)
	window_close
	add	%rax, CW_THREAD_OVERHEAD(%r10)
	pop_scope CW_HELD_SCOPE

.Lfiltered_return:
	save_clock_registers
.Lfiltered_exit:
	window_open
	find_slot %r11, %r8, .Lreturn_without_slot
	stamp_slot %r8
	movzbl	CW_FRAME_DATA + SHAPE(%r9), %edx
	write_exit %edx
	add	$CW_SLOT_SIZE, %r8
	shr	$CW_SCOPE_RESULT_BIT % 8, %edx
	and	$1, %edx
	jz	1f
	mov	8(%rsp), %rax				/* the result */
	add_word 0(%r8), %rax, CW_WORD_RESULT
	add	$CW_SLOT_SIZE, %r8
1:	mov	CW_THREAD_OVERHEAD(%r10), %rax
	sub	CW_THREAD_REPORTED(%r10), %rax
	jnz	2f
	mov	%edx, CW_RING_UNCOMMITTED(%r11)
	commit_record %r11, %r8, .Lfiltered_exit
	pop_scope CW_FRAME_DATA

2:	window_open .Lfiltered_exit
	add_word 0(%r8), %rax, CW_WORD_HIDDEN
	add	$CW_SLOT_SIZE, %r8
	inc	%edx
	mov	%edx, CW_RING_UNCOMMITTED(%r11)
	commit_record %r11, %r8, .Lfiltered_exit
	add	%rax, CW_THREAD_REPORTED(%r10)
	pop_scope CW_FRAME_DATA

.Lwatched_return:
	save_clock_registers
	window_open
	find_slot %r11, %r8, .Lreturn_without_slot
	return_in_c_unless_within CW_FRAME_DATA, CW_CPU_WATCH_TICKS
	add	CW_FRAME_DATA(%r9), %rax
	mov	%rax, CW_SLOT_TIME(%r8)
	write_exit $CW_PATH_WATCHED
	commit_slot %r11
	window_close
	restore_clock_registers
	end_masked
	mov	CW_FRAME_CALLER(%r9), %r11
	subq	$CW_FRAME_SIZE, CW_THREAD_TOP(%r10)
	return_through_r11
cw_end cw_filtered_return

#undef SHAPE
