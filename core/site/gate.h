/*
 * gate.h: the second way to switch a site, for text that is never written.
 *
 * `callwake prepare --trace` makes each chosen site call cw_gate_trampoline, which goes by one byte
 * of RAM, the site's gate. So a switch is a store, and needs no patcher. The table of sites lists
 * only the gated ones. There `state` is the gate, and `wanted` says who subscribes.
 */
#ifndef CW_SITE_GATE_H
#define CW_SITE_GATE_H

#include <callwake/hook.h>

#include "site/site.h"

/* The sets of subscribers that any gate has had. The first is nobody. */
#define CW_MAX_GATE_SETS 32

extern struct cw_hook *cw_gate_sets[CW_MAX_GATE_SETS];

/* Any context. */
static CW_FOLDS struct cw_hook *cw_gate_subscriber(const struct cw_site *site)
{
	/* [gate-subscriber-found] Pairs with the release in cw_gate_switch(). */
	return cw_gate_sets[cw_load_acquire(&site->wanted)];
}

void cw_gates_init(struct cw_range *image, struct cw_hook *nobody);

/* Under the command lock. Once the first has succeeded for a set, the second cannot fail. */
int cw_gate_admit(struct cw_hook *set);
void cw_gate_switch(struct cw_site *site, struct cw_hook *set, enum cw_site_state state);

#endif
