/* switch.c: the batches that move sites between states. */
#include "patch/grace.h"
#include "site/switch.h"

uintptr_t cw_direct_targets[CW_MAX_DIRECT_TARGETS];
bool cw_sites_may_be_plain;

/* A site was armed, and a thread may have skipped its LR-saver. Under the command lock. */
static bool needs_grace_period;

unsigned cw_site_direct_state(const struct cw_site *site, uintptr_t target)
{
	cw_insn insn;

	if (cw_isa.fixed_window || !cw_isa.call(cw_site_call(site), &target, 0, &insn))
		return CW_SITE_LIVE + CW_TRAMPOLINE_COMMON;
	for (unsigned i = 0; i < CW_MAX_DIRECT_TARGETS; i++) {
		if (!cw_direct_targets[i])
			cw_direct_targets[i] = target;
		if (cw_direct_targets[i] == target)
			return CW_SITE_DIRECT + i;
	}
	return CW_SITE_LIVE + CW_TRAMPOLINE_COMMON;
}

#if CW_MODULES
cw_insn cw_call_by_veneer(uintptr_t at, unsigned state)
{
	uintptr_t veneer = cw_veneer_in((uintptr_t)cw_image.veneers, state - CW_SITE_LIVE);
	cw_insn insn = cw_text_nop();

	if (cw_isa.veneer != NULL)
		cw_isa.call(at, &veneer, 0, &insn);
	return insn;
}
#endif

/* Sites outside the batch may be changing, so only their offsets are read. */
static const struct cw_site *site_in_batch(const struct cw_batch *batch, uintptr_t at)
{
	const struct cw_site *site = cw_site_before(at);

	return site && cw_bounds_hold(batch->sites, site) ? site : NULL;
}

static bool saver_changes(const struct cw_site *site)
{
	/* Two tests of fields in one expression become one load, which takes in `marks` too. */
	const bool is_to_be_plain = site->wanted == CW_SITE_PLAIN;

	if (site->state == CW_SITE_PLAIN)
		return !is_to_be_plain;
	return site->state == CW_SITE_ARMED && is_to_be_plain;
}

static struct cw_edit saver_edit(const struct cw_site *site)
{
	uintptr_t at = cw_site_saver(site);

	return (struct cw_edit){ at, cw_saver_in(at, site->state), cw_saver_in(at, site->wanted) };
}

static void list_savers(const struct cw_batch *batch, struct cw_run *run)
{
	cw_for_each_site_in(batch->sites, site) {
		if (saver_changes(site))
			cw_run_add(run, cw_site_saver(site), saver_edit(site).after);
	}
}

static bool find_saver(const struct cw_batch *batch, uintptr_t at, struct cw_edit *edit)
{
	const struct cw_site *site = site_in_batch(batch, at);

	if (!site || at != cw_site_saver(site) || !saver_changes(site))
		return false;
	*edit = saver_edit(site);
	return true;
}

/* Disarming needs no grace period: a thread inside the site goes on to a nop either way. */
static void savers_done(const struct cw_batch *batch)
{
	cw_for_each_site_in(batch->sites, site) {
		if (!saver_changes(site))
			continue;
		site->state = site->wanted == CW_SITE_PLAIN ? CW_SITE_PLAIN : CW_SITE_ARMED;
		needs_grace_period |= site->state == CW_SITE_ARMED;
	}
}

int cw_sites_switch_savers(struct cw_bounds bounds)
{
	static const struct cw_batch_ops ops = { .list = list_savers,
						 .find = find_saver,
						 .done = savers_done };
	const struct cw_batch batch = { &ops, .sites = bounds };
	struct cw_survey survey = { 0 };

	if (!cw_isa.saver_size || !cw_sites_may_be_plain)
		return 0;
	cw_for_each_site_in(bounds, site) {
		struct cw_edit edit = saver_edit(site);
		int error = saver_changes(site) ? cw_survey_add(&survey, &edit) : 0;

		if (error)
			return error;
	}
	return cw_patch_reserve(&survey) ?: cw_patch(&batch, &survey);
}

int cw_sites_await_grace(void)
{
	/* [site-grace] */
	int error = needs_grace_period ? cw_grace_sites() : 0;

	needs_grace_period = error != 0;
	return error;
}

static bool any_going_live(struct cw_bounds bounds)
{
	cw_for_each_site_in(bounds, site) {
		if (site->state < CW_SITE_LIVE && site->wanted >= CW_SITE_LIVE)
			return true;
	}
	return false;
}

int cw_sites_prepare_calls(struct cw_bounds bounds, const struct cw_survey *survey)
{
	int error = cw_patch_reserve(survey) ?: cw_sites_switch_savers(bounds);

	/* A thread that is stuck in a site holds up only the changes that could harm it. */
	if (!error && needs_grace_period && any_going_live(bounds))
		error = cw_sites_await_grace();
	/* Once more, since arming may have used the room in the log. */
	return error ?: cw_patch_reserve(survey);
}

static struct cw_edit call_edit(const struct cw_site *site)
{
	const struct cw_range *range = &cw_ranges[site->range];
	uintptr_t at = cw_site_call(site);

	return (struct cw_edit){ at, cw_call_in(range, at, site->state),
				 cw_call_in(range, at, site->wanted) };
}

void cw_sites_survey_calls(const struct cw_site *first, size_t count, struct cw_survey *survey)
{
	struct cw_edit edit = call_edit(first);

	cw_survey_kind(survey, &edit);
	survey->edits += count;
}

/* Lists the sites from `site` on that change as it does, and returns the one after them. */
static const struct cw_site *list_alike(const struct cw_range *range, const struct cw_site *site,
					const struct cw_site *end, struct cw_run *run)
{
	const unsigned state = site->state;
	const unsigned wanted = site->wanted;
	const struct cw_callee callee = cw_callee_in(range, wanted);

	do {
		uintptr_t at = cw_site_call(site);

		cw_run_add(run, at, cw_call_to(callee, at));
		site++;
	} while (site < end && site->state == state && site->wanted == wanted);
	return site;
}

static void list_calls(const struct cw_batch *batch, struct cw_run *run)
{
	cw_for_each_range(range) {
		const struct cw_site *site = cw_first_site_in(range, batch->sites);
		const struct cw_site *end = cw_end_of_sites_in(range, batch->sites);

		while (site < end) {
			if (cw_site_call_changes(site->state, site->wanted))
				site = list_alike(range, site, end, run);
			else
				site++;
		}
	}
}

static bool find_call(const struct cw_batch *batch, uintptr_t at, struct cw_edit *edit)
{
	const struct cw_site *site = site_in_batch(batch, at);

	if (!site || at != cw_site_call(site) || !cw_site_call_changes(site->state, site->wanted))
		return false;
	*edit = call_edit(site);
	return true;
}

/* A site that is to be plain has its LR-saver still. */
static void calls_done(const struct cw_batch *batch)
{
	cw_for_each_site_in(batch->sites, site) {
		if (site->wanted >= CW_SITE_LIVE)
			site->state = site->wanted;
		else if (site->state >= CW_SITE_LIVE)
			site->state = CW_SITE_ARMED;
	}
}

int cw_sites_switch_calls(struct cw_bounds bounds, const struct cw_survey *survey)
{
	static const struct cw_batch_ops ops = { .list = list_calls,
						 .find = find_call,
						 .done = calls_done };
	const struct cw_batch batch = { &ops, .sites = bounds };

	return cw_patch(&batch, survey);
}
