/* dispatch.h: calls a function's subscribers. */
#ifndef CW_HOOK_DISPATCH_H
#define CW_HOOK_DISPATCH_H

#include <callwake/hook.h>
#include <callwake/layout.h>

#include "hook/return.h"

/* In the flags of the library's own hook: functions with floats must come to it in C. */
#define CW_HOOK_READS_FLOATS (1u << 31)

/* The subscriber of a function that has none. `callwake prepare --arm` knows it by name. */
extern struct cw_hook cw_hook_nobody;

/*
 * Unless the subscriber has a `quick` callback, the common trampoline comes to the first,
 * then jumps to what it returns, if anything.
 */
const void *cw_hook_dispatch(struct cw_regs *regs);
void cw_hook_call(struct cw_hook *hook, struct cw_regs *regs);
void cw_hook_call_saving_fp(struct cw_hook *hook, void *argument, void (*callback)(void));
void cw_hook_choose_path(struct cw_hook *hook);

/* Has `hook->returned` called. Needs room for CW_CALLBACK_FRAMES. */
#define CW_CALLBACK_FRAMES 2
void cw_hook_await_return(struct cw_hook *hook, struct cw_regs *regs, uintptr_t resume,
			  const uintptr_t saved[CW_SAVED_WORDS]);

cw_return_handler cw_callback_returned;

/* Calls `returned` for those of the function's subscribers that have `tests_duration`. */
void cw_hook_test_duration(const struct cw_thread *owner, const struct cw_frame *frame,
			   struct cw_exit exit, const uintptr_t saved[CW_SAVED_WORDS]);

/*
 * Sets the running thread's in_callback in one step, and returns that thread, or NULL
 * if it was set already. Only whoever set it clears it, however hidden threads take turns.
 */
struct cw_thread *cw_hook_claim_callback(void);
void cw_hook_release_callback(struct cw_thread *claimed);

/* From the architecture. */
void cw_isa_call_saving_fp(struct cw_hook *hook, void *argument, void (*callback)(void), bool wide);

#endif
