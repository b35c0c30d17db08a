/* chain.c: follows frame pointers or the shadow stack, and folds a recursion into one link. */
#include <callwake/stack.h>

#include "hook/return.h"
#include "record/chain.h"

/* Interrupts wait meanwhile, and a deep recursion comes here at each new level. */
#define MOST_STEPS 256

void cw_chain_begin(struct cw_chain chain, uintptr_t address, uintptr_t sp)
{
	chain.links[0] = (struct cw_link){ (uint32_t)address, 1, sp };
	*chain.head = (struct cw_chain_head){ .links = 1 };
}

static bool add(struct cw_chain chain, uintptr_t address, uintptr_t place)
{
	struct cw_link *last = &chain.links[chain.head->links - 1];

	if (last > chain.links && last->what == (uint32_t)address) {
		last->times++;
		last->amount = place;
	} else if (chain.head->links < chain.room) {
		chain.links[chain.head->links++] = (struct cw_link){ (uint32_t)address, 1, place };
	} else {
		chain.head->flags |= CW_CHAIN_IS_CUT;
		return false;
	}
	return true;
}

void cw_chain_add_frames(struct cw_chain chain, uintptr_t address, uintptr_t fp)
{
	struct cw_walk walk = { NULL, fp, 0, false };

	chain.head->flags |= CW_CHAIN_HAS_RECORDS;
	while (address && walk.steps < MOST_STEPS) {
		if (!add(chain, address, walk.fp ? walk.fp + CW_FRAME_RECORD_OFFSET : 0))
			return;
		address = cw_walk_next(&walk);
	}
	if (address || walk.broken)
		chain.head->flags |= CW_CHAIN_IS_CUT;
}

void cw_chain_add_hooked(struct cw_chain chain, uintptr_t lowest, uintptr_t highest)
{
	const struct cw_thread *thread = cw_this_thread();
	uintptr_t site = chain.links[0].what;
	uintptr_t sp = (uintptr_t)chain.links[0].amount;

	if (!cw_return_has_room(thread, 1))
		chain.head->flags |= CW_CHAIN_IS_CUT;
	for (const struct cw_frame *frame = thread->top; frame > thread->bottom; frame--) {
		/* Several subscribers can hook one call. */
		bool is_same_call =
			(uint32_t)frame->site == (uint32_t)site && cw_frame_sp(frame) == sp;

		if (!cw_frame_sp(frame) || cw_frame_sp(frame) < lowest ||
		    cw_frame_sp(frame) > highest || is_same_call)
			continue;
		site = frame->site;
		sp = cw_frame_sp(frame);
		if (!add(chain, site, sp))
			return;
	}
}
