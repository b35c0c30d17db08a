/* module.c: adds a module's text to what can be traced, and takes it away again. */
#include <callwake.h>

#include "base/cpus.h"
#include "base/error.h"
#include "base/header.h"
#include "base/image.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/thread.h"
#include "base/wait.h"
#include "format/span.h"
#include "hook/dispatch.h"
#include "hook/redirect.h"
#include "hook/return.h"
#include "hook/set.h"
#include "hook/subscribe.h"
#include "patch/grace.h"
#include "format/isa.h"
#include "patch/key.h"
#include "patch/log.h"
#include "patch/patcher.h"
#include "patch/text.h"
#include "record/mapping.h"
#include "record/tallies.h"
#include "record/validate.h"
#include "site/site.h"
#include "symbol/deferred.h"

#define RECORDABLE_SPAN (UINT64_C(1) << 30)

_Static_assert(CW_VENEERS_SIZE >= CW_FIRST_TRAMPOLINES * CW_VENEER_WORDS * sizeof(uint32_t),
	       "the veneers must fit");

static struct cw_mapping *find_loaded(const char *name)
{
	for (struct cw_mapping *mapping = cw_mappings; mapping < cw_mappings + CW_MAPPINGS;
	     mapping++) {
		if (mapping->names && mapping->until == CW_NOW &&
		    cw_span_is(cw_span_of(name), mapping->name))
			return mapping;
	}
	return NULL;
}

static bool overlaps_text(const struct cw_module *module)
{
	for (const struct cw_range *range = cw_ranges; range < cw_ranges + CW_MAX_RANGES; range++) {
		if (range->size && module->start < range->start + range->size &&
		    range->start < module->start + module->size)
			return true;
	}
	return false;
}

static bool is_word(const char *name)
{
	size_t length = 0;

	while (name[length] > ' ' && name[length] <= '~')
		length++;
	return length && length < CW_NAME_SIZE && !name[length];
}

static int check_module(const struct cw_module *module)
{
	uintptr_t offset = module->start - (uintptr_t)cw_image.text_start;

	if (!is_word(module->name))
		return cw_fail(CW_EINVAL,
			       "a module's name has 1 to %u characters, all visible ASCII",
			       CW_NAME_SIZE - 1);
	if (find_loaded(module->name))
		return cw_fail(CW_EBUSY, "a module called %s is loaded already", module->name);
	if (offset >= RECORDABLE_SPAN || module->size > RECORDABLE_SPAN - offset ||
	    overlaps_text(module))
		return cw_fail(
			CW_ERANGE,
			"a module must lie apart from other text, at most 1 GiB above the image");
	if ((module->start | module->text_size | module->veneers) % CW_POINTER_SIZE ||
	    module->text_size > module->size || module->text_size < CW_VENEERS_SIZE ||
	    module->veneers - module->start > module->text_size - CW_VENEERS_SIZE)
		return cw_fail(CW_EINVAL, "the module's text or veneers are misplaced");
	if (!cw_names_are_valid(module->names, module->names_size))
		return cw_fail(CW_EINVAL, "the module has no valid table of names");
	return 0;
}

static int drop_range(struct cw_range *range)
{
	cw_hooks_forget_range(range);
	return cw_range_close(range);
}

static int add(const struct cw_module *module)
{
	struct cw_mapping *mapping;
	struct cw_range *range;
	int error = check_module(module) ?: cw_patch_finish() ?: cw_cpus_fence();

	if (error)
		return error;
	range = cw_range_open(module->start, module->text_size, module->alias);
	if (!range)
		return cw_fail(CW_ENOMEM, "at most %u modules can be loaded", CW_MAX_MODULES);
	mapping = cw_mapping_begin(module);
	if (!mapping) {
		drop_range(range);
		return cw_fail(CW_ENOMEM, "no memory for the module's names");
	}

	error = cw_range_connect(range, module->veneers);
	error = error ?: cw_sites_add(range, module->sites, module->site_count, &cw_hook_nobody);
	error = error ?: cw_range_publish(range);
	error = error ?: cw_text_log_region(CW_TEXT_ADDED, range->start, range->size);
	if (error) {
		drop_range(range);
		cw_mapping_end(mapping);
		return error;
	}

	/* The module is whole by now, and a batch for it may be pending, so it stays. */
	if (cw_deferred_apply(range))
		cw_print_line("warning: %s may not be traced as asked: %s", module->name,
			      cw_last_error());
	return 0;
}

int cw_module_add(const struct cw_module *module)
{
	if (!CW_MODULES)
		return cw_left_out(CW_MODULES);
	return cw_lock() ?: cw_unlock(add(module));
}

static bool holds(const struct cw_mapping *mapping, uintptr_t address)
{
	return address - mapping->start < mapping->size;
}

static bool needs_module(const struct cw_hook *hook, const void *mapping)
{
	return holds(mapping, (uintptr_t)hook) || holds(mapping, (uintptr_t)hook->entry) ||
	       holds(mapping, (uintptr_t)hook->returned) ||
	       holds(mapping, (uintptr_t)hook->direct) || holds(mapping, (uintptr_t)hook->data);
}

static bool leads_into(const struct cw_site *site, const struct cw_mapping *mapping)
{
	if (CW_HOOKS && !CW_PRODUCTION && holds(mapping, cw_replacement_at(site)))
		return true;
	return cw_hook_set_find(cw_site_subscriber(site), needs_module, mapping) != NULL;
}

static int check_nothing_leads_in(const struct cw_mapping *mapping)
{
	size_t offset;

	cw_for_each_site(site) {
		uintptr_t function = cw_site_function(site);

		if (!holds(mapping, function) && leads_into(site, mapping))
			return cw_fail(CW_EBUSY, "a redirect or a hook on %s still leads into %s",
				       cw_symbol(function, &offset) ?: "?", mapping->name);
	}
	if (cw_deferred_hook(needs_module, mapping))
		return cw_fail(CW_EBUSY, "a hook of %s is still attached", mapping->name);
	if (cw_keys_lead_into(mapping->start, mapping->size))
		return cw_fail(CW_EBUSY, "a static call still leads into %s", mapping->name);
	return 0;
}

static bool returns_into(struct cw_thread *thread, void *context)
{
	const struct cw_mapping *mapping = context;

	return cw_return_leads_into(thread, mapping->start, mapping->size);
}

/* A return can be hooked after the function itself has left by a tail call. */
static int await_hooked_returns(struct cw_mapping *mapping)
{
	struct cw_wait wait = cw_wait_begin();

	while (cw_threads_any(returns_into, mapping)) {
		if (!cw_wait_more_yielding(&wait))
			return cw_fail(CW_EBUSY, "a hooked return still leads into %s",
				       mapping->name);
	}
	return 0;
}

static int remove_module(const char *name, int (*await_threads)(uintptr_t start, size_t size))
{
	struct cw_mapping *mapping = find_loaded(name);
	struct cw_range *range;
	int error;

	if (!mapping)
		return cw_fail(CW_ENOMATCH, "no module called %s is loaded", name);
	range = (struct cw_range *)cw_range_at(mapping->start, 1);

	/* Each step shuts a way in, so that what the next finds empty stays empty. */
	error = cw_patch_finish() ?: check_nothing_leads_in(mapping) ?: cw_grace_hooks();
	error = error ?: await_hooked_returns(mapping) ?: await_threads(range->start, range->size);
	error = error ?: await_hooked_returns(mapping) ?: cw_grace_hooks();
	error = error ?: cw_text_log_region(CW_TEXT_REMOVED, range->start, range->size);
	if (error)
		return error;

	/* Every CPU answered a moment ago; one that stops now is in no code of the module. */
	cw_profile_forget(range);
	drop_range(range);
	cw_mapping_end(mapping);
	return 0;
}

int cw_module_remove(const char *name, int (*await_threads)(uintptr_t start, size_t size))
{
	if (!CW_MODULES)
		return cw_left_out(CW_MODULES);
	return cw_lock() ?: cw_unlock(remove_module(name, await_threads));
}
