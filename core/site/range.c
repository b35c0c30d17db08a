/* range.c: the stretches of text that have sites: the image's, and each module's. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/image.h"
#include "patch/text.h"
#include "site/site.h"

struct cw_range *cw_range_open(uintptr_t start, size_t size, uintptr_t alias)
{
	struct cw_range *range = cw_ranges;

	cw_assert_locked();
	while (range->size) {
		if (++range == cw_ranges + CW_MAX_RANGES)
			return NULL;
	}
	range->start = start;
	range->alias = alias;
	range->veneers = 0;
	/* [range-opened] The start before the size; pairs with the acquire in cw_range_holds(). */
	cw_store_release(&range->size, size);
	return range;
}

/* Interrupts look at ranges with no lock, so this waits for them before the memory goes. */
int cw_range_close(struct cw_range *range)
{
	cw_store(&range->site_count, 0);
	cw_store(&range->size, 0);
	return cw_cpus_fence();
}

size_t cw_site_count(void)
{
	size_t count = 0;

	cw_for_each_range(range)
		count += cw_load(&range->site_count);
	return count;
}

struct cw_site *cw_site_from(const struct cw_range *range, uint32_t offset)
{
	size_t low = 0;
	/* [sites-found] Pairs with the release in add_table(). */
	size_t high = cw_load_acquire(&range->site_count);

	if (!high)
		return NULL;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (range->sites[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return range->sites + low;
}

size_t cw_sites_below(uint32_t offset)
{
	size_t count = 0;

	cw_for_each_range(range) {
		const struct cw_site *above = cw_site_from(range, offset);

		count += above ? (size_t)(above - range->sites) : 0;
	}
	return count;
}

struct cw_site *cw_site_before(uintptr_t address)
{
	const struct cw_range *range = cw_range_at(address, 1);
	uint32_t offset = (uint32_t)(address - (uintptr_t)cw_image.text_start);
	struct cw_site *above = range ? cw_site_from(range, offset + 1) : NULL;

	return above && above != range->sites ? above - 1 : NULL;
}

struct cw_site *cw_site_of(uintptr_t function)
{
	struct cw_site *site = cw_site_before(function);

	return site && cw_site_function(site) == function ? site : NULL;
}

bool cw_sites_split_at(uintptr_t pc)
{
	const struct cw_site *site = cw_site_before(pc);

	return site && cw_site_call(site) == pc;
}
