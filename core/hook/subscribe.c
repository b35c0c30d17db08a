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
#include "site/switch.h"

/*
 * A change that failed may have left sites armed that should be plain, or a batch that is yet to
 * be undone. So the next one looks at every site.
 */
static bool last_change_failed;

enum pass {
	PASS_CHECK,
	PASS_WRITE,
	PASS_UNDO,
};

/* What a change does to one site. Neighbours are mostly alike, and then share a move. */
struct move {
	const struct cw_hook *from;
	struct cw_hook *to; /* NULL if there is no list node for it */
	unsigned state;
};

/* What the check finds. */
struct plan {
	struct cw_survey survey;
	uint32_t selected;
	uint32_t displaced;
};

static CW_FOLDS struct cw_hook *without(struct cw_hook *set, const struct cw_hook *hook)
{
	if (!CW_SHARING)
		return set == hook ? &cw_hook_nobody : set;
	return set && hook ? cw_hook_set_remove(set, hook) : set;
}

static CW_FOLDS struct cw_hook *with(struct cw_hook *set, struct cw_hook *hook)
{
	if (!CW_SHARING)
		return hook;
	return set && hook ? cw_hook_set_add(set, hook) : set;
}

static CW_FOLDS struct cw_hook *set_after(const struct cw_site *site,
					  const struct cw_change *change)
{
	struct cw_hook *set = cw_site_subscriber(site);

	if (!(site->marks & change->selection.mark))
		return without(set, change->leaving);
	if (change->leaving != change->joining)
		set = without(set, change->leaving);
	return with(without(set, change->displaced), change->joining);
}

/* Goes back through the sets that set_after() went through, so it needs no new list node. */
static CW_FOLDS struct cw_hook *set_before(const struct cw_site *site,
					   const struct cw_change *change)
{
	struct cw_hook *set = cw_site_subscriber(site);
	bool stayed = site->marks & CW_SITE_WAS_HELD && change->leaving == change->joining;

	if (site->marks & change->selection.mark && !(CW_SHARING && stayed))
		set = without(set, change->joining);
	if (site->marks & CW_SITE_WAS_HELD)
		set = with(set, change->leaving);
	if (site->marks & CW_SITE_WAS_DISPLACED)
		set = with(set, change->displaced);
	return set;
}

static CW_FOLDS bool is_direct(const struct cw_hook *set)
{
	return CW_HOOKS && set->direct && !set->entry && !set->returned;
}

static CW_FOLDS unsigned state_for(const struct cw_site *site, const struct cw_hook *set)
{
	if (set == &cw_hook_nobody)
		return cw_site_idle_state();
	if (is_direct(set))
		return cw_site_direct_state(site, (uintptr_t)set->direct);
	return CW_SITE_LIVE + set->trampoline;
}

/* The site's marks, with those that set_before() needs. */
static CW_FOLDS unsigned marks_for_undoing(const struct cw_site *site,
					   const struct cw_change *change)
{
	const struct cw_hook *set = cw_site_subscriber(site);
	unsigned marks = site->marks & ~(CW_SITE_WAS_HELD | CW_SITE_WAS_DISPLACED);

	if (cw_hook_set_has(set, change->leaving))
		marks |= CW_SITE_WAS_HELD;
	if (marks & change->selection.mark && cw_hook_set_has(set, change->displaced))
		marks |= CW_SITE_WAS_DISPLACED;
	return marks;
}

/* Sites of one range, from `site` up to `end`. A pass deals with the first few that are alike. */
struct cursor {
	const struct cw_range *range;
	struct cw_site *site;
	const struct cw_site *end;
};

/* Without CW_SMP, which leaves out what only adds speed, sites go one by one. */
static CW_FOLDS bool is_alike(const struct cw_site *site, const struct cw_site *end,
			      const struct cw_hook *set, unsigned marks)
{
	return CW_SMP && site < end && cw_site_subscriber(site) == set && site->marks == marks;
}

static CW_FOLDS int check_alike(struct cursor *cursor, const struct cw_change *change,
				struct move move, struct plan *plan)
{
	struct cw_site *first = cursor->site;
	struct cw_site *site = first;
	/* Whether a direct call reaches its target depends on the site. */
	const struct cw_site *end = is_direct(move.to) ? first : cursor->end;
	const unsigned marks = marks_for_undoing(first, change);
	const unsigned old_marks = first->marks;
	const unsigned old_state = first->state;
	const bool changes = cw_site_call_changes(old_state, move.state);
	const struct cw_callee callee = cw_callee_in(cursor->range, old_state);
	uint32_t count;

	do {
		uintptr_t at = cw_site_call(site);

		if (changes && cw_text_expect(at, cw_call_to(callee, at)))
			return CW_EUNEXPECTED;
		site->wanted = (uint8_t)move.state;
		site->marks = (uint8_t)marks;
		site++;
	} while (is_alike(site, end, move.from, old_marks) && site->state == old_state);

	cursor->site = site;
	count = (uint32_t)(site - first);
	if (marks & change->selection.mark)
		plan->selected += count;
	if (marks & CW_SITE_WAS_DISPLACED)
		plan->displaced += count;
	if (CW_SMP && changes)
		cw_sites_survey_calls(first, count, &plan->survey);
	return 0;
}

static CW_FOLDS void point_alike(struct cursor *cursor, struct move move, struct cw_run *pointers)
{
	struct cw_site *site = cursor->site;
	const unsigned marks = site->marks;

	do {
		uintptr_t at = cw_site_pointer(site);

		if (move.to != move.from)
			cw_run_add(pointers, at, (uintptr_t)move.to);
		site++;
	} while (is_alike(site, cursor->end, move.from, marks));
	cursor->site = site;
}

/* With one CPU, a call needs no batch: it is switched along with its pointer. */
static CW_FOLDS void switch_call(const struct cursor *cursor, unsigned state, struct cw_run *run)
{
	uintptr_t at = cw_site_call(cursor->site);

	if (cursor->site->state == state)
		return;
	cursor->site->state = (uint8_t)state;
	if (!cw_text_write(at, cw_call_in(cursor->range, at, state), cw_isa.insn_size))
		run->refused = at;
}

/*
 * The check also makes every list node that the change needs, so that no later pass can run out of
 * them. If there are too few, it returns CW_ENOMEM without a message.
 */
static int run_pass(enum pass pass, const struct cw_change *change, struct plan *plan)
{
	const struct cw_bounds bounds = change->selection.bounds;
	struct cw_run run;

	cw_run_begin(&run, CW_POINTER_SIZE);
	cw_for_each_range(range) {
		struct cursor cursor = { range, cw_first_site_in(range, bounds),
					 cw_end_of_sites_in(range, bounds) };

		while (cursor.site < cursor.end) {
			const struct cw_site *site = cursor.site;
			struct move move = { .from = cw_site_subscriber(site) };

			move.to = pass == PASS_UNDO ? set_before(site, change)
						    : set_after(site, change);
			if (CW_SHARING && !move.to)
				return CW_ENOMEM;
			move.state = state_for(site, move.to);

			if (pass == PASS_CHECK) {
				if (check_alike(&cursor, change, move, plan))
					return CW_EUNEXPECTED;
				continue;
			}
			if (!CW_SMP)
				switch_call(&cursor, move.state, &run);
			point_alike(&cursor, move, &run);
		}
	}
	return cw_run_end(&run);
}

int cw_hook_await_leavers(void)
{
	/* [hook-grace] */
	int error = CW_SHARING ? cw_grace_hooks() : 0;

	if (CW_SHARING && !error)
		cw_hook_sets_collect();
	return error;
}

static int check(const struct cw_change *change, struct plan *plan)
{
	*plan = (struct plan){ 0 };
	return run_pass(PASS_CHECK, change, plan);
}

static int check_with_room(const struct cw_change *change, struct plan *plan)
{
	int error = check(change, plan);

	if (!CW_SHARING || error != CW_ENOMEM)
		return error;
	error = cw_hook_await_leavers() ?: check(change, plan);
	while (error == CW_ENOMEM) {
		if (!cw_hook_sets_grow())
			return cw_fail(CW_ENOMEM, "no memory for more hooks that share functions");
		error = check(change, plan);
	}
	return error;
}

static int patch_calls(const struct cw_change *change, const struct plan *plan)
{
	/*
	 * [pointers-before-branches] Pairs with each CPU's fetch of a branch. A CPU that still
	 * sees the old pointer finds a valid subscriber there.
	 */
	cw_fence();
	return cw_sites_switch_calls(change->selection.bounds, &plan->survey);
}

static void keep_counts(const struct cw_change *change, struct cw_bounds selected,
			const struct plan *plan)
{
	struct cw_hook *joining = change->joining;

	if (change->displaced)
		change->displaced->sites -= plan->displaced;
	if (change->leaving)
		change->leaving->sites = 0;
	if (!joining)
		return;
	if (CW_BOUNDED) {
		if (joining->sites)
			cw_bounds_add(&selected, joining->first, joining->last);
		joining->first = selected.first;
		joining->last = selected.last;
	}
	joining->sites += plan->selected;
}

/* Widens the selection's bounds over every site that the change can touch. */
static void widen(struct cw_change *change)
{
	const struct cw_hook *leaving = change->leaving;

	if (!CW_BOUNDED || (CW_SMP && last_change_failed))
		cw_selection_widen(&change->selection, CW_ALL_SITES.first, CW_ALL_SITES.last);
	else if (leaving && leaving->sites)
		cw_selection_widen(&change->selection, leaving->first, leaving->last);
}

static int apply(struct cw_change *change)
{
	struct cw_bounds selected = change->selection.bounds;
	struct plan plan;
	int error;

	widen(change);
	error = check_with_room(change, &plan);
	if (CW_SMP && !error)
		error = cw_sites_prepare_calls(change->selection.bounds, &plan.survey);
	if (error)
		return error;

	error = run_pass(PASS_WRITE, change, &plan);
	if (CW_SMP && !error)
		error = patch_calls(change, &plan);
	if (error && !(CW_SMP && cw_patch_will_complete())) {
		run_pass(PASS_UNDO, change, &plan);
		return error;
	}
	change->took_effect = true;
	keep_counts(change, selected, &plan);
	if (CW_SMP && !error)
		error = cw_sites_switch_savers(change->selection.bounds);
	return error;
}

int cw_hook_change(struct cw_change *change)
{
	int error = cw_patch_finish();

	change->took_effect = false;
	if (error)
		return error;
	error = apply(change);
	if (CW_SMP)
		last_change_failed = error;
	/* The change is made. It does no harm that idle sites stay armed because the log is full.
	 */
	if (CW_TEXT_LOG && error == CW_ELOGFULL && change->took_effect)
		return 0;
	return error;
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
		if (CW_HOOKS && hook->direct &&
		    cw_hook_set_find(cw_site_subscriber(site), is_other_direct, hook))
			return cw_fail(CW_EBUSY, "the function at 0x%lx has a direct call already",
				       (unsigned long)cw_site_function(site));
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
