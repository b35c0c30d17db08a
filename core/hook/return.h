/* return.h: the shadow stack of hooked returns. A thread changes only its own. */
#ifndef CW_HOOK_RETURN_H
#define CW_HOOK_RETURN_H

#include <callwake/hook.h>
#include <callwake/layout.h>

#include "base/atomic.h"
#include "base/system.h"

struct cw_exit {
	uintptr_t *result; /* NULL if the call was left without returning */
	uintptr_t fp;
};

/*
 * Whoever hooks returns has one of these for its kind of frame. It ends the call in the thread's
 * top frame, and returns how many frames that took.
 */
typedef size_t cw_return_handler(struct cw_thread *thread, struct cw_frame *frame,
				 struct cw_exit exit);

/* What the `data` of a CW_FRAME_CALLBACK can be, other than a hook. */
enum cw_own_callback {
	CW_ONLY_LISTED, /* for chains of calls, where there are no frame pointers */
	CW_AWAITS_FLOAT,
};

static inline bool cw_return_has_room(const struct cw_thread *thread, size_t frames)
{
	return (size_t)(cw_frames_end(thread) - thread->top) >= frames;
}

/* From <callwake/trampolines.inc>: where hooked functions return to. */
extern const char cw_return_trampoline[];

/* Reserve the frames, put words in all but the top one, then hook the return with that. */
static inline struct cw_frame *cw_return_reserve(struct cw_thread *thread, size_t frames)
{
	struct cw_frame *frame = thread->top + frames;

	cw_store(&thread->top, frame);
	/* [frame-reserved] Reserve, then fill; pairs with the same steps in an interrupt. */
	cw_compiler_fence();
	return frame;
}

void cw_return_keep_words(struct cw_frame *frame, const uintptr_t *words, uint32_t serial);

static inline void cw_return_hook(struct cw_frame *frame, unsigned kind, struct cw_regs *regs,
				  uintptr_t resume)
{
	frame->site = resume;
	frame->caller = regs->caller;
	regs->caller = (uintptr_t)cw_return_trampoline;
	/* [frame-filled] The rest before the kind; pairs with an interrupt that looks for it. */
	cw_compiler_fence();
	frame->sp = regs->sp | kind;
}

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
	/* Without the features that share functions, every frame is the graph recorder's. */
	if (!CW_SHARING)
		return frame->sp;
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

/*
 * A call can keep up to five values of 64 bits, such as times. The first lies in its top frame's
 * `data`, and the rest in the frame of words below. The fifth is that frame's `sp`, and so must
 * have CW_FRAME_WORDS in its low bits. A 32-bit CPU keeps two halves each, in three words a frame.
 */
#define CW_MAX_FRAME_VALUES 5
#define CW_VALUE_FRAMES(values) \
	((size_t)(UINTPTR_MAX > UINT32_MAX ? 1 + ((values) > 1) : (2 * (values) + 4) / 3))

static inline uintptr_t *cw_call_word(const struct cw_frame *top, size_t index)
{
	struct cw_frame *frame = (struct cw_frame *)top - (index + 2) / CW_SAVED_WORDS;

	if (index % CW_SAVED_WORDS == 0)
		return &frame->data;
	return index % CW_SAVED_WORDS == 1 ? &frame->site : &frame->caller;
}

static inline uint64_t cw_call_value(const struct cw_frame *top, size_t index)
{
	if (UINTPTR_MAX == UINT32_MAX)
		return (uint64_t)*cw_call_word(top, 2 * index + 1) << 32 |
		       *cw_call_word(top, 2 * index);
	return index < CW_MAX_FRAME_VALUES - 1 ? *cw_call_word(top, index) : top[-1].sp;
}

void cw_return_keep_values(struct cw_frame *top, const uint64_t *values, size_t count);

uintptr_t cw_real_return_in(const struct cw_thread *thread, uintptr_t address, uintptr_t slot);
bool cw_return_leads_into(const struct cw_thread *thread, uintptr_t start, size_t size);
int cw_returns_check(void); /* whether they can be hooked here */

/* From the architecture. With a hardware shadow stack, returns cannot be hooked. */
bool cw_isa_has_shadow_stack(void);

#endif
