/* findings.inc: the fast paths of `maxstack` and `cover`, which pass over what tells nothing new. */
#if CW_MAXSTACK
cw_function cw_maxstack_trampoline
	load_thread %r11
	mov	CW_THREAD_BOTTOM(%r11), %r11
	mov	CW_FRAME_DATA(%r11), %r11		/* the lowest stack pointer so far */
	sub	$2 * 8, %r11				/* and two return addresses */
	cmp	%r11, %rsp
	jb	cw_common_trampoline
	ret
cw_end cw_maxstack_trampoline
#endif

#if CW_COVER && !CW_GATED
cw_function cw_cover_trampoline
	mov	(%rsp), %r11
	cmpb	$ENDBR64_LAST, -SITE_SIZE - 1(%r11)
	je	2f
1:	mov	-SITE_SIZE - 8(%r11), %r11
	test	$1, %r11b
	jz	cw_common_trampoline
	cmpb	$0, CW_TAGGED_HAS_RUN(%r11)
	jns	cw_common_trampoline
	ret
2:	sub	$4, %r11
	jmp	1b
cw_end cw_cover_trampoline
#endif
