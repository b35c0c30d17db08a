/* switch.h: moves sites from one state to another. Under the command lock. */
#ifndef CW_SITE_SWITCH_H
#define CW_SITE_SWITCH_H

#include "site/site.h"

#define CW_MAX_DIRECT_TARGETS 16

/* What the states from CW_SITE_DIRECT on call. None is reused, so a pending batch stays true. */
extern uintptr_t cw_direct_targets[CW_MAX_DIRECT_TARGETS];

/* The state that calls `target` straight if it can, and the common trampoline if not. */
unsigned cw_site_direct_state(const struct cw_site *site, uintptr_t target);

static CW_FOLDS uintptr_t cw_veneer_in(uintptr_t veneers, unsigned which)
{
	return veneers + sizeof(uint32_t[CW_VENEER_WORDS]) *
				 (which < CW_FIRST_TRAMPOLINES ? which : CW_TRAMPOLINE_COMMON);
}

/* Where a range's sites call to get to a trampoline. */
static CW_FOLDS uintptr_t cw_range_trampoline(const struct cw_range *range,
					      enum cw_trampoline which)
{
	if (CW_MODULES && cw_isa.veneer != NULL && range->veneers)
		return cw_veneer_in(range->veneers, which);
	return cw_trampolines[which];
}

/* The rest encode a site's instruction at `at`. cw_site_check() has found its targets in reach. */
static CW_FOLDS cw_insn cw_saver_in(uintptr_t at, unsigned state)
{
	cw_insn insn = cw_text_nop();

	if (cw_isa.saver_size && state >= CW_SITE_ARMED)
		cw_isa.saver(at, cw_trampolines, &insn);
	return insn;
}

/* What the sites of one range call in one state. A loop looks it up once. */
struct cw_callee {
	unsigned state;
	uintptr_t address;
};

static CW_FOLDS struct cw_callee cw_callee_in(const struct cw_range *range, unsigned state)
{
	struct cw_callee callee = { state, 0 };

	if (CW_HOOKS && !cw_isa.fixed_window && state >= CW_SITE_DIRECT)
		callee.address = cw_direct_targets[state - CW_SITE_DIRECT];
	else if (state >= CW_SITE_LIVE)
		callee.address = cw_range_trampoline(range, state - CW_SITE_LIVE);
	return callee;
}

/* For one of the image's sites that is out of its trampoline's reach. */
cw_insn cw_call_by_veneer(uintptr_t at, unsigned state);

static CW_FOLDS cw_insn cw_call_to(struct cw_callee callee, uintptr_t at)
{
	cw_insn insn;

	if (callee.state < CW_SITE_LIVE)
		return cw_text_nop();
	/* A fixed window has no veneers or direct calls, and its encoder needs the whole table. */
	if (cw_isa.fixed_window)
		cw_isa.call(at, cw_trampolines, callee.state - CW_SITE_LIVE, &insn);
	else if (!cw_isa.call(at, &callee.address, 0, &insn) && CW_MODULES && cw_isa.veneer != NULL)
		return cw_call_by_veneer(at, callee.state);
	return insn;
}

static CW_HOT cw_insn cw_call_in(const struct cw_range *range, uintptr_t at, unsigned state)
{
	return cw_call_to(cw_callee_in(range, state), at);
}

static CW_FOLDS bool cw_site_call_changes(unsigned state, unsigned wanted)
{
	bool may_be_plain = CW_SMP && cw_isa.saver_size != 0;

	return state != wanted &&
	       (!may_be_plain || wanted >= CW_SITE_LIVE || state >= CW_SITE_LIVE);
}

/*
 * With several CPUs, batches take the sites within some bounds from `state` to `wanted`:
 *
 *   1. The caller sets `wanted` and checks the bytes of each call that changes. It gives
 *      cw_sites_survey_calls() each group of neighbours that change in the same way.
 *   2. cw_sites_prepare_calls() makes sure of room in the log, and arms plain sites.
 *   3. cw_sites_switch_calls() patches the calls.
 *   4. cw_sites_switch_savers() disarms the sites that are to be plain.
 *
 * No batch may be pending at the start.
 */
void cw_sites_survey_calls(const struct cw_site *first, size_t count, struct cw_survey *survey);
int cw_sites_prepare_calls(struct cw_bounds bounds, const struct cw_survey *survey);
int cw_sites_switch_calls(struct cw_bounds bounds, const struct cw_survey *survey);
int cw_sites_switch_savers(struct cw_bounds bounds);

/* Whether any site may hold plain nops. */
extern bool cw_sites_may_be_plain;

/* Waits until no thread can have skipped an LR-saver. */
int cw_sites_await_grace(void);

#endif
