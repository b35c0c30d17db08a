/* gate.c: opens and closes gates. */
#include "base/error.h"
#include "site/gate.h"

struct cw_hook *cw_gate_sets[CW_MAX_GATE_SETS];

void cw_gates_init(struct cw_range *image, struct cw_hook *nobody)
{
	cw_gate_sets[0] = nobody;
	image->sites = cw_image.sites;
	image->site_count = cw_site_counts.usable;
}

/* Entries are never reused, so a call that has read a site's index always finds its set. */
static size_t index_of(const struct cw_hook *set)
{
	size_t index = 0;

	while (index < CW_MAX_GATE_SETS && cw_gate_sets[index] && cw_gate_sets[index] != set)
		index++;
	return index;
}

int cw_gate_admit(struct cw_hook *set)
{
	size_t index = index_of(set);

	if (index == CW_MAX_GATE_SETS)
		return cw_fail(CW_EUNSUPPORTED,
			       "gates allow %u different mixes of recorders and triggers",
			       CW_MAX_GATE_SETS);
	if (!cw_gate_sets[index])
		cw_gate_sets[index] = set;
	return 0;
}

/* A call between the two stores finds a whole set, the old or the new, either way. */
void cw_gate_switch(struct cw_site *site, struct cw_hook *set, enum cw_site_state state)
{
	unsigned gate = state < CW_SITE_LIVE ? 0 : (state - CW_SITE_LIVE) ?: CW_GATE_COMMON;

	/* [gate-subscriber-published] Pairs with the acquire in cw_gate_subscriber(). */
	cw_store_release(&site->wanted, (uint8_t)index_of(set));
	cw_store(&site->state, (uint8_t)gate);
}
