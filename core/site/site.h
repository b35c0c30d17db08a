/* site.h: the table of function entries. Callers hold the command lock, unless it says not. */
#ifndef CW_SITE_SITE_H
#define CW_SITE_SITE_H

#include "base/image.h"
#include "format/isa.h"
#include "format/site.h"
#include "patch/patcher.h"
#include "patch/text.h"

/*
 *             PLAIN  ARMED     LIVE + trampoline
 *   first     nop    LR-saver  LR-saver
 *   second    nop    nop       call
 *
 * A thread can stop between the two for any time, so ARMED lies between the others, and a grace
 * period passes there on the way up. Without an LR-saver, there is no PLAIN.
 */
enum cw_site_state {
	CW_SITE_PLAIN,
	CW_SITE_ARMED,
	CW_SITE_LIVE,
};

extern const uintptr_t cw_trampolines[CW_TRAMPOLINES];
extern size_t cw_unusable_sites;

#define cw_for_each_site(site)                                                                    \
	for (const struct cw_range *site##_in = cw_ranges; site##_in < cw_ranges + CW_MAX_RANGES; \
	     site##_in++)                                                                         \
		for (struct cw_site *site = site##_in->sites;                                     \
		     (site) && (site) < site##_in->sites + site##_in->site_count; (site)++)

/* Bounds of some sites' offsets, so that a small change need not look at every site. */
struct cw_bounds {
	uint32_t first;
	uint32_t last;
};

#define CW_NO_SITES  ((struct cw_bounds){ UINT32_MAX, 0 })
#define CW_ALL_SITES ((struct cw_bounds){ 0, UINT32_MAX - 1 })

static inline void cw_bounds_add(struct cw_bounds *bounds, uint32_t first, uint32_t last)
{
	if (first < bounds->first)
		bounds->first = first;
	if (last > bounds->last)
		bounds->last = last;
}

/* The first at or above `offset`, or the end of the table; NULL if the range has no sites. */
struct cw_site *cw_site_from(const struct cw_range *range, uint32_t offset);

#define cw_for_each_site_in(bounds, site)                                                         \
	for (const struct cw_range *site##_in = cw_ranges; site##_in < cw_ranges + CW_MAX_RANGES; \
	     site##_in++)                                                                         \
		for (struct cw_site *site = cw_site_from(site##_in, (bounds).first),              \
				    *site##_end = cw_site_from(site##_in, (bounds).last + 1);     \
		     (site) < site##_end; (site)++)

static inline uintptr_t cw_site_function(const struct cw_site *site)
{
	return (uintptr_t)cw_image.text_start + site->offset;
}

static inline uintptr_t cw_site_pointer(const struct cw_site *site)
{
	return cw_site_function(site) - CW_POINTER_SIZE;
}

static inline uintptr_t cw_site_saver(const struct cw_site *site)
{
	return cw_site_function(site) + site->landing_pad;
}

static inline uintptr_t cw_site_call(const struct cw_site *site)
{
	return cw_site_saver(site) + cw_isa.saver_size;
}

/* range.c. Sites are numbered by ascending address. The three lookups work in any context. */
void cw_ranges_changed(void);
size_t cw_site_count(void);
size_t cw_sites_below(uint32_t offset);
struct cw_site *cw_site_at(size_t index);
struct cw_site *cw_site_before(uintptr_t address);
struct cw_site *cw_site_of(uintptr_t function);
bool cw_sites_split_at(uintptr_t pc); /* between a site's two instructions */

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

/* The state that calls `target` straight if it can, and the common trampoline if not. */
unsigned cw_site_direct_state(const struct cw_site *site, uintptr_t target);

/* Whether any site may hold plain nops. */
extern bool cw_sites_may_be_plain;

/* What the first instruction of a site is in `state`. */
cw_insn cw_site_saver_in(const struct cw_site *site, unsigned state);

/* The state of a site that nobody watches. */
enum cw_site_state cw_site_idle_state(void);

/* The way from `state` to `wanted`, in this order. No batch may be pending at the first. */
void cw_sites_focus(struct cw_bounds bounds);
int cw_sites_arm(void);
extern const struct cw_batch cw_site_call_batch;
int cw_sites_disarm(void);

/* Waits until no thread can have skipped an LR-saver. */
int cw_sites_await_grace(void);

#endif
