/* selection.c: builds selections. */
#include "base/assert.h"
#include "site/selection.h"

static void clear_marks(struct cw_bounds bounds, unsigned mark)
{
	cw_for_each_site_in(bounds, site)
		cw_site_set_mark(site, mark, false);
}

/* The sites that come within the bounds may still bear the mark of an earlier selection. */
static void widen(struct cw_selection *selection, uint32_t first, uint32_t last)
{
	struct cw_bounds *bounds = &selection->bounds;

	if (cw_bounds_are_empty(*bounds)) {
		*bounds = CW_BOUNDED ? (struct cw_bounds){ first, last } : CW_ALL_SITES;
		clear_marks(*bounds, selection->mark);
	} else if (CW_BOUNDED) {
		if (first < bounds->first)
			clear_marks((struct cw_bounds){ first, bounds->first - 1 },
				    selection->mark);
		if (last > bounds->last)
			clear_marks((struct cw_bounds){ bounds->last + 1, last }, selection->mark);
		cw_bounds_add(bounds, first, last);
	}
}

void cw_selection_widen(struct cw_selection *selection, struct cw_bounds bounds)
{
	if (!CW_BOUNDED)
		return;
	/* Without a mark nothing is selected, and no site needs looking at. */
	if (selection->mark)
		widen(selection, bounds.first, bounds.last);
	else
		cw_bounds_add(&selection->bounds, bounds.first, bounds.last);
}

void cw_selection_set(struct cw_selection *selection, struct cw_site *sites, size_t count,
		      bool selected)
{
	unsigned mark = selection->mark;

	cw_assert_locked();
	/* Widening to the first site clears any gap before it. The loop marks the rest. */
	widen(selection, sites->offset, sites->offset);
	if (CW_BOUNDED)
		cw_bounds_add(&selection->bounds, sites->offset, sites[count - 1].offset);
	for (struct cw_site *site = sites; site < sites + count; site++)
		cw_site_set_mark(site, mark, selected);
}

size_t cw_selection_count(const struct cw_selection *selection)
{
	size_t count = 0;

	cw_for_each_selected(selection, site)
		count++;
	return count;
}

bool cw_selection_has(const struct cw_selection *selection, const struct cw_site *site)
{
	return site->marks & selection->mark && cw_bounds_hold(selection->bounds, site);
}

struct cw_site *cw_selection_next(const struct cw_selection *selection, struct cw_site *site)
{
	const struct cw_range *range = &cw_ranges[site ? site->range : 0];

	for (; range < cw_ranges + CW_MAX_RANGES; range++, site = NULL) {
		if (!range->site_count)
			continue;
		site = site ? site + 1 : cw_first_site_in(range, selection->bounds);
		for (; site < range->sites + range->site_count; site++) {
			if (site->offset > selection->bounds.last)
				break;
			if (site->marks & selection->mark)
				return site;
		}
	}
	return NULL;
}
