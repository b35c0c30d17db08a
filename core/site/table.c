/* table.c: loads the table of sites of the image or of a module, before its code is shared. */
#include "base/atomic.h"
#include "base/image.h"
#include "base/sort.h"
#include "format/isa.h"
#include "patch/text.h"
#include "site/site.h"

_Static_assert(sizeof(struct cw_site) == sizeof(uintptr_t), "a site replaces a table entry");

size_t cw_unusable_sites;

static bool is_in_reach(const struct cw_site *site)
{
	cw_insn insn;

	for (unsigned which = 0; which < CW_TRAMPOLINES; which++) {
		if (!cw_isa.call(cw_site_call(site), cw_ranges[site->range].trampolines, which,
				 &insn))
			return false;
	}
	return !cw_isa.saver_size ||
	       cw_isa.saver(cw_site_saver(site), cw_ranges[site->range].trampolines, &insn);
}

static bool is_padding(uintptr_t at, size_t size)
{
	return cw_isa.is_padding((const uint8_t *)at, size);
}

/* Accepts what the compiler leaves, and what `callwake prepare --arm` does. */
static bool check_site(struct cw_site *site, uintptr_t pointer, const void *nobody)
{
	uintptr_t function = pointer + CW_POINTER_SIZE;
	size_t size = cw_isa.saver_size + cw_isa.insn_size;

	if (cw_range_at(pointer, CW_POINTER_SIZE + size) != &cw_ranges[site->range] ||
	    !cw_isa.is_aligned(function))
		return false;
	site->offset = (uint32_t)(function - (uintptr_t)cw_image.text_start);
	site->landing_pad = (uint8_t)cw_isa.landing_pad((const uint8_t *)function);
	if (!is_in_reach(site))
		return false;

	if (cw_text_read(pointer, CW_POINTER_SIZE) == (uintptr_t)nobody)
		return is_padding(cw_site_call(site), cw_isa.insn_size);
	return is_padding(pointer, CW_POINTER_SIZE) && is_padding(cw_site_saver(site), size);
}

/* `callwake prepare` zeroes the pointer of a function that must not be hooked. */
static bool is_withdrawn(uintptr_t pointer)
{
	return cw_text_holds(pointer, CW_POINTER_SIZE) && !cw_text_read(pointer, CW_POINTER_SIZE);
}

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

int cw_sites_add(struct cw_range *range, uintptr_t *entries, size_t count, const void *nobody)
{
	uintptr_t previous = 0;
	size_t usable = 0;

	cw_sort(entries, count, 1);
	range->sites = (struct cw_site *)entries;

	for (size_t i = 0; i < count; i++) {
		struct cw_site *site = &range->sites[usable];
		uintptr_t pointer = entries[i];
		int error;

		/* The linker leaves 0 for a function that it drops, and twins if it folds. */
		if (pointer == previous)
			continue;
		previous = pointer;

		*site = (struct cw_site){ .range = (uint8_t)(range - cw_ranges) };
		if (!check_site(site, pointer, nobody)) {
			cw_unusable_sites += !is_withdrawn(pointer);
			continue;
		}
		error = prepare_site(site, nobody);
		if (error)
			return error;
		usable++;
	}

	/* [sites-counted] The sites before their count; pairs with the acquire in cw_site_from().
	 */
	cw_store_release(&range->site_count, usable);
	cw_ranges_changed();
	return 0;
}
