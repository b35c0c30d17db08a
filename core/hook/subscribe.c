/* subscribe.c: changes who watches which function, all or nothing. */
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/system.h"
#include "hook/dispatch.h"
#include "hook/return.h"
#include "hook/set.h"
#include "hook/subscribe.h"
#include "patch/grace.h"
#include "patch/patcher.h"
#include "patch/text.h"
#include "site/site.h"

/* The sites that the current change can touch. After an error, the next one looks at them all. */
static struct cw_bounds touched;
static bool is_untidy;

/* Neighbours mostly have the same subscribers, so the last answer is kept. */
struct move {
	const struct cw_hook *from;
	bool chosen;
	struct cw_hook *to;
	bool was_held;
	bool was_displaced;
};

static struct cw_hook *without(struct cw_hook *set, const struct cw_hook *hook)
{
	return set && hook ? cw_hook_set_remove(set, hook) : set;
}

static struct cw_hook *with(struct cw_hook *set, struct cw_hook *hook)
{
	return set && hook ? cw_hook_set_add(set, hook) : set;
}

static void work_out(struct move *move, const struct cw_site *site, const struct cw_change *change)
{
	struct cw_hook *set = cw_site_subscriber(site);
	bool chosen = cw_selection_has(&change->selection, site);

	move->from = set;
	move->chosen = chosen;
	move->was_held = cw_hook_set_has(set, change->leaving);
	move->was_displaced = chosen && cw_hook_set_has(set, change->displaced);
	if (!chosen || change->leaving != change->joining)
		set = without(set, change->leaving);
	move->to = chosen ? with(without(set, change->displaced), change->joining) : set;
}

static inline struct cw_hook *set_after(struct move *move, const struct cw_site *site,
					const struct cw_change *change)
{
	if (move->from != cw_site_subscriber(site) ||
	    move->chosen != cw_selection_has(&change->selection, site))
		work_out(move, site, change);
	return move->to;
}

static struct cw_hook *set_before(const struct cw_site *site, const struct cw_change *change)
{
	struct cw_hook *set = cw_site_subscriber(site);
	bool chosen = cw_selection_has(&change->selection, site);

	if (!chosen && !(site->marks & CW_SITE_WAS_HELD))
		return set;
	if (chosen && (!(site->marks & CW_SITE_WAS_HELD) || change->leaving != change->joining))
		set = without(set, change->joining);
	set = with(set, (site->marks & CW_SITE_WAS_HELD) ? change->leaving : NULL);
	return with(set, ((site->marks & CW_SITE_WAS_DISPLACED) != 0) ? change->displaced : NULL);
}

static unsigned state_for(const struct cw_site *site, const struct cw_hook *set)
{
	if (set == &cw_hook_nobody)
		return cw_site_idle_state();
	if (set->direct && !set->entry && !set->returned)
		return cw_site_direct_state(site, (uintptr_t)set->direct);
	return CW_SITE_LIVE + set->trampoline;
}

/* Also makes every list node that the change needs, so that nothing later can run out of them. */
static bool plan(const struct cw_change *change)
{
	struct move move = { .from = NULL };

	cw_for_each_site_in(touched, site) {
		const struct cw_hook *set = set_after(&move, site, change);

		if (!set)
			return false;
		cw_site_set_mark(site, CW_SITE_WAS_HELD, move.was_held);
		cw_site_set_mark(site, CW_SITE_WAS_DISPLACED, move.was_displaced);
		site->wanted = (uint8_t)state_for(site, set);
	}
	return true;
}

int cw_hook_await_leavers(void)
{
	/* [hook-grace] */
	int error = cw_grace_hooks();

	if (!error)
		cw_hook_sets_collect();
	return error;
}

static int plan_with_room(const struct cw_change *change)
{
	int error;

	if (plan(change))
		return 0;
	error = cw_hook_await_leavers();
	while (!error && !plan(change)) {
		if (!cw_hook_sets_grow())
			return cw_fail(CW_ENOMEM, "no memory for more hooks that share functions");
	}
	return error;
}

static bool point(const struct cw_site *site, const struct cw_hook *set)
{
	return set == cw_site_subscriber(site) || cw_text_write_pointer(cw_site_pointer(site), set);
}

static int write_pointers(const struct cw_change *change)
{
	struct move move = { .from = NULL };

	cw_for_each_site_in(touched, site) {
		if (!point(site, set_after(&move, site, change)))
			return cw_text_unwritable(cw_site_pointer(site));
	}
	/*
	 * [pointers-before-branches] Pairs with each CPU's fetch of a branch. A CPU that still
	 * sees the old pointer finds a valid subscriber there.
	 */
	cw_fence();
	return 0;
}

static void restore_pointers(const struct cw_change *change)
{
	cw_for_each_site_in(touched, site)
		point(site, set_before(site, change));
}

static void keep_counts(const struct cw_change *change)
{
	struct cw_hook *joining = change->joining;
	uint32_t displaced = 0;
	uint32_t chosen = 0;

	cw_for_each_selected(&change->selection, site) {
		chosen++;
		displaced += ((site->marks & CW_SITE_WAS_DISPLACED) != 0);
	}
	if (change->displaced)
		change->displaced->sites -= displaced;
	if (change->leaving)
		change->leaving->sites = 0;
	if (joining) {
		struct cw_bounds bounds = change->selection.bounds;

		if (joining->sites)
			cw_bounds_add(&bounds, joining->first, joining->last);
		joining->sites += chosen;
		joining->first = bounds.first;
		joining->last = bounds.last;
	}
}

static int apply(struct cw_change *change)
{
	const struct cw_batch *batch = &cw_site_call_batch;
	struct cw_survey survey;
	int error = plan_with_room(change);

	/* Before arming, to refuse with nothing changed; and after, as arming uses the log. */
	if (!error && cw_sites_may_be_plain)
		error = cw_patch_survey(batch, &survey) ?: cw_sites_arm();
	error = error ?: cw_patch_survey(batch, &survey);
	if (error)
		return error;

	error = write_pointers(change) ?: cw_patch_surveyed(batch, survey);
	if (error && !cw_patch_will_complete()) {
		restore_pointers(change);
		return error;
	}
	change->took_effect = true;
	keep_counts(change);
	return error ?: cw_sites_disarm();
}

int cw_hook_change(struct cw_change *change)
{
	int error = cw_patch_finish();

	change->took_effect = false;
	if (error)
		return error;

	touched = is_untidy ? CW_ALL_SITES : change->selection.bounds;
	if (change->leaving && change->leaving->sites)
		cw_bounds_add(&touched, change->leaving->first, change->leaving->last);
	cw_sites_focus(touched);

	error = apply(change);
	is_untidy = error;
	/* The change is made. Idle sites that stay armed for want of log do no harm. */
	return error == CW_ELOGFULL && change->took_effect ? 0 : error;
}

static bool is_other_direct(const struct cw_hook *member, const void *hook)
{
	return member->direct && member != hook;
}

static bool may_use_fp(const struct cw_hook *hook)
{
	return (hook->entry || hook->returned) && !(hook->flags & CW_HOOK_NO_FP);
}

int cw_hook_check(struct cw_hook *hook, const struct cw_selection *selection)
{
	static uint32_t serials;

	if (!hook->entry && !hook->returned && !hook->direct)
		return cw_fail(CW_EINVAL, "a hook needs a callback or a trampoline");
	if (hook->flags & ~CW_HOOK_NO_FP)
		return cw_fail(CW_EINVAL, "a hook has unknown flags");
	if (may_use_fp(hook) && cw_system.port->fp > CW_WIDEST_FP)
		return cw_fail(
			CW_EUNSUPPORTED,
			"port.fp names registers that this library cannot save: build it with "
			"the firmware's flags for its CPU, or set CW_HOOK_NO_FP");
	if (hook->returned && cw_returns_check())
		return CW_EUNSUPPORTED;

	cw_for_each_selected(selection, site) {
		if (hook->direct &&
		    cw_hook_set_find(cw_site_subscriber(site), is_other_direct, hook))
			return cw_fail(CW_EBUSY, "the function at 0x%lx has a direct call already",
				       cw_site_function(site));
	}
	if (!hook->serial)
		hook->serial = ++serials;
	cw_hook_choose_path(hook);
	return 0;
}

int cw_hook_attach_selection(struct cw_hook *hook, const struct cw_selection *selection)
{
	struct cw_change change = { *selection, .leaving = hook, .joining = hook };

	/* Where only a pointer changed, no batch has told the other CPUs. */
	return cw_hook_check(hook, selection) ?: cw_hook_change(&change) ?: cw_cpus_fence();
}

static int attach_address(struct cw_hook *hook, uintptr_t function)
{
	struct cw_change change = { CW_EMPTY_SELECTION(CW_SITE_SELECTED), .joining = hook };
	struct cw_site *site = cw_site_of(function);

	if (!site)
		return cw_fail(CW_ENOMATCH, "no function with a site starts at 0x%lx",
			       (unsigned long)function);
	if (!cw_hook_set_has(cw_site_subscriber(site), hook))
		cw_selection_add(&change.selection, site);
	return cw_hook_check(hook, &change.selection) ?: cw_hook_change(&change) ?: cw_cpus_fence();
}

int cw_hook_attach_address(struct cw_hook *hook, uintptr_t function)
{
	if (!CW_HOOKS)
		return cw_left_out(CW_HOOKS);
	return cw_lock() ?: cw_unlock(attach_address(hook, function));
}

int cw_hook_remove(struct cw_hook *hook)
{
	struct cw_change change = { CW_EMPTY_SELECTION(0), .leaving = hook };
	int error;

	error = cw_hook_change(&change) ?: cw_hook_await_leavers();
	if (!error)
		hook->serial = 0;
	return error;
}

static bool count_down(const struct cw_hook *member, const void *unused)
{
	(void)unused;
	((struct cw_hook *)member)->sites--;
	return false;
}

void cw_hooks_forget_range(const struct cw_range *range)
{
	for (size_t i = 0; i < range->site_count; i++)
		cw_hook_set_find(cw_site_subscriber(&range->sites[i]), count_down, NULL);
}
