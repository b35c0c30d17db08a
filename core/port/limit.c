/* limit.c: where a microcontroller's recorders come when the ring or the shadow stack is full. */
#include "base/atomic.h"
#include "base/system.h"
#include "record/lock_free.h"
#include "record/ring.h"

#if CW_MICROCONTROLLER

bool cw_record_at_limit(uint32_t what);

/* A pause is noted in the ring first, which closes it. A frozen ring stays exactly as it is. */
static bool is_stopped(const struct cw_ring *ring)
{
	unsigned stops = cw_load(&cw_stops);

	return stops & CW_STOP_FROZEN || (stops && !cw_load(&ring->is_open));
}

/*
 * `what` is a site word, with CW_KIND_NOTE for an entry that has found no room for its frame.
 * Returns true if the record is still to be made, and the fast path should try again.
 */
bool cw_record_at_limit(uint32_t what)
{
	struct cw_cpu *cpu = cw_this_cpu();
	bool is_unhooked = what % 4 == CW_KIND_NOTE;
	enum cw_turn turn = CW_TURN_NEEDS_MASK;
	uintptr_t irq;

	if (is_stopped(cpu->ring))
		return false;
	if (CW_LOCK_FREE && !is_unhooked)
		turn = cw_ring_turn(cpu);
	if (turn == CW_TURN_IS_FULL)
		cw_ring_miss(cpu->ring);
	if (turn != CW_TURN_NEEDS_MASK)
		return turn == CW_TURN_HAS_ROOM;

	irq = cw_irq_save();
	if (is_unhooked)
		cw_ring_note(cpu, CW_NOTE_UNHOOKED, 0, what - CW_KIND_NOTE + CW_KIND_ENTRY);
	else
		cw_ring_put(cpu, what, 0);
	cw_irq_restore(irq);
	return false;
}

#endif
