/* range.c: the stretches of text that have sites: the image's, and each module's. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/image.h"
#include "patch/patcher.h"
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

static bool reaches_trampolines(uintptr_t from)
{
	cw_insn insn;

	for (unsigned which = 0; which < CW_TRAMPOLINES; which++) {
		if (!cw_isa.call(from, cw_trampolines, which, &insn))
			return false;
	}
	return true;
}

static int write_words(uintptr_t at, const uint32_t *words, size_t count)
{
	struct cw_run run;
	int error = 0;

	cw_run_begin(&run, sizeof(*words));
	for (size_t i = 0; i < count && !error; i++)
		error = cw_run_add(&run, at + i * sizeof(*words), words[i]);
	return error ?: cw_run_end(&run);
}

static int write_veneers(uintptr_t at)
{
	for (unsigned which = 0; which < CW_FIRST_TRAMPOLINES; which++) {
		uint32_t words[CW_VENEER_WORDS];
		int error;

		if (!cw_isa.veneer || !cw_isa.veneer(at, cw_trampolines[which], words))
			return cw_fail(CW_ERANGE, "code at 0x%lx cannot reach the trampolines",
				       (unsigned long)at);
		error = write_words(at, words, CW_VENEER_WORDS);
		if (error)
			return error;
		at += sizeof(words);
	}
	return 0;
}

int cw_range_connect(struct cw_range *range, uintptr_t veneers)
{
	uintptr_t last = range->start + range->size - sizeof(uint32_t);

	if (!veneers || (reaches_trampolines(range->start) && reaches_trampolines(last)))
		return 0;
	range->veneers = veneers;
	return write_veneers(veneers);
}

/* Writing each word over itself gives it the cache upkeep of any other change. */
int cw_range_publish(const struct cw_range *range)
{
	const uint32_t *words = (const uint32_t *)range->start;
	int error = write_words(range->start, words, range->size / sizeof(*words));

	return error ?: cw_text_resync_all();
}
