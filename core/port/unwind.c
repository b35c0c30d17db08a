/* unwind.c: ends hooked calls, whether they return or are left some other way. */
#include <callwake/port.h>

#include "base/atomic.h"
#include "base/system.h"
#include "hook/dispatch.h"
#include "hook/return.h"
#include "port/unwind.h"
#include "record/filtered.h"
#include "record/profile.h"
#include "record/recorder.h"
#include "record/trigger.h"

#define NEARBY ((uintptr_t)4096) /* bytes that a scheduler may have on its stack */

static size_t callback_returned(struct cw_thread *thread, struct cw_frame *frame,
				struct cw_exit exit)
{
	if (CW_MAXSTACK && frame->data == CW_ONLY_LISTED)
		return 1;
	if (CW_FLOATS && frame->data == CW_AWAITS_FLOAT)
		return cw_floats_returned(thread, frame, exit);
	return cw_callback_returned(thread, frame, exit);
}

/* Ends the call in the top frame, and returns its caller. */
static uintptr_t close_top(struct cw_thread *thread, struct cw_exit exit)
{
	static cw_return_handler *const handlers[CW_FRAME_KINDS] = {
		[CW_FRAME_GRAPH] = cw_graph_returned,
		[CW_FRAME_CALLBACK] = callback_returned,
		[CW_FRAME_PROFILE] = CW_CONSOLE ? cw_profile_returned : NULL,
		[CW_FRAME_FILTERED] = CW_CONSOLE ? cw_filtered_returned : NULL,
		[CW_FRAME_HELD] = CW_CONSOLE ? cw_filtered_returned : NULL,
		[CW_FRAME_WATCHED] = CW_CONSOLE ? cw_watched_returned : NULL,
		[CW_FRAME_CUT] = CW_CONSOLE ? cw_cut_returned : NULL,
	};
	struct cw_frame *frame = thread->top;
	cw_return_handler *handler =
		CW_SHARING ? handlers[cw_frame_kind(frame)] : cw_graph_returned;

	return cw_return_pop(thread, frame, handler(thread, frame, exit));
}

void cw_abandon_top(struct cw_thread *thread)
{
	close_top(thread, (struct cw_exit){ NULL, 0 });
}

/* By equality and not by order, since the frames above it may belong to another stack. */
static struct cw_frame *find_frame(const struct cw_thread *thread, uintptr_t sp)
{
	for (struct cw_frame *frame = thread->top; frame > thread->bottom; frame--) {
		if (cw_frame_sp(frame) == sp)
			return frame;
	}
	return NULL;
}

/* Abandons the calls above the one that returns with stack pointer `sp`, and returns its thread. */
static struct cw_thread *uncover(struct cw_thread *thread, uintptr_t sp)
{
	const struct cw_frame *frame = find_frame(thread, sp);

	/* A scheduler may return from the function that chose a thread, before it switches. */
	if (!frame) {
		thread = cw_this_cpu()->previous_thread;
		frame = thread ? find_frame(thread, sp) : NULL;
	}
	/* The return address is gone: a stack was switched without cw_thread_switch(). */
	if (!frame)
		__builtin_trap();
	while (thread->top > frame)
		cw_abandon_top(thread);
	return thread;
}

static bool is_on_this_stack(const struct cw_frame *frame)
{
	return frame->sp - (uintptr_t)__builtin_frame_address(0) + NEARBY < 2 * NEARBY;
}

/*
 * A call that never returns, such as the one that starts a scheduler, leaves its frame behind. If
 * that was on a stack that all threads' handlers share, a call that switches to this thread could
 * be taken for it. No two open calls of different threads have one stack pointer.
 */
void cw_disown_dead_calls(struct cw_thread *next, const struct cw_thread *previous)
{
	if (next->top == next->bottom ||
	    !(is_on_this_stack(next->bottom + 1) || is_on_this_stack(next->top)))
		return;
	for (struct cw_frame *frame = next->top; frame > next->bottom; frame--) {
		if (cw_frame_sp(frame) && find_frame(previous, cw_frame_sp(frame)))
			frame->sp = cw_frame_kind(frame);
	}
}

uintptr_t cw_end_call(struct cw_thread *thread, uintptr_t sp, struct cw_exit exit)
{
	/* Mostly the top frame has this stack pointer, whatever its kind. */
	if (__builtin_expect((thread->top->sp ^ sp) >= CW_FRAME_KINDS, 0))
		thread = uncover(thread, sp);
	return close_top(thread, exit);
}

void cw_unwind(uintptr_t sp)
{
	struct cw_thread *thread = cw_system.port ? cw_this_thread() : NULL;

	while (thread && thread->top > thread->bottom && cw_frame_sp(thread->top) <= sp)
		cw_abandon_top(thread);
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
		cw_abandon_top(thread);
	}
	/* No tail call, which would take the return address out of its frame too early. */
	cw_compiler_fence();
}
