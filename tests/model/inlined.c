/* inlined.c: what the library has only in assembly or in a header. It is compiled as the library
 * is. */
#include "model.h"
#include "base/atomic.h"
#include "base/header.h"
#include "base/system.h"
#include "record/mapping.h"
#include "record/recorder.h"

/* The fast path of `function`, access for access. */
bool record_quickly(const struct cw_regs *regs)
{
	uintptr_t irq = cw_irq_save();
	struct cw_ring *ring = cw_this_cpu()->ring;
	struct cw_slot *slot = cw_load(&ring->next);
	bool has_room = slot < cw_load(&ring->limit);

	if (has_room) {
		slot->time = cw_clock();
		slot->what = cw_site_word(regs->pc, CW_KIND_CALL);
		slot->detail = (uint32_t)regs->caller;
		cw_store(&ring->next, slot + 1);
	}
	cw_irq_restore(irq);
	return has_room;
}

const struct cw_mapping *find_module(uintptr_t address)
{
	return cw_mapping_at(address, CW_NOW);
}
