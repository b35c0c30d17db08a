/*
 * leaf_frame.h: for architectures whose frame pointer points just past its frame record.
 *
 * There, GCC's leaf functions store only the caller's frame pointer, where the return address
 * belongs, and keep that in its register. Such a function can only be the one that trapped, so its
 * record is mended at the trap.
 */
#ifndef K_LEAF_FRAME_H
#define K_LEAF_FRAME_H

#include "internal.h"

K_INLINE bool k_is_readable(const uintptr_t *word)
{
	return (uintptr_t)word % sizeof(*word) == 0 && k_is_ram((uintptr_t)word);
}

/* Returns `fp`, or if that is a leaf's, a frame pointer to a whole record, made in `spare`. */
K_INLINE uintptr_t k_mend_leaf_frame(uintptr_t fp, uintptr_t ra, uintptr_t spare[2])
{
	const uintptr_t *return_slot = (const uintptr_t *)fp - 1;

	if (!k_is_readable(return_slot) || !k_is_ram(*return_slot))
		return fp;
	spare[0] = *return_slot;
	spare[1] = ra;
	return (uintptr_t)(spare + 2);
}

#endif
