/* cover.c: notes that a function has run. */
#include "hook/cover.h"
#include "site/gate.h"

_Static_assert((CW_HAS_RUN_OFFSET - CW_TAGGED_HAS_RUN) % 2, "a tagged pointer is odd");
_Static_assert(sizeof(void *) < 8 || offsetof(struct cw_hook, flags) + 1 == CW_TAGGED_HAS_RUN,
	       "no hook has a flag in this byte");

/* Without a mask, a command could give the gate to another subscriber between look and store. */
static void close_if_alone(struct cw_site *site)
{
	uintptr_t irq = cw_irq_save();

	if (cw_gate_subscriber(site) == &cw_cover_hook)
		cw_store(&site->state, 0);
	cw_irq_restore(irq);
}

static void cw_mark_as_run(struct cw_hook *hook, struct cw_regs *regs)
{
	struct cw_site *site = cw_site_of(cw_regs_function(regs));

	(void)hook;
	if (!site)
		return;
	/* Only once, so that CPUs do not take the cache line from each other. */
	if (!site->has_run)
		site->has_run = true;
	if (CW_GATED && !CW_SMP)
		close_if_alone(site);
}

struct cw_hook cw_cover_hook = {
	.entry = cw_mark_as_run,
	.built_in = true,
	.trampoline = CW_TRAMPOLINE_COVER,
};
