/* findings.inc: the fast paths of `maxstack` and `cover`, which pass over what tells nothing new. */
#if CW_MAXSTACK
cw_function cw_maxstack_trampoline
	load_thread $t1
	ld.d	$t1, $t1, CW_THREAD_BOTTOM
	ld.d	$t1, $t1, CW_FRAME_DATA			/* the lowest stack pointer so far */
	bltu	$sp, $t1, cw_common_trampoline
	move	$t1, $ra
	move	$ra, $t0
	jr	$t1
cw_end cw_maxstack_trampoline
#endif

#if CW_COVER && !CW_GATED
cw_function cw_cover_trampoline
	ld.d	$t1, $ra, -16
	andi	$t2, $t1, 1
	beqz	$t2, cw_common_trampoline
	ld.b	$t1, $t1, CW_TAGGED_HAS_RUN
	bgez	$t1, cw_common_trampoline
	move	$t1, $ra
	move	$ra, $t0
	jr	$t1
cw_end cw_cover_trampoline
#endif
