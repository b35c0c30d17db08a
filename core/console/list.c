/* list.c: the functions that can be traced, and who watches each. */
#include "base/header.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "console/command.h"
#include "console/status.h"
#include "format/pattern.h"
#include "format/span.h"
#include "hook/dispatch.h"
#include "hook/redirect.h"
#include "hook/set.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "site/site.h"
#include "symbol/choose.h"
#include "symbol/names.h"

static const char *state_of(const struct cw_site *site)
{
#if CW_HOOKS && !CW_PRODUCTION
	if (cw_redirect_at(site))
		return cw_replacement_at(site) ? "redirect" : "fail";
#endif
	if (cw_recorder_at(site) != CW_RECORDER_OFF)
		return cw_recorder_name(cw_recorder_at(site));
	if (cw_hook_set_has(cw_site_subscriber(site), cw_recorder_hook(CW_SOURCE_PROFILE)))
		return "profile";
	return cw_site_subscriber(site) == &cw_hook_nobody ? "off" : "hooked";
}

static void list_site(const struct cw_site *site)
{
	struct cw_table table = cw_table_at(cw_site_function(site), CW_NOW);
	const struct cw_name *name = cw_name_in(&table, cw_site_function(site));

	if (!name) {
		cw_print_line("#%-39zu %-8s 0x%zx", cw_sites_below(site->offset) + 1,
			      state_of(site), cw_site_function(site));
		return;
	}
	cw_print_line(*table.module ? "%-40s %-8s %s [%s]" : "%-40s %-8s %s",
		      cw_names_string(table.names, name->name), state_of(site),
		      cw_base_name(cw_names_string(table.names, name->file)), table.module);
}

static int list(struct cw_span patterns)
{
	struct cw_selection selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED);
	int error = cw_choose(patterns, &selection);

	if (error)
		return error;
	cw_for_each_selected(&selection, site)
		list_site(site);
	return 0;
}

int cw_run_list(struct cw_span patterns)
{
	struct cw_span rest = patterns;
	struct cw_span word;

	if (!cw_next_word(&rest, &word))
		patterns = cw_span_of("*");
	return cw_lock() ?: cw_unlock(list(patterns));
}

int cw_list(const char *patterns)
{
	return cw_run_list(cw_span_of(patterns));
}
