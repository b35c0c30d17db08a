/* ring.h: writes to this CPU's ring. */
#ifndef CW_RECORD_RING_H
#define CW_RECORD_RING_H

#include <callwake/stack.h>

#include "base/system.h"
#include "record/stops.h"

/* Writing to this CPU's ring, with interrupts masked. False unless the record was kept. */
bool cw_ring_put(struct cw_cpu *cpu, uint32_t what, uint32_t detail);
bool cw_ring_is_recording(struct cw_cpu *cpu); /* if so, the fast paths get their limit back */
void cw_ring_note_switch(struct cw_cpu *cpu, const struct cw_thread *next);
void cw_ring_catch_up(struct cw_cpu *cpu); /* before a note that no recorder makes */

static inline uint32_t cw_note_word(enum cw_note type, uint32_t value)
{
	return value << 8 | type << 2 | CW_KIND_NOTE;
}

static inline bool cw_ring_note(struct cw_cpu *cpu, enum cw_note type, uint32_t value,
				uint32_t detail)
{
	return cw_ring_put(cpu, cw_note_word(type, value), detail);
}

/* A closed ring is in a gap, and takes no records. Either call does nothing the second time. */
void cw_ring_open(const struct cw_cpu *cpu, struct cw_ring *ring);
void cw_ring_close(const struct cw_cpu *cpu, struct cw_ring *ring);
void cw_ring_set_limit(const struct cw_cpu *cpu, struct cw_ring *ring);

/* Whether a thread's own calls can be told from those of interrupts and of other threads. */
static inline bool cw_knows_contexts(void)
{
	return (CW_KNOWS_HANDLERS || cw_system.port->reports_traps) &&
	       !cw_system.port->hides_threads;
}

static inline bool cw_is_silenced(const struct cw_thread *thread)
{
	return thread->silent && !cw_is_in_interrupt(thread) && cw_knows_contexts();
}

/* These add to the record before, in the same stretch of masked interrupts. */
bool cw_ring_add_value(struct cw_cpu *cpu, enum cw_value which, uint64_t value);
void cw_ring_add_text(struct cw_cpu *cpu, const char *text);
void cw_ring_add_stack(struct cw_cpu *cpu, const struct cw_stack *stack);

#endif
