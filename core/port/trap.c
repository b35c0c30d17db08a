/* trap.c: what the library does around the firmware's interrupts and NMIs. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/system.h"
#include "patch/grace.h"
#include "patch/rendezvous.h"
#include "port/window.h"
#include "record/handover.h"
#include "record/ring.h"
#include "site/site.h"

/* A handler may record, or move the thread to another CPU, so an open window starts again. */
static uintptr_t rewind_window(uintptr_t pc)
{
	for (const struct cw_window *window = cw_restart_windows; window->start; window++) {
		if (pc >= window->start && pc < window->end)
			return window->start;
	}
	return pc;
}

/* Does nothing on a CPU that is not online yet. */
static bool enter_handler(const struct cw_cpu *cpu, struct cw_trap *trap)
{
	struct cw_thread *thread = cpu->lanes ? cpu->thread : NULL;

	cw_assert_masked();
	trap->thread = thread;
	trap->inside_site = false;
	if (!thread)
		return false;
	thread->trap_depth++;
	if (CW_SHARING) {
		trap->context = thread->context;
		trap->in_callback = thread->in_callback;
		thread->context.saved_words = NULL;
		thread->context.bypass = 0;
		thread->in_callback = false;
	}
	return true;
}

uintptr_t cw_trap_enter(struct cw_trap *trap, uintptr_t pc)
{
	if (!enter_handler(cw_this_cpu(), trap))
		return pc;
	if (CW_SMP && cw_site_idle_state() == CW_SITE_PLAIN && cw_sites_split_at(pc)) {
		trap->inside_site = true;
		cw_grace_park_in_site(trap->thread);
	}
	return rewind_window(pc);
}

void cw_trap_exit(const struct cw_trap *trap)
{
	struct cw_thread *thread = trap->thread;

	cw_assert_masked();
	if (!thread)
		return;
	if (CW_SMP && trap->inside_site)
		cw_grace_leave_site(thread);
	if (CW_SHARING) {
		thread->context = trap->context;
		thread->in_callback = trap->in_callback;
	}
	thread->trap_depth--;
}

/* An NMI has its own ring and never reschedules, so the code under it needs no rewinding. */
void cw_nmi_enter(struct cw_nmi *nmi)
{
	struct cw_cpu *cpu = cw_this_cpu();
	bool nested;

	/* cw_start() has refused a port whose NMI handlers have sites. */
	if (!CW_SMP)
		return;
	nested = cw_add(&cpu->nmi_depth, 1) != 0;
	cw_rendezvous_nmi_enter(cpu);
	nmi->ring = cpu->ring;
	if (!enter_handler(cpu, &nmi->trap))
		return;
	cw_store(&cpu->ring, &cpu->lanes[nested ? CW_LANE_NESTED : CW_LANE_NMI]);
	if (!nested && cpu->ring->is_open)
		cw_ring_note_switch(cpu, cpu->thread);
}

void cw_nmi_exit(const struct cw_nmi *nmi)
{
	struct cw_cpu *cpu = cw_this_cpu();

	if (!CW_SMP)
		return;
	if (cw_is_streaming() && nmi->trap.thread)
		cw_ring_set_limit(cpu, cpu->ring);
	cw_store(&cpu->ring, nmi->ring);
	cw_trap_exit(&nmi->trap);
	cw_rendezvous_nmi_exit();
	cw_add(&cpu->nmi_depth, -1u);
}
