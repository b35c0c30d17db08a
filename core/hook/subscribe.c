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
	struct cw_hook *from;
	struct cw_hook *to; /* NULL if there is no list node for it */
	unsigned old_marks;
	unsigned marks;
	unsigned state;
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

static CW_FOLDS struct cw_hook *set_after(struct cw_hook *set, unsigned marks,
					  const struct cw_change *change)
{
	if (!(marks & change->selection.mark))
		return without(set, change->leaving);
	if (change->leaving != change->joining)
		set = without(set, change->leaving);
	return with(without(set, change->displaced), change->joining);
}

/* Goes back through the sets that set_after() went through, so it needs no new list node. */
static CW_FOLDS struct cw_hook *set_before(struct cw_hook *set, unsigned marks,
					   const struct cw_change *change)
{
	bool stayed = marks & CW_SITE_WAS_HELD && change->leaving == change->joining;

	if (marks & change->selection.mark && !(CW_SHARING && stayed))
		set = without(set, change->joining);
	if (marks & CW_SITE_WAS_HELD)
		set = with(set, change->leaving);
	if (marks & CW_SITE_WAS_DISPLACED)
		set = with(set, change->displaced);
	return set;
}

static CW_FOLDS bool is_direct(const struct cw_hook *set)
{
	return CW_HOOKS && set->direct && !set->entry && !set->returned;
}

static CW_PER_SITE unsigned state_for(const struct cw_site *site, const struct cw_hook *set)
{
	if (set == &cw_hook_nobody)
		return cw_site_idle_state();
	if (is_direct(set))
		return cw_site_direct_state(site, (uintptr_t)set->direct);
	return CW_SITE_LIVE + set->trampoline;
}

/* Adds the marks that set_before() needs. */
static CW_FOLDS unsigned marks_for_undoing(const struct cw_hook *set, unsigned marks,
					   const struct cw_change *change)
{
	marks &= ~(CW_SITE_WAS_HELD | CW_SITE_WAS_DISPLACED);
	if (cw_hook_set_has(set, change->leaving))
		marks |= CW_SITE_WAS_HELD;
	if (marks & change->selection.mark && cw_hook_set_has(set, change->displaced))
		marks |= CW_SITE_WAS_DISPLACED;
	return marks;
}

/* Keeps each subscriber's count of sites in step with the pointers. */
static CW_FOLDS void count_moved(struct cw_hook *from, struct cw_hook *to, size_t sites)
{
	cw_hook_set_count(to, (int32_t)sites);
	cw_hook_set_count(from, -(int32_t)sites);
}

/* With one CPU, sites go one by one, and a call is switched along with its pointer. */
static CW_FOLDS int move_one(enum pass pass, const struct cw_range *range, struct cw_site *site,
			     const struct move *move)
{
	uintptr_t at = cw_site_call(site);
	int error = 0;

	if (pass == PASS_CHECK)
		site->marks = (uint8_t)move->marks;
	if (site->state != move->state) {
		cw_insn insn =
			cw_call_in(range, at, pass == PASS_CHECK ? site->state : move->state);

		if (pass == PASS_CHECK)
			return cw_text_expect(at, insn);
		site->state = (uint8_t)move->state;
		error = cw_text_write(at, insn, cw_isa.insn_size);
	}
	if (error || pass == PASS_CHECK || move->to == move->from)
		return error;
	error = cw_text_write(cw_site_pointer(site), (uintptr_t)move->to, CW_POINTER_SIZE);
	if (!error)
		count_moved(move->from, move->to, 1);
	return error;
}

static CW_FOLDS bool shares_move(const struct cw_site *site, const struct move *move)
{
	return cw_site_subscriber(site) == move->from && site->marks == move->old_marks;
}

/* These two deal with `first` and the sites that share its move, and return the next site.
 * The first returns NULL if a site holds unexpected bytes. */
static CW_FOLDS struct cw_site *check_alike(const struct cw_range *range, struct cw_site *first,
					    const struct cw_site *end, const struct move *move,
					    struct cw_survey *survey)
{
	const unsigned old_state = first->state;
	const struct cw_callee callee = cw_callee_in(range, old_state);
	const bool changes = cw_site_call_changes(old_state, move->state);
	struct cw_site *site = first;

	/* Whether a direct call reaches its target depends on the site. */
	if (is_direct(move->to))
		end = first + 1;
	do {
		uintptr_t at = cw_site_call(site);

		if (changes && cw_text_expect(at, cw_call_to(callee, at)))
			return NULL;
		site->wanted = (uint8_t)move->state;
		site->marks = (uint8_t)move->marks;
	} while (++site < end && shares_move(site, move) && site->state == old_state);

	if (changes)
		cw_sites_survey_calls(first, (size_t)(site - first), survey);
	return site;
}

static CW_FOLDS struct cw_site *point_alike(struct cw_site *site, const struct cw_site *end,
					    const struct move *move, struct cw_run *pointers)
{
	do {
		uintptr_t at = cw_site_pointer(site);

		if (move->to != move->from)
			cw_run_add(pointers, at, (uintptr_t)move->to);
	} while (++site < end && shares_move(site, move));
	return site;
}

/* Returns false if a list node is lacking. */
static CW_FOLDS bool find_move(enum pass pass, const struct cw_site *site,
			       const struct cw_change *change, struct move *move)
{
	move->from = cw_site_subscriber(site);
	move->old_marks = site->marks;
	move->marks = marks_for_undoing(move->from, site->marks, change);
	if (pass == PASS_UNDO)
		move->to = set_before(move->from, site->marks, change);
	else
		move->to = set_after(move->from, site->marks, change);
	if (CW_SHARING && !move->to)
		return false;
	move->state = state_for(site, move->to);
	return true;
}

static CW_FOLDS int run_pass_in(const struct cw_range *range, enum pass pass,
				const struct cw_change *change, struct cw_survey *survey,
				struct cw_run *pointers)
{
	const struct cw_site *end = cw_end_of_sites_in(range, change->selection.bounds);
	struct cw_site *site = cw_first_site_in(range, change->selection.bounds);

	for (struct cw_site *next; site < end; site = next) {
		struct move move;

		if (!find_move(pass, site, change, &move))
			return CW_ENOMEM;
		if (!CW_SMP) {
			int error = move_one(pass, range, site, &move);

			if (error)
				return error;
			next = site + 1;
		} else if (pass == PASS_CHECK) {
			next = check_alike(range, site, end, &move, survey);
			if (!next)
				return CW_EUNEXPECTED;
		} else {
			next = point_alike(site, end, &move, pointers);
			/* A run counts its pointers as written, even any that the text refuses. */
			if (pass == PASS_UNDO)
				move.from = set_after(move.to, move.old_marks, change);
			count_moved(move.from, move.to, (size_t)(next - site));
		}
	}
	return 0;
}

/*
 * The check also makes every list node that the change needs, so that no later pass can run out of
 * them. If there are too few, it returns CW_ENOMEM without a message.
 */
static int run_pass(enum pass pass, const struct cw_change *change, struct cw_survey *survey)
{
	struct cw_run pointers;

	cw_run_begin(&pointers, CW_POINTER_SIZE);
	cw_for_each_range(range) {
		int error = run_pass_in(range, pass, change, survey, &pointers);

		if (error)
			return error;
	}
	return cw_run_end(&pointers);
}

int cw_hook_await_leavers(void)
{
	/* [hook-grace] */
	int error = CW_SHARING ? cw_grace_hooks() : 0;

	if (CW_SHARING && !error)
		cw_hook_sets_collect();
	return error;
}

static int check(const struct cw_change *change, struct cw_survey *survey)
{
	if (CW_SMP)
		*survey = (struct cw_survey){ 0 };
	return run_pass(PASS_CHECK, change, survey);
}

static int check_with_room(const struct cw_change *change, struct cw_survey *survey)
{
	int error = check(change, survey);

	if (!CW_SHARING || error != CW_ENOMEM)
		return error;
	error = cw_hook_await_leavers() ?: check(change, survey);
	while (error == CW_ENOMEM) {
		if (!cw_hook_sets_grow())
			return cw_fail(CW_ENOMEM, "no memory for more hooks that share functions");
		error = check(change, survey);
	}
	return error;
}

/* For one CPU. */
static int change_directly(struct cw_change *change)
{
	int error = check_with_room(change, NULL);

	if (error)
		return error;
	error = run_pass(PASS_WRITE, change, NULL);
	if (error)
		run_pass(PASS_UNDO, change, NULL);
	else
		change->took_effect = true;
	return error;
}

static int patch_sites(struct cw_change *change)
{
	const struct cw_bounds bounds = change->selection.bounds;
	struct cw_survey survey;
	int error = check_with_room(change, &survey) ?: cw_sites_prepare_calls(bounds, &survey);

	if (error)
		return error;
	error = run_pass(PASS_WRITE, change, NULL);
	/*
	 * [pointers-before-branches] Pairs with each CPU's fetch of a branch. A CPU that still
	 * sees the old pointer finds a valid subscriber there.
	 */
	cw_fence();
	error = error ?: cw_sites_switch_calls(bounds, &survey);
	if (error && !cw_patch_will_complete()) {
		run_pass(PASS_UNDO, change, NULL);
		return error;
	}
	change->took_effect = true;
	return error ?: cw_sites_switch_savers(bounds);
}

static struct cw_bounds bounds_of(const struct cw_hook *hook)
{
	return hook && hook->sites ? (struct cw_bounds){ hook->first, hook->last } : CW_NO_SITES;
}

static int change_by_batches(struct cw_change *change)
{
	struct cw_hook *joining = change->joining;
	struct cw_bounds kept = bounds_of(joining == change->leaving ? NULL : joining);
	struct cw_bounds left = last_change_failed ? CW_ALL_SITES : bounds_of(change->leaving);
	int error = cw_patch_finish();

	if (error)
		return error;
	cw_bounds_add(&kept, change->selection.bounds.first, change->selection.bounds.last);
	if (!cw_bounds_are_empty(left))
		cw_selection_widen(&change->selection, left);

	error = patch_sites(change);
	last_change_failed = error;
	if (change->took_effect && joining) {
		joining->first = kept.first;
		joining->last = kept.last;
	}
	/* The change is made. It does no harm that idle sites stay armed because the log is full.
	 */
	return error == CW_ELOGFULL && change->took_effect ? 0 : error;
}

int cw_hook_change(struct cw_change *change)
{
	change->took_effect = false;
	/* Sites may still bear the mark from an earlier selection. */
	if (cw_bounds_are_empty(change->selection.bounds))
		change->selection.mark = 0;
	return CW_SMP ? change_by_batches(change) : change_directly(change);
}

static bool is_other_direct(const struct cw_hook *member, const void *hook)
{
	return member->direct && member != hook;
}

static bool may_use_fp(const struct cw_hook *hook)
{
	return (hook->entry || hook->returned) && !(hook->flags & CW_HOOK_NO_FP);
}

/* The library's own hooks pass these by construction. */
static int check_users_hook(const struct cw_hook *hook, const struct cw_selection *selection)
{
	if (!hook->entry && !hook->returned && !hook->direct)
		return cw_fail(CW_EINVAL, "a hook needs a callback or a trampoline");
	if (hook->flags & ~CW_HOOK_NO_FP)
		return cw_fail(CW_EINVAL, "a hook has unknown flags");
	if (may_use_fp(hook) && cw_system.port->fp > CW_WIDEST_FP)
		return cw_fail(
			CW_EUNSUPPORTED,
			"port.fp names registers that this library cannot save: build it with "
			"the firmware's flags for its CPU, or set CW_HOOK_NO_FP");
	if (!hook->direct)
		return 0;

	cw_for_each_selected(selection, site) {
		if (cw_hook_set_find(cw_site_subscriber(site), is_other_direct, hook))
			return cw_fail(CW_EBUSY, "the function at 0x%lx has a direct call already",
				       (unsigned long)cw_site_function(site));
	}
	return 0;
}

int cw_hook_check(struct cw_hook *hook, const struct cw_selection *selection)
{
	static uint32_t serials;
	int error = CW_HOOKS ? check_users_hook(hook, selection) : 0;

	if (!error && hook->returned)
		error = cw_returns_check();
	if (error)
		return error;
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

void cw_hooks_forget_range(const struct cw_range *range)
{
	for (size_t i = 0; i < range->site_count; i++)
		cw_hook_set_count(cw_site_subscriber(&range->sites[i]), -1);
}
