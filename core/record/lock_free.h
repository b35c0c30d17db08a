/* lock_free.h: what the lock-free recorders do where their fast paths end. Any context. */
#ifndef CW_RECORD_LOCK_FREE_H
#define CW_RECORD_LOCK_FREE_H

#include <callwake/layout.h>

/* Counts an event as lost, if recording is on. */
void cw_ring_miss(struct cw_ring *ring);

/* Starts the next lap, if the ring is at its end and nothing else is in the way. */
enum cw_turn {
	CW_TURN_HAS_ROOM,
	CW_TURN_IS_FULL,    /* and keeps the oldest */
	CW_TURN_NEEDS_MASK, /* its limit has some other cause */
};

enum cw_turn cw_ring_turn(struct cw_cpu *cpu);

/* From the architecture: fills the slot that the thread under this handler has just reserved. */
void cw_isa_finish_record(void);

#endif
