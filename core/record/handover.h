/*
 * handover.h: how a ring's writer hands its records to a stream.
 *
 * It does so whenever it comes to C, which its limit makes it do often. It never overwrites what
 * has not been sent: it notes a gap, and counts what it drops until there is room again.
 */
#ifndef CW_RECORD_HANDOVER_H
#define CW_RECORD_HANDOVER_H

#include "base/atomic.h"
#include "base/error.h"
#include "record/recording.h"

static inline bool cw_is_streaming(void)
{
	/* [stream-found] Pairs with the release in the stream's begin(). */
	return CW_STREAM && cw_load_acquire(&cw_recording.is_streaming);
}

static inline int cw_refuse_in_stream(void)
{
	return cw_is_streaming() ? cw_fail(CW_EBUSY, "a stream is on; `stream off` ends it") : 0;
}

/* For this CPU's ring, with interrupts masked. The second returns the ring's next limit. */
bool cw_stream_has_room(const struct cw_ring *ring);
cw_ring_slot *cw_stream_hand_over(struct cw_ring *ring);

bool cw_stream_has_sent(const struct cw_ring *ring, uint64_t number);

#endif
