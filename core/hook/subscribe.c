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
	if (CW_BATCHED)
		*survey = (struct cw_survey){ 0 };
	return cw_move_sites(CW_PASS_CHECK, change, survey);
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

/* For one CPU, or for gates. */
static int change_directly(struct cw_change *change)
{
	int error = check_with_room(change, NULL);

	if (error)
		return error;
	error = cw_move_sites(CW_PASS_WRITE, change, NULL);
	if (error)
		cw_move_sites(CW_PASS_UNDO, change, NULL);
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
	error = cw_move_sites(CW_PASS_WRITE, change, NULL);
	/*
	 * [pointers-before-branches] Pairs with each CPU's fetch of a branch. A CPU that still
	 * sees the old pointer finds a valid subscriber there.
	 */
	cw_fence();
	error = error ?: cw_sites_switch_calls(bounds, &survey);
	if (error && !cw_patch_will_complete()) {
		cw_move_sites(CW_PASS_UNDO, change, NULL);
		return error;
	}
	change->took_effect = true;
	return error ?: cw_sites_switch_savers(bounds);
}

/* A hook has room for its bounds only in blocks, of which 65,536 cover the 1 GiB of sites. */
#define BLOCK_SIZE (UINT32_C(1) << 14)

static uint16_t block_of(uint32_t offset)
{
	return offset / BLOCK_SIZE < UINT16_MAX ? (uint16_t)(offset / BLOCK_SIZE) : UINT16_MAX;
}

static struct cw_bounds bounds_of(const struct cw_hook *hook)
{
	struct cw_bounds bounds = CW_ALL_SITES;

	if (!hook || !hook->sites)
		return CW_NO_SITES;
	bounds.first = hook->first_block * BLOCK_SIZE;
	if (hook->last_block < UINT16_MAX)
		bounds.last = (hook->last_block + 1) * BLOCK_SIZE - 1;
	return bounds;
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
		joining->first_block = block_of(kept.first);
		joining->last_block = block_of(kept.last);
	}
	/* The change is made. It does no harm if idle sites stay armed as the log is full. */
	return error == CW_ELOGFULL && change->took_effect ? 0 : error;
}

int cw_hook_change(struct cw_change *change)
{
	change->took_effect = false;
	/* Sites may still bear the mark from an earlier selection. */
	if (cw_bounds_are_empty(change->selection.bounds))
		change->selection.mark = 0;
	return CW_BATCHED ? change_by_batches(change) : change_directly(change);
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
