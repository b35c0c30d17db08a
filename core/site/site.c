/* site.c: the table of function entries, and the batches that move them between states. */
#include "base/atomic.h"
#include "base/image.h"
#include "base/system.h"
#include "patch/grace.h"
#include "format/isa.h"
#include "patch/patcher.h"
#include "patch/text.h"
#include "site/site.h"

#define MAX_DIRECT_TARGETS 16
#define FIRST_DIRECT_STATE (CW_SITE_LIVE + CW_TRAMPOLINES)

bool cw_sites_may_be_plain;

/* The sites that the batches here look at. */
static struct {
	struct cw_bounds bounds;
	size_t first;
	size_t count;
	struct cw_site *run; /* the first of them, and how many follow it in its range's table */
	size_t run_length;
} focus;

/* What the states from FIRST_DIRECT_STATE on call. Never reused, so a pending batch stays true. */
static uintptr_t direct_targets[MAX_DIRECT_TARGETS];

/* A site was armed, and a thread may have skipped its LR-saver. Under the command lock. */
static bool grace_owed;

enum cw_site_state cw_site_idle_state(void)
{
	bool on_demand = cw_load(&cw_system.options.arming) == CW_ARM_ON_DEMAND;

	return on_demand && cw_isa.saver_size ? CW_SITE_PLAIN : CW_SITE_ARMED;
}

static const uintptr_t *trampolines_of(const struct cw_site *site)
{
	return cw_ranges[site->range].trampolines;
}

static bool direct_call(const struct cw_site *site, uintptr_t target, cw_insn *insn)
{
	return !cw_isa.fixed_window && cw_isa.call(cw_site_call(site), &target, 0, insn);
}

unsigned cw_site_direct_state(const struct cw_site *site, uintptr_t target)
{
	cw_insn insn;

	for (unsigned i = 0; i < MAX_DIRECT_TARGETS && direct_call(site, target, &insn); i++) {
		if (!direct_targets[i] || direct_targets[i] == target) {
			direct_targets[i] = target;
			return FIRST_DIRECT_STATE + i;
		}
	}
	return CW_SITE_LIVE + CW_TRAMPOLINE_COMMON;
}

/* check_site() has shown that these encodings exist. */
cw_insn cw_site_saver_in(const struct cw_site *site, unsigned state)
{
	cw_insn insn = cw_text_nop;

	if (state >= CW_SITE_ARMED)
		cw_isa.saver(cw_site_saver(site), trampolines_of(site), &insn);
	return insn;
}

static inline void encode_call(const struct cw_site *site, unsigned state, cw_insn *insn)
{
	if (state < CW_SITE_LIVE)
		*insn = cw_text_nop;
	else if (state < FIRST_DIRECT_STATE)
		cw_isa.call(cw_site_call(site), trampolines_of(site), state - CW_SITE_LIVE, insn);
	else
		direct_call(site, direct_targets[state - FIRST_DIRECT_STATE], insn);
}

void cw_sites_focus(struct cw_bounds bounds)
{
	focus.bounds = bounds;
	focus.first = cw_sites_below(bounds.first);
	focus.count =
		bounds.first > bounds.last ? 0 : cw_sites_below(bounds.last + 1) - focus.first;
	focus.run = cw_site_at(focus.first);
	focus.run_length = 0;
	if (focus.run) {
		const struct cw_range *range = &cw_ranges[focus.run->range];

		focus.run_length = (size_t)(range->sites + range->site_count - focus.run);
	}
}

static size_t count_in_focus(void)
{
	return focus.count;
}

static inline struct cw_site *site_in_focus(size_t index)
{
	return index < focus.run_length ? &focus.run[index] : cw_site_at(focus.first + index);
}

static bool needs_arming(const struct cw_site *site)
{
	return site->state == CW_SITE_PLAIN && site->wanted != CW_SITE_PLAIN;
}

static bool needs_disarming(const struct cw_site *site)
{
	return site->state == CW_SITE_ARMED && site->wanted == CW_SITE_PLAIN;
}

static bool saver_edit(const struct cw_site *site, bool changes, struct cw_edit *edit)
{
	edit->at = cw_site_saver(site);
	if (changes) {
		edit->before = cw_site_saver_in(site, site->state);
		edit->after = cw_site_saver_in(site, site->wanted);
	}
	return changes;
}

static bool arm_edit(size_t index, struct cw_edit *edit)
{
	return saver_edit(site_in_focus(index), needs_arming(site_in_focus(index)), edit);
}

static void arm_done(void)
{
	cw_for_each_site_in(focus.bounds, site) {
		if (needs_arming(site)) {
			site->state = CW_SITE_ARMED;
			grace_owed = true;
		}
	}
}

int cw_sites_await_grace(void)
{
	/* [site-grace] */
	int error = grace_owed ? cw_grace_sites() : 0;

	grace_owed = error != 0;
	return error;
}

static bool any_going_live(void)
{
	cw_for_each_site_in(focus.bounds, site) {
		if (site->state < CW_SITE_LIVE && site->wanted >= CW_SITE_LIVE)
			return true;
	}
	return false;
}

/* A thread that is stuck in a site holds up only the changes that could harm it. */
int cw_sites_arm(void)
{
	static const struct cw_batch batch = { count_in_focus, arm_edit, arm_done };

	if (!cw_sites_may_be_plain)
		return 0;
	return cw_patch(&batch) ?: (grace_owed && any_going_live() ? cw_sites_await_grace() : 0);
}

static bool call_changes(const struct cw_site *site)
{
	return site->state != site->wanted &&
	       (site->state >= CW_SITE_LIVE || site->wanted >= CW_SITE_LIVE);
}

static bool call_edit(size_t index, struct cw_edit *edit)
{
	const struct cw_site *site = site_in_focus(index);

	edit->at = cw_site_call(site);
	if (!call_changes(site))
		return false;
	encode_call(site, site->state, &edit->before);
	encode_call(site, site->wanted, &edit->after);
	return true;
}

static void call_done(void)
{
	cw_for_each_site_in(focus.bounds, site) {
		if (call_changes(site))
			site->state = site->wanted >= CW_SITE_LIVE ? site->wanted : CW_SITE_ARMED;
	}
}

const struct cw_batch cw_site_call_batch = { count_in_focus, call_edit, call_done };

static bool disarm_edit(size_t index, struct cw_edit *edit)
{
	return saver_edit(site_in_focus(index), needs_disarming(site_in_focus(index)), edit);
}

static void disarm_done(void)
{
	cw_for_each_site_in(focus.bounds, site) {
		if (needs_disarming(site))
			site->state = CW_SITE_PLAIN;
	}
}

/* No grace period here: a thread stopped inside the site goes on to a nop either way. */
int cw_sites_disarm(void)
{
	static const struct cw_batch batch = { count_in_focus, disarm_edit, disarm_done };

	return cw_sites_may_be_plain ? cw_patch(&batch) : 0;
}
