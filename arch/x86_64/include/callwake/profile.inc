/*
 * profile.inc: the fast paths of `profile`.
 * It is a part of trampolines.inc. record/profile.c does the same in C, and all the rest.
 */

/* r11 = the thread, and rcx = the call's top frame, with the caller's rcx on the stack. */
.macro begin_profiled_call may_be_nested
	window_open
	read_whole_clock
	mov	CW_THREAD_PROFILE_OVERHEAD(%r11), %rdx
	mov	%rdx, CW_PROFILE_OVERHEAD(%rcx)
	shr	$CW_COST_SHIFT, %rdx
	sub	%rdx, %rax
	.if	\may_be_nested
	mov	CW_PROFILE_IS_NESTED(%rcx), %rdx
	shl	$CW_NESTED_BIT, %rdx
	add	%rdx, %rax
	.endif
	mov	%rax, CW_PROFILE_ENTERED(%rcx)
	mov	CW_THREAD_ACCOUNTED(%r11), %rax
	mov	%rax, CW_PROFILE_ACCOUNTED(%rcx)
	/* From here on, an interrupt is charged to this call. */
	lea	8 + CALLERS_SP + CW_FRAME_PROFILE(%rsp), %rax
	mov	%rax, CW_FRAME_SP(%rcx)
	window_close
	pop	%rcx
	hook_return
.endm

cw_function cw_profile_trampoline
	begin_masked
	save_clock_registers
.Lprofile_entry:
	window_open
	CW_LOAD_FROM_CPU(CW_CPU_TALLIES, %rax)
	test	%rax, %rax
	jz	.Lnot_profiling
	CW_LOAD_FROM_CPU(CW_CPU_THREAD, %r11)
	mov	CW_THREAD_TOP(%r11), %rax
	add	$2 * CW_FRAME_SIZE, %rax
	cmp	CW_THREAD_LAST(%r11), %rax
	ja	.Lentry_in_c
	mov	%rax, CW_THREAD_TOP(%r11)
	window_close
	push	%rcx
	mov	%rax, %rcx
	mov	8 + CALLER_AT(%rsp), %rax
	mov	%rax, CW_FRAME_CALLER(%rcx)
	mov	8 + RESUME_AT(%rsp), %rax
	mov	%rax, CW_FRAME_SITE(%rcx)
	mov	CW_THREAD_PROFILED(%r11), %rdx
	mov	%rdx, CW_PROFILE_PROFILED(%rcx)
	shr	$CW_PROFILED_SHIFT, %eax
	bts	%rax, %rdx
	jc	.Lmay_be_nested
	mov	%rdx, CW_THREAD_PROFILED(%r11)
	movq	$0, CW_PROFILE_IS_NESTED(%rcx)
	begin_profiled_call 0

.Lnot_profiling:
	window_open .Lprofile_entry
	CW_LOAD_FROM_CPU(CW_CPU_LEFT_OUT_COST, %rax)
	window_close
	bt	$BIT_OF(CW_CPU_LEFT_OUT) + 2, %rax	/* CW_LEFT_OUT_OF_PROFILE */
	jc	.Lpass
	testb	$CW_STOPS_BY_USER, cw_stops(%rip)
	jnz	.Lpass
	jmp	.Lentry_in_c

	/* Searches for an outer call of this function, with rdx. */
.Lmay_be_nested:
	lea	-CW_FRAME_SIZE(%rcx), %rdx
1:	mov	CW_FRAME_SITE(%rcx), %rax
2:	sub	$CW_FRAME_SIZE, %rdx
	cmp	CW_THREAD_BOTTOM(%r11), %rdx
	je	3f
	cmp	CW_FRAME_SITE(%rdx), %rax
	jne	2b
	mov	CW_FRAME_SP(%rdx), %eax
	and	$CW_FRAME_KINDS - 1, %eax
	cmp	$CW_FRAME_PROFILE, %eax
	jne	1b
3:	xor	%eax, %eax
	cmp	CW_THREAD_BOTTOM(%r11), %rdx
	setne	%al
	mov	%rax, CW_PROFILE_IS_NESTED(%rcx)
	sub	%rcx, %rdx
	neg	%rdx
	shr	$5, %rdx
	sub	$2, %rdx				/* the frames that it passed */
	push	%rdx

	window_open
	CW_LOAD_FROM_CPU(CW_CPU_TALLIES, %rax)
	test	%rax, %rax
	jz	4f
	mov	CW_PROFILE_IS_NESTED(%rcx), %rdx
	mov	CW_TALLIES_SEARCH_COST(%rax, %rdx, 8), %rdx	/* or CW_TALLIES_NESTED_COST */
	mov	CW_TALLIES_FRAME_COST(%rax), %rax
	imul	(%rsp), %rax
	add	%rdx, %rax
	add	%rax, CW_THREAD_PROFILE_OVERHEAD(%r11)
	window_close
4:	pop	%rdx
	begin_profiled_call 1
cw_end cw_profile_trampoline

#define TALLY(field) CW_TALLIES_ENTRIES + CW_TALLY_##field(%r8)

/*
 * This goes on from cw_return_trampoline. A tally takes many stores, so it always masks.
 * r11 = the table, and rax = the call's ticks.
 */
cw_function cw_profiled_return
.Lprofiled_return:
#if CW_RESTARTABLE
	CW_IRQ_SAVE
#endif
	save_clock_registers
	CW_LOAD_FROM_CPU(CW_CPU_TALLIES, %r11)
	test	%r11, %r11
	jz	.Lprofiled_return_in_c
	imul	$SITE_SCALE, CW_FRAME_SITE(%r9), %eax
	imul	CW_TALLIES_MULTIPLIER(%r11), %rax
	mulq	CW_TALLIES_SIZE(%r11)
	imul	$CW_TALLY_SIZE, %rdx, %r8
	add	%r11, %r8
.Lprobe:
	imul	$SITE_SCALE, CW_FRAME_SITE(%r9), %eax
	cmp	TALLY(SITE), %eax
	jne	.Lnext_tally
	read_whole_clock
	mov	CW_THREAD_PROFILE_OVERHEAD(%r10), %rdx
	add	CW_TALLIES_INSIDE_COST(%r11), %rdx
	shr	$CW_COST_SHIFT, %rdx
	sub	%rdx, %rax
	sub	CW_PROFILE_ENTERED(%r9), %rax
	cmp	TALLY(SHORTEST), %rax
	jl	.Lunusual_call
	cmp	TALLY(LONGEST), %rax
	jg	.Lunusual_call
.Lcount_outer_call:
	add	%rax, TALLY(TOTAL)
	mov	CW_THREAD_PROFILE_OVERHEAD(%r10), %rdx
	sub	CW_PROFILE_OVERHEAD(%r9), %rdx
.Lcount_call:
	mov	CW_TALLIES_CALL_COST(%r11), %r11
	add	%r11, CW_THREAD_PROFILE_OVERHEAD(%r10)
	add	%r11, %rdx
	add	%rdx, TALLY(OVERHEAD)
	incq	TALLY(TIMED)
	add	CW_PROFILE_ACCOUNTED(%r9), %rax
	mov	%rax, %rdx
	sub	CW_THREAD_ACCOUNTED(%r10), %rdx
	mov	%rax, CW_THREAD_ACCOUNTED(%r10)
	add	%rdx, TALLY(SELF)
	mov	CW_PROFILE_PROFILED(%r9), %rax
	mov	%rax, CW_THREAD_PROFILED(%r10)
	mov	CW_FRAME_CALLER(%r9), %r11
	movq	$0, CW_FRAME_SP(%r9)
	subq	$2 * CW_FRAME_SIZE, CW_THREAD_TOP(%r10)
	restore_clock_registers
	CW_IRQ_RESTORE
	return_through_r11

	/* It is nested, or the shortest or longest so far. */
.Lunusual_call:
	mov	CW_PROFILE_IS_NESTED(%r9), %rdx
	shl	$CW_NESTED_BIT, %rdx
	add	%rdx, %rax
	mov	CW_TALLIES_CALL_COST(%r11), %rdx
	shr	$CW_LEEWAY_SHIFT, %rdx
	add	%rax, %rdx
	cmp	$-CW_ROUNDING_TICKS, %rdx
	jl	.Lprofiled_return_in_c
	cmp	TALLY(SHORTEST), %rax
	jge	1f
	mov	%rax, TALLY(SHORTEST)
1:	cmp	TALLY(LONGEST), %rax
	jle	2f
	mov	%rax, TALLY(LONGEST)
2:	cmpq	$0, CW_PROFILE_IS_NESTED(%r9)
	je	.Lcount_outer_call
	add	%rax, TALLY(NESTED)
	mov	CW_TALLIES_INSIDE_COST(%r11), %rdx
	neg	%rdx
	jmp	.Lcount_call

.Lnext_tally:
	cmpl	$0, TALLY(SITE)
	je	.Lprofiled_return_in_c
	mov	CW_TALLIES_PROBE_COST(%r11), %rax
	add	%rax, CW_THREAD_PROFILE_OVERHEAD(%r10)
	imul	$CW_TALLY_SIZE, CW_TALLIES_SIZE(%r11), %rax
	add	%r11, %rax
	add	$CW_TALLY_SIZE, %r8
	cmp	%rax, %r8
	cmove	%r11, %r8
	jmp	.Lprobe

.Lprofiled_return_in_c:
	restore_clock_registers
	CW_IRQ_RESTORE
	jmp	.Lreturn_in_c_unmasked
cw_end cw_profiled_return

#undef TALLY
#undef BIT_OF
