/* stream.h: what the rings and the dump ask of a stream. */
#ifndef CW_RECORD_STREAM_H
#define CW_RECORD_STREAM_H

#include "base/atomic.h"
#include "record/recording.h"

/* The first two are asked with interrupts masked, of this CPU's ring. */
struct cw_stream {
	bool (*has_room)(const struct cw_ring *ring);
	struct cw_slot *(*hand_over)(struct cw_ring *ring); /* returns the next limit */
	bool (*was_sent)(const struct cw_ring *ring, uint64_t number);
};

static inline const struct cw_stream *cw_current_stream(void)
{
	/* [stream-found] Pairs with the release in the stream's begin(). */
	return cw_load_acquire(&cw_recording.stream);
}

#endif
