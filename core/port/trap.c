/* trap.c: what the library does around the firmware's interrupts and NMIs. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/system.h"
#include "patch/grace.h"
#include "patch/point.h"
#include "patch/rendezvous.h"
#include "port/window.h"
#include "record/filter.h"
#include "record/handover.h"
#include "record/profile.h"
#include "record/ring.h"
#include "site/site.h"

/* A handler may record, or move the thread to another CPU, so an open window starts again. */
static uintptr_t rewind_window(struct cw_ring *ring, uintptr_t pc)
{
	const struct cw_window *window = cw_restart_windows + cw_window_count();

	while (window > cw_restart_windows && pc < window[-1].end) {
		if (pc < cw_restart_windows->start)
			break;
		if (pc < (--window)->start)
			continue;
		if (CW_CONSOLE && window->has_counted_words)
			cw_add_masked(&ring->notes, -(uint64_t)ring->uncommitted);
		return window->restart;
	}
	return pc;
}

static void follow_interrupts(struct cw_cpu *cpu)
{
	if (!cpu->options.left_out_of_interrupts)
		return;
	cw_filter_follow_thread(cpu);
	cw_profile_follow(cpu);
}

/* Does nothing on a CPU that is not online yet. */
static bool enter_handler(struct cw_cpu *cpu, struct cw_trap *trap)
{
	struct cw_thread *thread = cpu->lanes ? cpu->thread : NULL;

	cw_assert_masked();
	trap->thread = thread;
	trap->inside_site = false;
	if (CW_PROBES)
		trap->slot = 0;
	if (!thread)
		return false;
	thread->trap_depth++;
	if (CW_SHARING) {
		trap->context = thread->context;
		trap->in_callback = thread->in_callback;
		thread->context = (struct cw_context){ NULL, 0, NULL };
		thread->in_callback = false;
	}
	if (CW_CONSOLE) {
		trap->scope = thread->scope;
		trap->unreported = thread->overhead - thread->reported;
		thread->scope = cpu->options.first_scope;
		thread->reported = thread->overhead;
		follow_interrupts(cpu);
	}
	return true;
}

uintptr_t cw_trap_enter(struct cw_trap *trap, uintptr_t pc)
{
	struct cw_cpu *cpu = cw_this_cpu();

	if (!enter_handler(cpu, trap))
		return pc;
	if (CW_MICROCONTROLLER)
		return pc;
	if (CW_SMP && cw_site_idle_state() == CW_SITE_PLAIN && cw_sites_split_at(pc)) {
		trap->inside_site = true;
		cw_grace_park_in_site(trap->thread);
	}
	if (CW_PROBES)
		trap->slot = cw_point_park(pc);
	return rewind_window(cpu->ring, pc);
}

void cw_trap_exit(const struct cw_trap *trap)
{
	struct cw_thread *thread = trap->thread;

	cw_assert_masked();
	if (!thread)
		return;
	if (CW_SMP && trap->inside_site)
		cw_grace_leave_site(thread);
	cw_point_unpark(trap->slot);
	if (CW_SHARING) {
		thread->context = trap->context;
		thread->in_callback = trap->in_callback;
	}
	thread->trap_depth--;
	if (CW_CONSOLE) {
		/* What the handler has left unreported stays so. */
		thread->scope = trap->scope;
		thread->reported -= trap->unreported;
		follow_interrupts(cw_this_cpu());
	}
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
	if (cpu->lanes) {
		cw_store(&cpu->ring, &cpu->lanes[nested ? CW_LANE_NESTED : CW_LANE_NMI]);
		cw_store(&cpu->tallies, NULL);
	}
	if (!enter_handler(cpu, &nmi->trap))
		return;
	nmi->overhead = cpu->thread->overhead;
	nmi->profile_overhead = cpu->thread->profile_overhead;
	nmi->accounted = cpu->thread->accounted;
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
	/* The code under it may be in the middle of changing these. */
	if (nmi->trap.thread) {
		cpu->thread->overhead = nmi->overhead;
		cpu->thread->reported = nmi->overhead;
		cpu->thread->profile_overhead = nmi->profile_overhead;
		cpu->thread->accounted = nmi->accounted;
	}
	cw_trap_exit(&nmi->trap);
	cw_store(&cpu->ring, nmi->ring);
	cw_rendezvous_nmi_exit();
	cw_add(&cpu->nmi_depth, -1u);
}
