/* findings.inc: the fast paths of `maxstack` and `cover`, which pass over what tells nothing new. */
#if CW_MAXSTACK
cw_function cw_maxstack_trampoline
	spill_mask
	load_thread t1
	unspill_mask
	ld	t1, CW_THREAD_BOTTOM(t1)
	ld	t1, CW_FRAME_DATA(t1)			/* the lowest stack pointer so far */
	bltu	sp, t1, 1f
	jr	t0
1:	j	cw_common_trampoline
cw_end cw_maxstack_trampoline
#endif

#if CW_COVER && !CW_GATED
cw_function cw_cover_trampoline
	/* No register is left for testing the pointer. If it is a hook's, the window keeps that alive. */
	spill_mask
	begin_masked
	window_open
	ld	t1, -16(t0)
	lb	t1, CW_TAGGED_HAS_RUN(t1)
	window_close
	end_masked
	unspill_mask
	bgez	t1, 1f
	jr	t0
1:	j	cw_common_trampoline
cw_end cw_cover_trampoline
#endif
