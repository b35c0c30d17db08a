/*
 * selection.h: a set of sites, which a command builds and passes down. Under the command lock.
 *
 * It is a bitmap whose bits lie in the sites themselves, so it needs no memory. Only the bits
 * within its bounds mean anything. So making one takes no time, and it needs no cleaning up.
 */
#ifndef CW_SITE_SELECTION_H
#define CW_SITE_SELECTION_H

#include "site/site.h"

/* The bits of a site's `marks`. Two selections that are in use at once need different ones. */
enum cw_site_mark {
	CW_SITE_SELECTED = 1 << 0,
	CW_SITE_SELECTED_SECOND = 1 << 1, /* for a command that takes several lists of functions */
	CW_SITE_SELECTED_THIRD = 1 << 2,
	CW_SITE_KEPT_SECOND = 1 << 3, /* for such lists, once they outlast their command */
	CW_SITE_KEPT_THIRD = 1 << 4,
	CW_SITE_WAS_HELD = 1 << 5,	/* these two let a change of subscribers be undone */
	CW_SITE_WAS_DISPLACED = 1 << 6, /* and the last bit is CW_SITE_COVERED */
};

struct cw_selection {
	struct cw_bounds bounds;
	uint8_t mark;
};

#define CW_EMPTY_SELECTION(mark) ((struct cw_selection){ CW_NO_SITES, mark })

static CW_FOLDS void cw_site_set_mark(struct cw_site *site, unsigned mark, bool on)
{
	site->marks = (uint8_t)((site->marks & ~mark) | on * mark);
}

bool cw_selection_has(const struct cw_selection *selection, const struct cw_site *site);

/* Widens the bounds, and selects no more. Within them, the mark alone tells what is selected. */
void cw_selection_widen(struct cw_selection *selection, struct cw_bounds bounds);

/* Adds or removes `count` neighbours in one range's table. `count` is at least 1. */
void cw_selection_set(struct cw_selection *selection, struct cw_site *sites, size_t count,
		      bool selected);

static inline void cw_selection_add(struct cw_selection *selection, struct cw_site *site)
{
	cw_selection_set(selection, site, 1, true);
}

static inline void cw_selection_remove(struct cw_selection *selection, struct cw_site *site)
{
	cw_selection_set(selection, site, 1, false);
}

size_t cw_selection_count(const struct cw_selection *selection);

/* The first that is selected after `site`, or of all if that is NULL. NULL if there is none. */
struct cw_site *cw_selection_next(const struct cw_selection *selection, struct cw_site *site);

#define cw_for_each_selected(selection, site) \
	for (struct cw_site *site = NULL; ((site) = cw_selection_next(selection, site));)

#endif
