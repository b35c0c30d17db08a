/* site.h: the table of function entries. Callers hold the command lock, unless it says not. */
#ifndef CW_SITE_SITE_H
#define CW_SITE_SITE_H

#include "base/image.h"
#include "format/site.h"
#include "patch/patcher.h"
#include "patch/text.h"

/*
 *             PLAIN  ARMED     LIVE + trampoline
 *   first     nop    LR-saver  LR-saver
 *   second    nop    nop       call
 *
 * A thread can stop between the two instructions for any time. So a site passes through ARMED in
 * both directions, and on its way to LIVE it stays there for a grace period. Only on-demand arming
 * uses PLAIN, and only on architectures that have an LR-saver.
 */
enum cw_site_state {
	CW_SITE_PLAIN,
	CW_SITE_ARMED,
	CW_SITE_LIVE,
	CW_SITE_DIRECT = CW_SITE_LIVE + CW_TRAMPOLINES, /* + an index in cw_direct_targets */
};

extern const uintptr_t cw_trampolines[CW_TRAMPOLINES];
extern size_t cw_unusable_sites;
extern size_t cw_misplaced_sites; /* those among them whose nops were not there at boot */

/* Whether sites are switched by the patcher's batches, and not one by one. */
#define CW_BATCHED (CW_GATED ? 0 : CW_SMP)

/* A range without sites may have no table either. */
#define cw_for_each_site(site)                                   \
	cw_for_each_range(site##_range)                          \
		for (struct cw_site *site = site##_range->sites; \
		     (site) && (site) < site##_range->sites + site##_range->site_count; (site)++)

/*
 * Bounds save a small change from looking at every site. A library for one CPU is small rather than
 * quick: its loops ignore bounds, which hold either all sites or none.
 */
#define CW_BOUNDED CW_BATCHED

#define CW_NO_SITES  ((struct cw_bounds){ UINT32_MAX, 0 })
#define CW_ALL_SITES ((struct cw_bounds){ 0, UINT32_MAX - 1 })

static CW_FOLDS bool cw_bounds_are_empty(struct cw_bounds bounds)
{
	return bounds.first > bounds.last;
}

static inline void cw_bounds_add(struct cw_bounds *bounds, uint32_t first, uint32_t last)
{
	if (first < bounds->first)
		bounds->first = first;
	if (last > bounds->last)
		bounds->last = last;
}

/* The first at or above `offset`, or the end of the table; NULL if the range has no sites. */
struct cw_site *cw_site_from(const struct cw_range *range, uint32_t offset);

static CW_FOLDS bool cw_bounds_hold(struct cw_bounds bounds, const struct cw_site *site)
{
	return site->offset >= bounds.first && site->offset <= bounds.last;
}

static CW_FOLDS struct cw_site *cw_first_site_in(const struct cw_range *range,
						 struct cw_bounds bounds)
{
	return CW_BOUNDED ? cw_site_from(range, bounds.first) : range->sites;
}

static CW_FOLDS struct cw_site *cw_end_of_sites_in(const struct cw_range *range,
						   struct cw_bounds bounds)
{
	return CW_BOUNDED ? cw_site_from(range, bounds.last + 1) : range->sites + range->site_count;
}

#define cw_for_each_site_of(range, bounds, site)                             \
	for (struct cw_site *site = cw_first_site_in(range, bounds),         \
			    *site##_end = cw_end_of_sites_in(range, bounds); \
	     (site) < site##_end; (site)++)

#define cw_for_each_site_in(bounds, site) \
	cw_for_each_range(site##_range)   \
		cw_for_each_site_of(site##_range, bounds, site)

static CW_FOLDS uintptr_t cw_site_function(const struct cw_site *site)
{
	return (uintptr_t)cw_image.text_start + site->offset;
}

static CW_FOLDS uintptr_t cw_site_pointer(const struct cw_site *site)
{
	return cw_site_function(site) - CW_POINTER_SIZE;
}

static CW_FOLDS uintptr_t cw_site_saver(const struct cw_site *site)
{
	return cw_site_function(site) +
	       (cw_isa.has_landing_pads ? site->traits & CW_LANDING_PAD_SIZE : 0);
}

static CW_FOLDS uintptr_t cw_site_call(const struct cw_site *site)
{
	return cw_site_saver(site) + cw_isa.saver_size;
}

static CW_FOLDS uintptr_t cw_site_resume(const struct cw_site *site)
{
	return cw_site_call(site) + cw_isa.insn_size + CW_CODE_BIT;
}

/* range.c. Sites are numbered by ascending address. These work in any context. */
size_t cw_site_count(void);
size_t cw_sites_below(uint32_t offset);
struct cw_site *cw_site_before(uintptr_t address); /* the last at or below it, in its range */
struct cw_site *cw_site_of(uintptr_t function);
bool cw_sites_split_at(uintptr_t pc); /* between a site's two instructions */

/* The state of a site that nobody watches. */
static CW_FOLDS enum cw_site_state cw_site_idle_state(void)
{
	if (CW_BATCHED && cw_isa.saver_size != 0 &&
	    cw_load(&cw_system.options.arming) == CW_ARM_ON_DEMAND)
		return CW_SITE_PLAIN;
	return CW_SITE_ARMED;
}

/* A module's range. The first returns NULL if all are in use. */
struct cw_range *cw_range_open(uintptr_t start, size_t size, uintptr_t alias);
int cw_range_close(struct cw_range *range);

/* Gives the range a way to the trampolines, through `veneers` if it has them and needs them. */
int cw_range_connect(struct cw_range *range, uintptr_t veneers);
int cw_range_publish(const struct cw_range *range);

/*
 * table.c. These make sites point at `nobody`, before the code is shared. The first takes the
 * table that `callwake prepare` wrote. The second checks and sorts a module's list of pointers,
 * and turns it into a table in place.
 */
int cw_sites_add_prepared(struct cw_range *range, const void *nobody);
int cw_sites_add(struct cw_range *range, uintptr_t *entries, size_t count, const void *nobody);

/* Switches the image's sites off, by their bytes and whatever .bss holds. No other CPU may run. */
int cw_sites_put_back(const void *nobody);

#endif
