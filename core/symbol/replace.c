/* replace.c: replaces a function, unless its names show that some calls would escape. */
#include <callwake.h>
#include <callwake/redirect.h>

#include "base/error.h"
#include "base/header.h"
#include "base/lock.h"
#include "base/print.h"
#include "format/span.h"
#include "hook/redirect.h"
#include "patch/patcher.h"
#include "site/site.h"
#include "symbol/names.h"
#include "symbol/replace.h"

/* Whether `name` is "original.something", other than a cold part, which has no callers. */
static bool is_clone_of(const char *name, const char *original)
{
	struct cw_span whole = cw_span_of(name);
	const char *dot = cw_span_find(whole, '.');

	return *dot && cw_span_is((struct cw_span){ name, dot }, original) &&
	       !cw_glob_matches(cw_span_of("*.cold*"), dot);
}

static int check_clones(uintptr_t function)
{
	struct cw_table table = cw_table_at(function, CW_NOW);
	const struct cw_name *own = cw_name_in(&table, function);

	cw_for_each_name(table.names, name) {
		const char *other = cw_names_string(table.names, name->name);

		if (own && name->file != CW_NAME_IS_DATA &&
		    is_clone_of(other, cw_names_string(table.names, own->name)) &&
		    cw_span_is(cw_span_of(cw_names_string(table.names, name->file)),
			       cw_names_string(table.names, own->file)))
			return cw_fail(CW_EUNSUPPORTED,
				       "calls of the clone %s would escape; mark it CW_REPLACEABLE",
				       other);
	}
	return 0;
}

static int check_folding(uintptr_t function)
{
	struct cw_table table = cw_table_at(function, CW_NOW);
	const struct cw_name *own = cw_name_in(&table, function);

	if (!own || !(own->types & CW_NAME_IS_FOLDED))
		return 0;
	return cw_fail(CW_EUNSUPPORTED, "%s were folded into one function; link without --icf",
		       cw_names_string(table.names, own->name));
}

/* Neither is a reason to refuse: the caller may want only the real calls, or know the alias. */
static void print_remarks(uintptr_t function)
{
	struct cw_table table = cw_table_at(function, CW_NOW);
	const struct cw_name *own = cw_name_in(&table, function);

	cw_for_each_name(table.names, remark) {
		const char *text = cw_names_string(table.names, remark->name);

		if (!own || remark->offset != own->offset)
			continue;
		if (remark->types & CW_NAME_LISTS_HOSTS)
			cw_print_line("warning: %s is inlined into %s, where it is not replaced; "
				      "mark it CW_REPLACEABLE",
				      cw_names_string(table.names, own->name), text);
		if (remark->types & CW_NAME_MAY_BE_FOLDED)
			cw_print_line("warning: %s and %s are one function, and both are replaced",
				      cw_names_string(table.names, own->name), text);
	}
}

static int fail_for_site(uintptr_t function)
{
	size_t offset = 0;
	const char *name = cw_symbol(function, &offset);

	if (name && !offset)
		return cw_fail(CW_ENOMATCH, "%s has no site", name);
	return cw_fail(CW_ENOMATCH, "no function starts at 0x%zx", function);
}

int cw_replace_function(uintptr_t function, uintptr_t replacement, intptr_t result, uint64_t nth)
{
	struct cw_site *site = cw_site_of(function);
	int error;

	if (!site)
		return fail_for_site(function);
	error = check_folding(function) ?: check_clones(function);
	error = error ?: cw_redirect_site(site, replacement, result, nth);
	if (!error)
		print_remarks(function);
	return error;
}

int cw_restore_function(uintptr_t function)
{
	struct cw_site *site = cw_site_of(function);
	int error = site ? cw_patch_finish() : fail_for_site(function);

	if (!error && !cw_redirect_at(site))
		return cw_fail(CW_EINVAL, "that function is neither redirected nor failing");
	return error ?: cw_restore_site(site);
}

int cw_redirect_address(uintptr_t function, uintptr_t replacement)
{
	if (!CW_HOOKS)
		return cw_left_out(CW_HOOKS);
	if (!replacement)
		return cw_fail(CW_EINVAL, "a redirect needs a replacement");
	return cw_lock() ?: cw_unlock(cw_replace_function(function, replacement, 0, 0));
}

int cw_fail_address(uintptr_t function, intptr_t result, uint64_t nth)
{
	if (!CW_HOOKS)
		return cw_left_out(CW_HOOKS);
	return cw_lock() ?: cw_unlock(cw_replace_function(function, 0, result, nth));
}

int cw_restore_address(uintptr_t function)
{
	if (!CW_HOOKS)
		return cw_left_out(CW_HOOKS);
	return cw_lock() ?: cw_unlock(cw_restore_function(function));
}
