/* table.c: loads the table of sites of the image or of a module, before its code is shared. */
#include "base/atomic.h"
#include "base/error.h"
#include "base/image.h"
#include "base/sort.h"
#include "site/switch.h"

size_t cw_unusable_sites;
size_t cw_misplaced_sites;

/* A debugger may have put a breakpoint there since the site was checked. */
static CW_FOLDS bool is_untouched(uintptr_t saver)
{
	if (cw_isa.saver_size) {
		cw_insn found = cw_text_read(saver, cw_isa.saver_size);

		if (!cw_isa.is_nops(found) && found != cw_saver_in(saver, CW_SITE_ARMED))
			return false;
	}
	return cw_isa.is_nops(cw_text_read(saver + cw_isa.saver_size, cw_isa.insn_size));
}

static CW_FOLDS int write_idle(uintptr_t saver, unsigned idle, struct cw_run *code)
{
	int error = 0;

	if (cw_isa.saver_size)
		error = cw_run_update(code, saver, cw_saver_in(saver, idle), cw_isa.insn_size);
	/* [nops-merged] Short nops become one, so that no thread can stop between them. */
	if (cw_isa.has_short_nops && !error)
		error = cw_run_update(code, saver + cw_isa.saver_size, cw_text_nop(),
				      cw_isa.insn_size);
	return error;
}

/* The table knows of direct calls too, but start-up code may have loaded it anew. */
static bool is_live(const struct cw_site *site)
{
	uintptr_t at = cw_site_call(site);
	bool found = site->state >= CW_SITE_LIVE;

	for (unsigned which = 0; which < CW_TRAMPOLINES; which++)
		found |= cw_text_read(at, cw_isa.insn_size) ==
			 cw_call_in(cw_ranges, at, CW_SITE_LIVE + which);
	return found;
}

static int put_back(const struct cw_site *site, const void *nobody)
{
	return cw_text_write(cw_site_call(site), cw_text_nop(), cw_isa.insn_size)
		       ?: cw_text_write(cw_site_pointer(site), (uintptr_t)nobody, CW_POINTER_SIZE);
}

/* For a site that an earlier boot of the same image has left on. */
__attribute__((noinline)) static bool is_put_back(const struct cw_site *site, const void *nobody)
{
	return !site->range && is_live(site) && !put_back(site, nobody);
}

int cw_sites_put_back(const void *nobody)
{
	int error = 0;

	for (size_t i = 0; !CW_GATED && i < cw_site_counts.usable && !error; i++) {
		if (is_live(&cw_image.sites[i])) {
			error = put_back(&cw_image.sites[i], nobody);
			cw_image.sites[i].state = CW_SITE_ARMED;
		}
	}
	return error;
}

static int add_table(struct cw_range *range, struct cw_site *table, size_t count,
		     const void *nobody)
{
	const enum cw_site_state idle = cw_site_idle_state();
	struct cw_run pointers;
	struct cw_run code;
	struct cw_site *kept = table;
	int error;

	range->sites = table;
	cw_run_begin_at_boot(&pointers, CW_POINTER_SIZE);
	cw_run_begin_at_boot(&code, cw_isa.insn_size);
	for (const struct cw_site *site = table; site < table + count; site++) {
		uintptr_t pointer = cw_site_pointer(site);
		uintptr_t saver = cw_site_saver(site);

		if (!is_untouched(saver) && !(CW_NAMES && is_put_back(site, nobody))) {
			/* Leaving it out renumbers the rest, which will not do without names. */
			if (!CW_NAMES)
				return cw_fail(CW_EUNEXPECTED,
					       "the site at 0x%lx is not made of nops",
					       (unsigned long)saver);
			cw_unusable_sites++;
			cw_misplaced_sites++;
			continue;
		}
		if (CW_NAMES) {
			*kept = *site;
			kept->marks = 0;
			kept->has_run = false;
		}
		kept++->state = idle;
		error = cw_run_update(&pointers, pointer, (uintptr_t)nobody, CW_POINTER_SIZE);
		error = error ?: write_idle(saver, idle, &code);
		if (error)
			return error;
	}
	error = cw_run_end(&pointers) ?: cw_run_end(&code);
	if (error)
		return error;

	if (idle == CW_SITE_PLAIN)
		cw_sites_may_be_plain = true;
	/* [sites-counted] The sites before their count; pairs with cw_site_from(). */
	cw_store_release(&range->site_count, CW_NAMES ? (size_t)(kept - table) : count);
	return 0;
}

int cw_sites_add_prepared(struct cw_range *range, const void *nobody)
{
#if CW_GATED
	(void)range;
	(void)nobody;
	return CW_EUNSUPPORTED;
#else
	int error;

	cw_unusable_sites = cw_site_counts.unusable;
	error = add_table(range, cw_image.sites, cw_site_counts.usable, nobody);
	/* A restart finds the table as it is now. */
	if (CW_NAMES && !error) {
		cw_site_counts.usable = (uint32_t)range->site_count;
		cw_site_counts.unusable = (uint32_t)cw_unusable_sites;
	}
	return error;
#endif
}

/* Fills in `site` if the compiler's entry for it, `pointer`, leads to one that can be used. */
static bool check_site(const struct cw_range *range, uintptr_t pointer, const void *nobody,
		       struct cw_site *site)
{
	uintptr_t trampolines[CW_TRAMPOLINES];
	const struct cw_site_context context = { &cw_isa, trampolines, (uintptr_t)nobody };
	uintptr_t function = pointer + CW_POINTER_SIZE;
	enum cw_site_verdict verdict = CW_SITE_LACKS_POINTER;
	size_t landing_pad;

	for (unsigned which = 0; which < CW_TRAMPOLINES; which++)
		trampolines[which] = cw_range_trampoline(range, which);
	if (cw_range_at(pointer, CW_POINTER_SIZE) == range)
		verdict = cw_site_check(&context, function, (const uint8_t *)function,
					range->start + range->size - function, &landing_pad);
	if (verdict != CW_SITE_USABLE) {
		cw_unusable_sites += verdict != CW_SITE_WITHDRAWN;
		return false;
	}
	*site = (struct cw_site){
		.offset = (uint32_t)(function - (uintptr_t)cw_image.text_start),
		.has_landing_pad = landing_pad != 0,
		.range = (uint8_t)(range - cw_ranges),
	};
	return true;
}

int cw_sites_add(struct cw_range *range, uintptr_t *entries, size_t count, const void *nobody)
{
	struct cw_site *sites = (struct cw_site *)entries;
	uintptr_t previous = 0;
	size_t usable = 0;

	if (!CW_MODULES)
		return cw_left_out(CW_MODULES);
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
