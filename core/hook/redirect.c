/* redirect.c: subscribers that send a call elsewhere, or fake its result. */
#include <callwake/redirect.h>

#include "base/atomic.h"
#include "base/error.h"
#include "base/system.h"
#include "hook/redirect.h"
#include "hook/set.h"
#include "hook/subscribe.h"
#include "site/site.h"

#define MAX_REDIRECTS 32

/* Under the command lock. A slot is reused only after a grace period. */
static struct redirect {
	struct cw_hook hook; /* `data` is the replacement, or NULL */
	bool in_use;
	uintptr_t result;
	uint64_t nth;
	uint64_t calls;
} redirects[MAX_REDIRECTS];

uintptr_t cw_bypass_begin(uintptr_t function)
{
	struct cw_context *context = &cw_this_thread()->context;
	uintptr_t outer = context->bypass;

	context->bypass = function;
	return outer;
}

void cw_bypass_end(const uintptr_t *outer)
{
	cw_this_thread()->context.bypass = *outer;
}

static void divert(struct cw_hook *hook, struct cw_regs *regs)
{
	struct redirect *redirect = (struct redirect *)hook;
	struct cw_context *context = &cw_this_thread()->context;

	if (context->bypass == cw_regs_function(regs))
		context->bypass = 0;
	else if (hook->data)
		regs->pc = (uintptr_t)hook->data;
	else if (!redirect->nth || cw_add(&redirect->calls, 1) + 1 == redirect->nth)
		cw_hook_skip(regs, redirect->result);
}

static bool is_redirect(const struct cw_hook *member, const void *unused)
{
	(void)unused;
	return member->entry == divert;
}

const struct cw_hook *cw_redirect_at(const struct cw_site *site)
{
	return site ? cw_hook_set_find(cw_site_subscriber(site), is_redirect, NULL) : NULL;
}

static bool leads_back(uintptr_t function, uintptr_t replacement)
{
	while (replacement && replacement != function) {
		const struct cw_hook *next = cw_redirect_at(cw_site_of(replacement));

		replacement = next ? (uintptr_t)next->data : 0;
	}
	return replacement != 0;
}

/* Frees the slots that no site holds: those that were restored, and those of unloaded modules. */
static int collect_redirects(void)
{
	int error = cw_hook_await_leavers();

	if (error)
		return error;
	for (size_t i = 0; i < MAX_REDIRECTS; i++)
		redirects[i].in_use = false;
	cw_for_each_site(site) {
		if (cw_redirect_at(site))
			((struct redirect *)cw_redirect_at(site))->in_use = true;
	}
	return 0;
}

static int exchange(struct cw_site *site, struct cw_hook *joining)
{
	struct cw_change change = {
		.selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED),
		.leaving = (struct cw_hook *)cw_redirect_at(site),
		.joining = joining,
	};

	cw_selection_add(&change.selection, site);
	return cw_hook_change(&change) ?: cw_hook_await_leavers();
}

static struct redirect *free_redirect(void)
{
	for (size_t i = 0; i < MAX_REDIRECTS; i++) {
		if (!redirects[i].in_use)
			return &redirects[i];
	}
	return NULL;
}

int cw_redirect_site(struct cw_site *site, uintptr_t replacement, intptr_t result, uint64_t nth)
{
	struct redirect *redirect;
	int error;

	if (leads_back(cw_site_function(site), replacement))
		return cw_fail(CW_EINVAL, "that redirect would lead back to the same function");
	error = free_redirect() ? 0 : collect_redirects();
	if (error)
		return error;
	redirect = free_redirect();
	if (!redirect)
		return cw_fail(CW_ENOMEM, "at most %u functions can be replaced", MAX_REDIRECTS);

	redirect->in_use = true;
	redirect->hook.entry = divert;
	redirect->hook.data = (void *)replacement;
	redirect->hook.built_in = true;
	redirect->result = (uintptr_t)result;
	redirect->nth = nth;
	redirect->calls = 0;
	return exchange(site, &redirect->hook);
}

int cw_restore_site(struct cw_site *site)
{
	return exchange(site, NULL);
}
