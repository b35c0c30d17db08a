/* dispatch.c: from the trampolines to subscribers, in a way that a grace period can wait for. */
#include "base/atomic.h"
#include "base/overhead.h"
#include "base/system.h"
#include "hook/dispatch.h"
#include "hook/return.h"
#include "hook/set.h"
#include "patch/grace.h"
#include "format/isa.h"

static void ignore_call(struct cw_hook *hook, struct cw_regs *regs)
{
	(void)hook;
	(void)regs;
}

struct cw_hook cw_hook_nobody = { .entry = ignore_call, .built_in = true };

/* For a thread that has made itself known to grace periods. */
static struct cw_hook *load_subscriber(const struct cw_regs *regs)
{
	struct cw_hook **pointer = (struct cw_hook **)(cw_regs_function(regs) - CW_POINTER_SIZE);

	/* [depth-before-pointer] Pairs with the IPIs of cw_grace_hooks(), which make it a fence. */
	cw_compiler_fence();
	if (CW_GATED)
		return cw_gate_subscriber(cw_site_of(cw_regs_function(regs)));
	/* [subscriber-found] Pairs with the release in store_pointer(). */
	return cw_subscriber_at((uintptr_t)cw_load_acquire(pointer));
}

static struct cw_hook *enter_hooks(struct cw_thread *thread, const struct cw_regs *regs)
{
	/* [depth-raised] */
	cw_store(&thread->hook_depth, thread->hook_depth + 1);
	return load_subscriber(regs);
}

static inline void leave_hooks(struct cw_thread *thread)
{
	uint32_t depth = thread->hook_depth - 1;

	/* [depth-lowered] Done with the subscriber; pairs with is_in_old_hook(). */
	cw_store_release(&thread->hook_depth, depth);
	if (!depth && cw_load(&thread->holds_up_grace)) {
		/* [hooks-left] For a thread that is soon in the next hook; pairs with the same. */
		cw_store_release(&thread->holds_up_grace, false);
	}
}

static bool needs_fp_saved(const struct cw_hook *hook)
{
	return !(hook->flags & CW_HOOK_NO_FP) && cw_system.port->fp != CW_FP_NONE;
}

void cw_hook_call_saving_fp(struct cw_hook *hook, void *argument, void (*callback)(void))
{
	if (cw_system.port->fp == CW_FP_NONE)
		((void (*)(struct cw_hook *, void *))callback)(hook, argument);
	else
		cw_isa_call_saving_fp(hook, argument, callback, cw_system.port->fp == CW_FP_WIDE);
}

static void call_entry_saving_fp(struct cw_hook *hook, struct cw_regs *regs)
{
	cw_hook_call_saving_fp(hook, regs, (void (*)(void))hook->entry);
}

/* The callback sees the real caller, even if the return is hooked already. */
static void call_entry(struct cw_hook *hook, struct cw_regs *regs)
{
	uintptr_t link = regs->caller;
	uintptr_t caller = cw_real_return(link, regs->sp - 1);

	regs->caller = caller;
	if (needs_fp_saved(hook))
		call_entry_saving_fp(hook, regs);
	else
		hook->entry(hook, regs);
	if (regs->caller == caller)
		regs->caller = link;
}

void cw_hook_await_return(struct cw_hook *hook, struct cw_regs *regs, uintptr_t resume,
			  const uintptr_t saved[CW_SAVED_WORDS])
{
	struct cw_frame *frame = cw_return_reserve(cw_this_thread(), CW_CALLBACK_FRAMES);

	cw_return_keep_words(frame - 1, saved, hook->serial);
	frame->data = (uintptr_t)hook;
	cw_return_hook(frame, CW_FRAME_CALLBACK, regs, resume);
}

static void call_user(struct cw_hook *hook, struct cw_regs *regs)
{
	uintptr_t saved[CW_SAVED_WORDS] = { 0, 0, 0 };
	struct cw_thread *thread = cw_this_thread();
	uintptr_t resume = regs->pc;
	struct cw_slow_path *slow_path;

	if (thread->in_callback)
		return;
	if (hook->returned && !cw_return_has_room(thread, CW_CALLBACK_FRAMES)) {
		cw_add(&hook->missed, 1);
		return;
	}

	thread->in_callback = true;
	thread->context.saved_words = saved;
	slow_path = CW_CORRECTION ? cw_slow_path_suspend(thread) : NULL;
	if (hook->entry)
		call_entry(hook, regs);
	if (slow_path)
		cw_slow_path_resume(slow_path);
	thread->context.saved_words = NULL;
	thread->in_callback = false;
	if (hook->returned)
		cw_hook_await_return(hook, regs, resume, saved);
}

struct cw_thread *cw_hook_claim_callback(void)
{
	uintptr_t irq = cw_irq_save();
	struct cw_thread *thread = cw_this_thread();
	/* [callback-claimed] Pairs with the release in cw_hook_release_callback(). */
	bool was_claimed = cw_load_acquire(&thread->in_callback);

	if (!was_claimed)
		cw_store(&thread->in_callback, true);
	cw_irq_restore(irq);
	return was_claimed ? NULL : thread;
}

void cw_hook_release_callback(struct cw_thread *claimed)
{
	if (claimed) {
		/* [callback-released] Pairs with the acquire in cw_hook_claim_callback(). */
		cw_store_release(&claimed->in_callback, false);
	}
}

/*
 * A call from a callback looks just like one from the thread that preempted it, so both count as
 * missed. No return is hooked, and so no thread's stack is lent out for the saved words.
 */
static void call_user_hidden(struct cw_hook *hook, struct cw_regs *regs)
{
	struct cw_thread *claimed;

	if (!hook->entry)
		return;
	claimed = cw_hook_claim_callback();
	if (claimed)
		call_entry(hook, regs);
	else
		cw_add(&hook->missed, 1);
	cw_hook_release_callback(claimed);
}

/* Built-in subscribers guard themselves against recursion. */
void cw_hook_call(struct cw_hook *hook, struct cw_regs *regs)
{
	if (!CW_HOOKS || hook->built_in)
		hook->entry(hook, regs);
	else if (cw_system.port->hides_threads)
		call_user_hidden(hook, regs);
	else
		call_user(hook, regs);
}

__attribute__((noinline)) static const void *dispatch_hidden(struct cw_regs *regs)
{
	unsigned *count = cw_grace_enter_hidden();
	struct cw_hook *set = load_subscriber(regs);
	const void *direct = set->direct;

	cw_hook_call(set, regs);
	cw_grace_leave_hidden(count);
	return direct;
}

const void *cw_hook_dispatch(struct cw_regs *regs)
{
	struct cw_thread *thread;
	struct cw_hook *set;
	const void *direct;

	/* The two plain recorders are never freed, so no grace period need know of this call. */
	if (!CW_SHARING) {
		cw_hook_call(load_subscriber(regs), regs);
		return NULL;
	}
	thread = cw_this_thread();
	if (thread->hook_depth & CW_HOOK_DEPTH_SHARED)
		return dispatch_hidden(regs);

	set = enter_hooks(thread, regs);
	direct = set->direct;
	cw_hook_call(set, regs);
	leave_hooks(thread);
	return direct;
}

static void call_returned(struct cw_hook *hook, struct cw_return *call)
{
	struct cw_thread *thread = cw_this_thread();
	uintptr_t *outer_words = thread->context.saved_words;
	bool in_callback = thread->in_callback;
	struct cw_slow_path *slow_path =
		CW_CORRECTION && !hook->built_in ? cw_slow_path_suspend(thread) : NULL;

	thread->in_callback = true;
	thread->context.saved_words = call->saved;
	if (needs_fp_saved(hook))
		cw_hook_call_saving_fp(hook, call, (void (*)(void))hook->returned);
	else
		hook->returned(hook, call);
	if (slow_path)
		cw_slow_path_resume(slow_path);
	thread->context.saved_words = outer_words;
	thread->in_callback = in_callback;
}

/* Fills in all but the saved words, and returns who watches the function now. */
static struct cw_hook *enter_return(const struct cw_thread *owner, const struct cw_frame *frame,
				    struct cw_exit exit, struct cw_return *call)
{
	struct cw_regs regs;

	regs.pc = frame->site;
	call->function = cw_regs_function(&regs);
	call->caller = cw_real_return_in(owner, frame->caller, cw_frame_sp(frame) - 1);
	call->fp = exit.fp;
	call->result = *exit.result;
	return enter_hooks(cw_this_thread(), &regs);
}

/*
 * The hook may have been detached and freed since the entry, and another may have its address.
 * It is still there only if the function's set holds it, under the same serial number.
 */
size_t cw_callback_returned(struct cw_thread *owner, struct cw_frame *frame, struct cw_exit exit)
{
	struct cw_hook *hook = (struct cw_hook *)frame->data;
	struct cw_return call;

	if (!exit.result)
		return CW_CALLBACK_FRAMES;
	for (size_t i = 0; i < CW_SAVED_WORDS; i++)
		call.saved[i] = cw_frame_word(frame - 1, i);

	if (cw_hook_set_has(enter_return(owner, frame, exit, &call), hook) &&
	    hook->serial == cw_frame_serial(frame - 1))
		call_returned(hook, &call);
	leave_hooks(cw_this_thread());
	*exit.result = call.result;
	return CW_CALLBACK_FRAMES;
}

static bool call_if_duration_test(const struct cw_hook *member, const void *call)
{
	if (member->tests_duration)
		call_returned((struct cw_hook *)member, (struct cw_return *)call);
	return false;
}

void cw_hook_test_duration(const struct cw_thread *owner, const struct cw_frame *frame,
			   struct cw_exit exit, const uintptr_t saved[CW_SAVED_WORDS])
{
	struct cw_return call = { .saved = { saved[0], saved[1], saved[2] } };

	cw_hook_set_find(enter_return(owner, frame, exit, &call), call_if_duration_test, &call);
	leave_hooks(cw_this_thread());
}

void cw_hook_choose_path(struct cw_hook *hook)
{
	if (hook->built_in || hook->returned || hook->direct)
		hook->quick = NULL;
	else
		hook->quick = needs_fp_saved(hook) ? call_entry_saving_fp : hook->entry;
}

uintptr_t *cw_hook_saved_words(void)
{
	/* For a hook without a return callback, where nobody will read them. */
	static uintptr_t unread[CW_SAVED_WORDS];

	return cw_this_thread()->context.saved_words ?: unread;
}

static uintptr_t return_argument(uintptr_t result)
{
	return result;
}

void cw_hook_skip(struct cw_regs *regs, uintptr_t result)
{
	regs->arg[0] = result;
	regs->pc = (uintptr_t)return_argument;
}
