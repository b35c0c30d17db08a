/*
 * return.c: the shadow stack of hooked returns.
 *
 * Only its thread changes it, and the interrupts on top of that thread, which leave it as they
 * found it. So it needs no lock: a push reserves before it fills, a pop reads before it releases.
 *
 * The graph recorder pushes one frame. Others push frames of words under theirs:
 *
 *           site      caller    sp                    data
 *   top     resume    caller    sp | kind             the subscriber's
 *   below   word 0    word 1    serial << 3 | WORDS   word 2
 *
 * An interrupt looks for profiled calls among the frames below its own. So their top frames get
 * their kind last and lose it first, and one that is only reserved is never taken for such a call.
 */
#include "base/atomic.h"
#include "base/error.h"
#include "base/system.h"
#include "hook/return.h"

int cw_returns_check(void)
{
	if (cw_isa_has_shadow_stack())
		return cw_fail(CW_EUNSUPPORTED,
			       "returns cannot be hooked under a hardware shadow stack");
	if (cw_system.port->hides_threads)
		return cw_fail(CW_EUNSUPPORTED,
			       "returns cannot be hooked without calls to cw_thread_switch()");
	return 0;
}

void cw_return_keep_words(struct cw_frame *frame, const uintptr_t *words, uint32_t serial)
{
	frame->site = words[0];
	frame->caller = words[1];
	frame->data = words[2];
	frame->sp = (uintptr_t)serial * CW_FRAME_KINDS | CW_FRAME_WORDS;
}

void cw_return_keep_values(struct cw_frame *top, const uint64_t *values, size_t count)
{
	for (size_t below = 1; below < CW_VALUE_FRAMES(count); below++)
		(top - below)->sp = CW_FRAME_WORDS;
	for (size_t i = 0; i < count; i++) {
		if (UINTPTR_MAX == UINT32_MAX) {
			*cw_call_word(top, 2 * i) = (uintptr_t)values[i];
			*cw_call_word(top, 2 * i + 1) = (uintptr_t)(values[i] >> 32);
		} else if (i < CW_MAX_FRAME_VALUES - 1) {
			*cw_call_word(top, i) = (uintptr_t)values[i];
		} else {
			top[-1].sp = (uintptr_t)values[i];
		}
	}
}

uintptr_t cw_real_return_in(const struct cw_thread *thread, uintptr_t address, uintptr_t slot)
{
	if (address != (uintptr_t)cw_return_trampoline)
		return address;
	thread = thread ?: cw_this_thread();
	/* A tail call's frame holds the trampoline too; the real caller is in an older one. */
	for (const struct cw_frame *frame = thread->top; frame > thread->bottom; frame--) {
		if (cw_frame_sp(frame) > slot && frame->caller != address)
			return frame->caller;
	}
	return address;
}

uintptr_t cw_real_return(uintptr_t address, uintptr_t slot)
{
	return cw_real_return_in(NULL, address, slot);
}

/* The thread may be running: then a frame can be out of date, but none that stays is missed. */
bool cw_return_leads_into(const struct cw_thread *thread, uintptr_t start, size_t size)
{
	for (const struct cw_frame *frame = cw_load(&thread->top); frame > thread->bottom;
	     frame--) {
		if (cw_frame_sp(frame) &&
		    (frame->site - start < size || frame->caller - start < size))
			return true;
	}
	return false;
}
