/*
 * reap.c: drops calls that will never return.
 *
 * A function that leaves by a trap return, as a kernel's way back to user mode does, leaves its
 * frame behind, and no outer return ever comes to clear it away. The fast paths cannot afford to
 * look for that. So they stop at `last`, which at first lies halfway up the shadow stack.
 *
 * If two calls there have one stack pointer, the older is dead. Frames can only be taken off the
 * top, since an interrupted trampoline may be holding a pointer to any other. So every entry then
 * comes here, until one shows that the calls on top are dead too.
 */
#include "base/atomic.h"
#include "hook/return.h"
#include "port/reap.h"
#include "port/unwind.h"

#if CW_REAPING

#define PATIENCE 1024

/* A tail call, or a second subscriber, has the stack pointer of a call that is still open. */
static bool begins_anew(uintptr_t caller)
{
	return caller != (uintptr_t)cw_return_trampoline;
}

static bool has_twin(const struct cw_thread *thread, const struct cw_frame *frame)
{
	for (const struct cw_frame *other = thread->top; other > thread->bottom; other--) {
		if (other != frame && cw_frame_sp(other) == cw_frame_sp(frame) &&
		    other->site == frame->site && other->caller == frame->caller)
			return true;
	}
	return false;
}

/* Live calls only ever go down a stack, so a twin begins where that order breaks. */
static bool has_dead_calls(const struct cw_thread *thread)
{
	uintptr_t outer = UINTPTR_MAX;

	for (const struct cw_frame *frame = thread->bottom + 1; frame <= thread->top; frame++) {
		if (cw_frame_sp(frame) >= outer && begins_anew(frame->caller) &&
		    has_twin(thread, frame))
			return true;
		outer = cw_frame_sp(frame) ?: outer;
	}
	return false;
}

/* Stack pointers alone prove nothing, as there may be several stacks. But this memory is ours. */
static bool lies_under_this_call(const struct cw_frame *frame, const struct cw_regs *regs)
{
	uintptr_t sp = cw_frame_sp(frame);

	if (sp == regs->sp)
		return begins_anew(regs->caller);
	return sp < regs->sp && sp > (uintptr_t)__builtin_frame_address(0);
}

/*
 * The oldest dead frame that has only dead ones above it, or NULL. One that lies deeper than this
 * call reaches counts as dead if the same call has died there before.
 */
static const struct cw_frame *find_dead_on_top(const struct cw_thread *thread,
					       const struct cw_regs *regs)
{
	const struct cw_frame *oldest = NULL;

	for (const struct cw_frame *frame = thread->top; frame > thread->bottom; frame--) {
		if (cw_frame_kind(frame) == CW_FRAME_WORDS)
			continue;
		if (cw_frame_sp(frame) == regs->sp && begins_anew(regs->caller))
			oldest = frame;
		else if (!lies_under_this_call(frame, regs) &&
			 (cw_frame_sp(frame) >= regs->sp || !has_twin(thread, frame)))
			break;
	}
	return oldest;
}

static void look(struct cw_thread *thread, const struct cw_regs *regs)
{
	const struct cw_frame *dead = find_dead_on_top(thread, regs);

	if (dead) {
		while (thread->top >= dead)
			cw_abandon_top(thread);
		thread->patience = 0;
		thread->last = thread->bottom + (thread->capacity + 1) / 2;
	} else if (thread->patience ? --thread->patience : has_dead_calls(thread)) {
		thread->patience = thread->patience ?: PATIENCE;
		thread->last = thread->bottom;
	} else {
		thread->last = cw_frames_end(thread);
	}
}

void cw_reap_dead_calls(struct cw_thread *thread, const struct cw_regs *regs)
{
	uintptr_t irq;

	/* A call can take several frames, and leave the fast path with room for fewer. */
	if (thread->last - thread->top > CW_MAX_FRAME_VALUES)
		return;
	/* A recursion that has filled the shadow stack tells nothing new by going deeper. */
	if (thread->last == cw_frames_end(thread) && regs->sp < cw_frame_sp(thread->top))
		return;
	irq = cw_irq_save();
	look(thread, regs);
	cw_irq_restore(irq);
}

#endif
