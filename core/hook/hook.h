/* hook.h: who watches each function, and how returns are hooked. */
#ifndef CW_HOOK_HOOK_H
#define CW_HOOK_HOOK_H

#include <callwake/hook.h>

#include "patch/site.h"

/* The subscriber of a function that has none. `callwake prepare --arm` knows it by name. */
extern struct cw_hook cw_hook_nobody;

/*
 * dispatch.c. Unless the subscriber has a `quick` callback, the common trampoline calls the first,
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

/* return.c: shadow stacks. A thread changes only its own. */
struct cw_exit {
	uintptr_t *result; /* NULL if the call was left without returning */
	uintptr_t fp;
};

/* Ends the call in the thread's top frame, and returns how many frames it took. */
typedef size_t cw_closer(struct cw_thread *thread, struct cw_frame *frame, struct cw_exit exit);

/* By kind of frame. Each is set before the first such frame, so that unused ones are not linked. */
extern cw_closer *cw_closers[CW_FRAME_KINDS];

static inline bool cw_return_has_room(const struct cw_thread *thread, size_t frames)
{
	return (size_t)(thread->last - thread->top) >= frames;
}

/* Reserve the frames, put words in all but the top one, then hook the return with that. */
struct cw_frame *cw_return_reserve(struct cw_thread *thread, size_t frames);
void cw_return_keep_words(struct cw_frame *frame, const uintptr_t *words, uint32_t serial);
void cw_return_hook(struct cw_frame *frame, unsigned kind, struct cw_regs *regs, uintptr_t resume);

/* Returns the caller of `frame`, which is the top one. */
static inline uintptr_t cw_return_pop(struct cw_thread *thread, struct cw_frame *frame,
				      size_t frames)
{
	uintptr_t caller = frame->caller;

	frame->sp = 0;
	/* [frame-read] Read, then release; pairs with the push in an interrupt. */
	cw_compiler_fence();
	cw_store(&thread->top, frame - frames);
	return caller;
}

static inline unsigned cw_frame_kind(const struct cw_frame *frame)
{
	return frame->sp % CW_FRAME_KINDS;
}

/* 0 for a frame of words. */
static inline uintptr_t cw_frame_sp(const struct cw_frame *frame)
{
	return cw_frame_kind(frame) == CW_FRAME_WORDS ? 0 : frame->sp - cw_frame_kind(frame);
}

static inline uint32_t cw_frame_serial(const struct cw_frame *words)
{
	return (uint32_t)(words->sp / CW_FRAME_KINDS);
}

static inline uintptr_t cw_frame_word(const struct cw_frame *words, size_t index)
{
	if (index == 0)
		return words->site;
	return index == 1 ? words->caller : words->data;
}

/* The return trampoline calls this when it cannot finish alone. Returns where to go. */
uintptr_t cw_return_slow(uintptr_t sp, uintptr_t *result, uintptr_t fp, struct cw_thread *thread);

uintptr_t cw_real_return_in(const struct cw_thread *thread, uintptr_t address, uintptr_t slot);
bool cw_return_leads_into(const struct cw_thread *thread, uintptr_t start, size_t size);
int cw_returns_check(void); /* whether they can be hooked here */

/* From <callwake/trampolines.inc>: where hooked functions return to. */
extern const char cw_return_trampoline[];

/* From the architecture. With a hardware shadow stack, returns cannot be hooked. */
bool cw_isa_has_shadow_stack(void);
/* Calls a trampoline as a site does. Stores what must survive, by number, before and after. */
#define CW_PROBED_REGISTERS 32
void cw_isa_probe(uintptr_t trampoline, uintptr_t registers[2][CW_PROBED_REGISTERS]);
void cw_isa_call_saving_fp(struct cw_hook *hook, void *argument, void (*callback)(void), bool wide);

/* The rest needs the command lock. */

static inline struct cw_hook *cw_site_subscriber(const struct cw_site *site)
{
	return *(struct cw_hook *const *)cw_site_pointer(site);
}

/* set.c: a set of subscribers is itself a subscriber. Changes return NULL when out of room. */
typedef bool cw_hook_test(const struct cw_hook *member, const void *context);

struct cw_hook *cw_hook_set_find(const struct cw_hook *set, cw_hook_test *test,
				 const void *context);
bool cw_hook_set_has(const struct cw_hook *set, const struct cw_hook *hook);
struct cw_hook *cw_hook_set_add(struct cw_hook *set, struct cw_hook *hook);
struct cw_hook *cw_hook_set_remove(struct cw_hook *set, const struct cw_hook *hook);
void cw_hook_sets_collect(void); /* only straight after a grace period */
bool cw_hook_sets_grow(void);

/* subscribe.c. Any of the three may be NULL. */
struct cw_change {
	struct cw_hook *leaving;   /* every site */
	struct cw_hook *joining;   /* the chosen sites */
	struct cw_hook *displaced; /* leaves the chosen sites */
	bool took_effect;	   /* which it can have done despite an error */
};

int cw_hook_change(struct cw_change *change);
int cw_hook_await_leavers(void);
int cw_hook_check(struct cw_hook *hook); /* a user's, for the chosen sites */
int cw_hook_attach_chosen(struct cw_hook *hook);
int cw_hook_remove(struct cw_hook *hook);
void cw_hooks_forget_range(const struct cw_range *range); /* before it goes */

/* redirect.c. Without a replacement, calls fail. */
int cw_redirect_site(struct cw_site *site, uintptr_t replacement, intptr_t result, uint64_t nth);
int cw_restore_site(struct cw_site *site);
const struct cw_hook *cw_redirect_at(const struct cw_site *site); /* `data` is the replacement */

#endif
