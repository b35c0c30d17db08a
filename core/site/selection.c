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

	if (bounds->first <= bounds->last) {
		if (last < bounds->first)
			clear_marks((struct cw_bounds){ last, bounds->first - 1 }, selection->mark);
		if (first > bounds->last)
			clear_marks((struct cw_bounds){ bounds->last + 1, first }, selection->mark);
	}
	cw_bounds_add(bounds, first, last);
}

void cw_selection_set(struct cw_selection *selection, struct cw_site *sites, size_t count,
		      bool selected)
{
	unsigned mark = selection->mark;

	cw_assert_locked();
	if (selected)
		widen(selection, sites[0].offset, sites[count - 1].offset);
	for (size_t i = 0; i < count; i++)
		cw_site_set_mark(&sites[i], mark, selected);
}

size_t cw_selection_count(const struct cw_selection *selection)
{
	size_t count = 0;

	cw_for_each_selected(selection, site)
		count++;
	return count;
}
