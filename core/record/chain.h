/* chain.h: the calls that the running thread has open, as links. Interrupts are masked. */
#ifndef CW_RECORD_CHAIN_H
#define CW_RECORD_CHAIN_H

#include <callwake/format.h>

#include "base/system.h"

/* Where the function that uses these will return to, and the frame pointer there, if it has one. */
#define CW_CALLER()                                                              \
	cw_real_return(cw_plain_address((uintptr_t)__builtin_return_address(0)), \
		       (uintptr_t)__builtin_frame_address(0))
#define CW_CALLERS_FP()                                                                       \
	(cw_system.port->is_stack ? *(const uintptr_t *)((char *)__builtin_frame_address(0) + \
							 CW_FRAME_RECORD_OFFSET)              \
				  : 0)

struct cw_chain {
	struct cw_chain_head *head;
	struct cw_link *links;
	unsigned room;
};

/* Empties it, and adds the innermost function. */
void cw_chain_begin(struct cw_chain chain, uintptr_t address, uintptr_t sp);

/* For a port with `is_stack`. `address` lies in the function whose frame pointer is `fp`. */
void cw_chain_add_frames(struct cw_chain chain, uintptr_t address, uintptr_t fp);

/* For any other: the hooked calls whose stack pointers lie between these two. */
void cw_chain_add_hooked(struct cw_chain chain, uintptr_t lowest, uintptr_t highest);

#endif
