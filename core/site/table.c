/* table.c: loads the table of sites of the image or of a module, before its code is shared. */
#include "base/atomic.h"
#include "base/error.h"
#include "base/image.h"
#include "base/sort.h"
#include "format/isa.h"
#include "patch/text.h"
#include "site/site.h"

size_t cw_unusable_sites;

static int prepare_site(struct cw_site *site, const void *nobody)
{
	uintptr_t pointer = cw_site_pointer(site);
	int error = 0;

	site->state = cw_site_idle_state();
	site->wanted = site->state;
	cw_sites_may_be_plain |= site->state == CW_SITE_PLAIN;

	if (cw_text_read(pointer, CW_POINTER_SIZE) != (uintptr_t)nobody) {
		cw_text_written_at_boot++;
		if (!cw_text_write_pointer(pointer, nobody))
			return cw_text_unwritable(pointer);
	}
	if (cw_isa.saver_size)
		error = cw_text_write_at_boot(cw_site_saver(site),
					      cw_site_saver_in(site, site->state));
	/* [nops-merged] */
	return error ?: cw_text_write_at_boot(cw_site_call(site), cw_text_nop);
}

static int add_table(struct cw_range *range, struct cw_site *sites, size_t count,
		     const void *nobody)
{
	range->sites = sites;
	for (size_t i = 0; i < count; i++) {
		int error = prepare_site(&sites[i], nobody);

		if (error)
			return error;
	}

	/* [sites-counted] The sites before their count; pairs with the acquire in cw_site_from().
	 */
	cw_store_release(&range->site_count, count);
	cw_ranges_changed();
	return 0;
}

int cw_sites_add_prepared(struct cw_range *range, const void *nobody)
{
	cw_unusable_sites = cw_site_counts.unusable;
	return add_table(range, cw_image.sites, cw_site_counts.usable, nobody);
}

/* Fills in `site` if the compiler's entry for it, `pointer`, leads to one that can be used. */
static bool check_site(const struct cw_range *range, uintptr_t pointer, const void *nobody,
		       struct cw_site *site)
{
	const struct cw_site_context context = { &cw_isa, range->trampolines, (uintptr_t)nobody };
	uintptr_t function = pointer + CW_POINTER_SIZE;
	enum cw_site_verdict verdict = CW_SITE_LACKS_POINTER;
	size_t landing_pad;

	if (cw_range_at(pointer, CW_POINTER_SIZE) == range)
		verdict = cw_site_check(&context, function, (const uint8_t *)function,
					range->start + range->size - function, &landing_pad);
	if (verdict != CW_SITE_USABLE) {
		cw_unusable_sites += verdict != CW_SITE_WITHDRAWN;
		return false;
	}
	*site = (struct cw_site){
		.offset = (uint32_t)(function - (uintptr_t)cw_image.text_start),
		.landing_pad = (uint8_t)landing_pad,
		.range = (uint8_t)(range - cw_ranges),
	};
	return true;
}

int cw_sites_add(struct cw_range *range, uintptr_t *entries, size_t count, const void *nobody)
{
	struct cw_site *sites = (struct cw_site *)entries;
	uintptr_t previous = 0;
	size_t usable = 0;

	if (sizeof(*entries) < sizeof(*sites))
		return cw_fail(CW_EUNSUPPORTED, "modules need a 64-bit target");
	for (size_t i = 0; i < count; i++) {
		uint64_t offset = entries[i] - CW_RELATIVE_ENTRY;

		if (offset < range->size)
			entries[i] = range->start + (uintptr_t)offset;
	}
	cw_sort(entries, count, 1);

	for (size_t i = 0; i < count; i++) {
		uintptr_t pointer = entries[i];

		/* The linker leaves 0 for a function that it drops, and twins if it folds. */
		if (pointer != previous && check_site(range, pointer, nobody, &sites[usable]))
			usable++;
		previous = pointer;
	}
	return add_table(range, sites, usable, nobody);
}
