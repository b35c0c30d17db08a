/* coverage.c: hooks the chosen functions that have not run yet. */
#include "base/error.h"
#include "base/findings.h"
#include "hook/cover.h"
#include "hook/subscribe.h"
#include "record/coverage.h"

static bool is_on;

#define for_each_image_site(site) cw_for_each_site_of(cw_ranges, CW_ALL_SITES, site)

static int refuse_modules(const struct cw_selection *selection)
{
	cw_for_each_selected(selection, site) {
		if (!site->range)
			return 0;
	}
	return cw_fail(CW_ENOMATCH, "that leaves no function of the image itself");
}

int cw_coverage_start(struct cw_selection *selection)
{
	struct cw_selection unseen = CW_EMPTY_SELECTION(CW_SITE_SELECTED_SECOND);
	int error = refuse_modules(selection);

	if (error)
		return error;
	cw_for_each_selected(selection, site) {
		if (!site->range && !site->has_run)
			cw_selection_add(&unseen, site);
	}
	error = cw_hook_attach_selection(&cw_cover_hook, &unseen);
	if (error)
		return error;

	for_each_image_site(site)
		cw_site_set_mark(site, CW_SITE_COVERED, cw_selection_has(selection, site));
	is_on = true;
	cw_findings.covered = cw_ranges[0].sites;
	cw_findings.site_count = cw_ranges[0].site_count;
	return 0;
}

int cw_coverage_stop(void)
{
	is_on = false;
	return cw_cover_hook.sites ? cw_hook_remove(&cw_cover_hook) : 0;
}

int cw_coverage_clear(void)
{
	struct cw_selection covered = CW_EMPTY_SELECTION(CW_SITE_SELECTED);

	if (!cw_findings.covered)
		return 0;
	for_each_image_site(site) {
		site->has_run = false;
		if (site->marks & CW_SITE_COVERED)
			cw_selection_add(&covered, site);
	}
	if (is_on)
		return cw_coverage_start(&covered);
	cw_findings.covered = NULL;
	return 0;
}
