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
 * A top frame gets its kind last and loses it first. So an interrupt never takes a frame that is
 * only reserved for one of those kinds.
 */
#include "base/atomic.h"
#include "base/error.h"
#include "base/system.h"
#include "hook/return.h"

cw_return_handler *cw_return_handlers[CW_FRAME_KINDS];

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

struct cw_frame *cw_return_reserve(struct cw_thread *thread, size_t frames)
{
	struct cw_frame *frame = thread->top + frames;

	cw_store(&thread->top, frame);
	/* [frame-reserved] Reserve, then fill; pairs with the same steps in an interrupt. */
	cw_compiler_fence();
	return frame;
}

void cw_return_keep_words(struct cw_frame *frame, const uintptr_t *words, uint32_t serial)
{
	frame->site = words[0];
	frame->caller = words[1];
	frame->data = words[2];
	frame->sp = (uintptr_t)serial * CW_FRAME_KINDS | CW_FRAME_WORDS;
}

void cw_return_hook(struct cw_frame *frame, unsigned kind, struct cw_regs *regs, uintptr_t resume)
{
	frame->site = resume;
	frame->caller = regs->caller;
	regs->caller = (uintptr_t)cw_return_trampoline;
	/* [frame-filled] The rest before the kind; pairs with an interrupt that looks for that
	 * kind. */
	cw_compiler_fence();
	frame->sp = regs->sp | kind;
}

static uintptr_t close_top(struct cw_thread *thread, struct cw_exit exit)
{
	struct cw_frame *frame = thread->top;

	return cw_return_pop(thread, frame, cw_return_handlers[cw_frame_kind(frame)](thread, frame, exit));
}

static void abandon_top(struct cw_thread *thread)
{
	close_top(thread, (struct cw_exit){ NULL, 0 });
}

/* Equality, not order: frames above this one may belong to another stack. */
static bool uncover(struct cw_thread *thread, uintptr_t sp)
{
	const struct cw_frame *frame = thread->top;

	while (frame > thread->bottom && cw_frame_sp(frame) != sp)
		frame--;
	while (frame > thread->bottom && thread->top > frame)
		abandon_top(thread);
	return frame > thread->bottom;
}

/* A scheduler may return from the function that chose the next thread, before it switches. */
__attribute__((noinline)) static uintptr_t close_buried(uintptr_t sp, struct cw_exit exit,
							struct cw_thread *thread)
{
	if (!uncover(thread, sp)) {
		thread = cw_this_cpu()->previous_thread;
		/* The return address is gone: a stack was switched without cw_thread_switch(). */
		if (!thread || !uncover(thread, sp))
			__builtin_trap();
	}
	return close_top(thread, exit);
}

uintptr_t cw_return_slow(uintptr_t sp, uintptr_t *result, uintptr_t fp, struct cw_thread *thread)
{
	struct cw_exit exit = { result, fp };

	/* No frame of words is on top while its thread is returning. */
	if ((thread->top->sp ^ sp) >= CW_FRAME_KINDS)
		return close_buried(sp, exit, thread);
	return close_top(thread, exit);
}

void cw_unwind(uintptr_t sp)
{
	struct cw_thread *thread = cw_system.port ? cw_this_thread() : NULL;

	while (thread && thread->top > thread->bottom && cw_frame_sp(thread->top) <= sp)
		abandon_top(thread);
}

static uintptr_t real_caller(const struct cw_thread *thread, uintptr_t address, uintptr_t slot)
{
	/* A tail call's frame holds the trampoline too; the real caller is in an older one. */
	for (const struct cw_frame *frame = thread->top; frame > thread->bottom; frame--) {
		if (cw_frame_sp(frame) > slot && frame->caller != address)
			return frame->caller;
	}
	return address;
}

uintptr_t cw_real_return_in(const struct cw_thread *thread, uintptr_t address, uintptr_t slot)
{
	if (address != (uintptr_t)cw_return_trampoline)
		return address;
	return real_caller(thread ?: cw_this_thread(), address, slot);
}

uintptr_t cw_real_return(uintptr_t address, uintptr_t slot)
{
	return cw_real_return_in(NULL, address, slot);
}

/*
 * Only a function's own code knows where in its frame it keeps its return address. But any word
 * there that holds the trampoline's address is a copy of it, or junk.
 */
__attribute__((noinline)) void cw_unhook_returns(void)
{
	struct cw_thread *thread = cw_system.port ? cw_this_thread() : NULL;
	uintptr_t *word = __builtin_frame_address(0);

	/* Where the frame pointer lies above its record, start at that. */
	word = (uintptr_t *)((char *)word + CW_FRAME_RECORD_OFFSET);
	while (thread && thread->top > thread->bottom) {
		uintptr_t sp = cw_frame_sp(thread->top);
		uintptr_t caller = cw_real_return(thread->top->caller, sp - 1);

		for (; (uintptr_t)word < sp; word++) {
			if (cw_plain_address(*word) == (uintptr_t)cw_return_trampoline)
				*word = cw_signed_like(*word, caller, sp);
		}
		abandon_top(thread);
	}
	/* No tail call, which would take the return address out of its frame too early. */
	cw_compiler_fence();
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
