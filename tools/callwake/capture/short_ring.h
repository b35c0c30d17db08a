/* short_ring.h: turns what a microcontroller keeps into what a 64-bit target would. */
#ifndef CAPTURE_SHORT_RING_H
#define CAPTURE_SHORT_RING_H

#include "base/header.h"
#include "capture/layout.h"

static inline bool has_short_slots(const struct layout *layout)
{
	return size_of(layout, SLOT) == CW_SHORT_SLOT_SIZE;
}

/* Adds what lock-free writers have yet to count, and returns the address of the next slot. */
uint64_t settle_ring(struct cw_ring *ring, struct copy copy);

/* Each of the ring's records has only the two words of its short slot so far. */
void unpack_ring(struct cw_ring *ring, struct copy copy, const struct cw_identity *is);

#endif
