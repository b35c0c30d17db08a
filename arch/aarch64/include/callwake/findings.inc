/* findings.inc: the fast paths of `maxstack` and `cover`, which pass over what tells nothing new. */
#if CW_MAXSTACK
cw_function cw_maxstack_trampoline
	load_thread x10
	ldr	x10, [x10, #CW_THREAD_BOTTOM]
	ldr	x10, [x10, #CW_FRAME_DATA]		/* the lowest stack pointer so far */
	cmp	sp, x10
	b.lo	cw_common_trampoline
	resume_function
cw_end cw_maxstack_trampoline
#endif

#if CW_COVER && !CW_GATED
cw_function cw_cover_trampoline
	and	x10, x30, #-8
	ldr	x10, [x10, #-16]
	tbz	x10, #0, cw_common_trampoline
	ldrb	w10, [x10, #CW_TAGGED_HAS_RUN]
	tbz	w10, #7, cw_common_trampoline
	resume_function
cw_end cw_cover_trampoline
#endif
