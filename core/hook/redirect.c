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

static void divert(struct cw_hook *hook, struct cw_regs *regs);

/*
 * All redirects share two hooks, and a call looks up its function and its hook in the table. A new
 * redirect of the same function takes the other hook, so one store of the site's pointer switches
 * from old to new. That store also publishes the slot, which is reused only after a grace period.
 */
static struct cw_hook hooks[2] = { { .entry = divert, .built_in = true },
				   { .entry = divert, .built_in = true } };
static struct cw_redirect redirects[MAX_REDIRECTS];

#define for_each_redirect(redirect)                                                            \
	for (struct cw_redirect *redirect = redirects; (redirect) < redirects + MAX_REDIRECTS; \
	     (redirect)++)

/* Never 0, since a function's pointer lies before it. Offsets have at most 30 bits. */
static uint32_t key_of(uintptr_t function, const struct cw_hook *hook)
{
	return (uint32_t)(function - (uintptr_t)cw_image.text_start) * 2 + (hook != hooks);
}

static struct cw_redirect *find_redirect(uint32_t key)
{
	for_each_redirect(redirect) {
		if (cw_load(&redirect->key) == key)
			return redirect;
	}
	return NULL;
}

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
	uintptr_t function = cw_regs_function(regs);
	struct cw_redirect *redirect = find_redirect(key_of(function, hook));
	struct cw_context *context = &cw_this_thread()->context;

	if (context->bypass == function)
		context->bypass = 0;
	else if (redirect->action == CW_REPLACES)
		regs->pc = redirect->value;
	else if (redirect->action == CW_FAILS_ALWAYS ||
		 cw_add(&redirect->countdown, UINT64_MAX) == 1)
		cw_hook_skip(regs, redirect->value);
}

static struct cw_hook *hook_at(const struct cw_site *site)
{
	for (size_t i = 0; site && i < CW_COUNT(hooks); i++) {
		if (cw_hook_set_has(cw_site_subscriber(site), &hooks[i]))
			return &hooks[i];
	}
	return NULL;
}

const struct cw_redirect *cw_redirect_at(const struct cw_site *site)
{
	const struct cw_hook *hook = hook_at(site);

	return hook ? find_redirect(key_of(cw_site_function(site), hook)) : NULL;
}

uintptr_t cw_replacement_at(const struct cw_site *site)
{
	const struct cw_redirect *redirect = cw_redirect_at(site);

	return redirect && redirect->action == CW_REPLACES ? redirect->value : 0;
}

static bool leads_back(uintptr_t function, uintptr_t replacement)
{
	while (replacement && replacement != function)
		replacement = cw_replacement_at(cw_site_of(replacement));
	return replacement != 0;
}

/* Frees the slots that no site leads to: those that were replaced or restored, or whose module has
 * gone. */
static int collect_redirects(void)
{
	int error = cw_hook_await_leavers();

	if (error)
		return error;
	for_each_redirect(redirect) {
		uintptr_t function = (uintptr_t)cw_image.text_start + redirect->key / 2;

		if (cw_redirect_at(cw_site_of(function)) != redirect)
			cw_store(&redirect->key, 0);
	}
	return 0;
}

static int exchange(struct cw_site *site, struct cw_hook *joining)
{
	struct cw_change change = {
		.selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED),
		.joining = joining,
		.displaced = hook_at(site),
	};

	cw_selection_add(&change.selection, site);
	return cw_hook_change(&change) ?: cw_hook_await_leavers();
}

int cw_redirect_site(struct cw_site *site, uintptr_t replacement, intptr_t result, uint64_t nth)
{
	struct cw_hook *hook = &hooks[hook_at(site) == hooks];
	uint32_t key = key_of(cw_site_function(site), hook);
	struct cw_redirect *redirect;
	int error;

	if (leads_back(cw_site_function(site), replacement))
		return cw_fail(CW_EINVAL, "that redirect would lead back to the same function");
	error = find_redirect(key) || !find_redirect(0) ? collect_redirects() : 0;
	if (error)
		return error;
	redirect = find_redirect(0);
	if (!redirect)
		return cw_fail(CW_ENOMEM, "at most %u functions can be replaced", MAX_REDIRECTS);

	if (replacement) {
		redirect->action = CW_REPLACES;
		redirect->value = replacement;
	} else {
		redirect->action = nth ? CW_FAILS_ONCE : CW_FAILS_ALWAYS;
		redirect->value = (uintptr_t)result;
	}
	redirect->countdown = nth;
	cw_store(&redirect->key, key);
	return exchange(site, hook);
}

int cw_restore_site(struct cw_site *site)
{
	return exchange(site, NULL);
}
