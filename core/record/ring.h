/* ring.h: stops and starts all rings, and writes to this CPU's. */
#ifndef CW_RECORD_RING_H
#define CW_RECORD_RING_H

#include <callwake/stack.h>

#include "base/system.h"

/* CW_STOP_ bits. Anyone may change them, through the next two calls. */
extern unsigned cw_stops;

/* These two work in any context, and return the stops as they were. */
unsigned cw_stops_add(unsigned stops);
unsigned cw_stops_remove(unsigned stops);

/* Writing to this CPU's ring, with interrupts masked. False unless the record was kept. */
bool cw_ring_put(struct cw_cpu *cpu, uint32_t what, uint32_t detail);
bool cw_ring_note(struct cw_cpu *cpu, enum cw_note type, uint32_t value, uint32_t detail);
void cw_ring_note_switch(struct cw_cpu *cpu, const struct cw_thread *next);
void cw_ring_follow(struct cw_cpu *cpu, struct cw_ring *ring, bool open);
void cw_ring_set_limit(const struct cw_cpu *cpu, struct cw_ring *ring);
void cw_ring_reset(struct cw_ring *ring, struct cw_slot *start, size_t slots); /* a held one */

/* Whether the running code is known to be a silent thread's own. Some ports cannot tell. */
static inline bool cw_is_silenced(const struct cw_thread *thread)
{
	return thread->silent && !thread->trap_depth && cw_system.port->reports_traps &&
	       !cw_system.port->hides_threads;
}

/* These add to the record before, in the same stretch of masked interrupts. */
void cw_ring_add_value(struct cw_cpu *cpu, unsigned which, uint64_t value);
void cw_ring_add_text(struct cw_cpu *cpu, const char *text);
void cw_ring_add_stack(struct cw_cpu *cpu, const struct cw_stack *stack);

#endif
