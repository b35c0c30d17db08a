/* site_table.c: writes the table of sites, and withdraws or arms the sites themselves. */
#include <string.h>

#include "base/array.h"
#include "base/message.h"
#include "format/site.h"
#include "image/gates.h"
#include "image/signature.h"
#include "image/site_table.h"
#include "image/words.h"

static size_t count_sites(const struct sites *sites, enum verdict verdict)
{
	size_t count = 0;

	for_each_site(sites, site)
		count += site->verdict == verdict;
	return count;
}

/* Reach depends on addresses, and the size must hold for the next link too. */
size_t site_table_size(const struct sites *sites)
{
	return (count_sites(sites, TRACEABLE) + count_sites(sites, OUT_OF_REACH)) *
	       sizeof(struct cw_site);
}

/* Returns the table's room, emptied. */
static uint8_t *clear_table(const struct image *image, const struct sites *sites)
{
	uint64_t start = need_symbol(image, "cw_sites_start");
	uint64_t size = need_symbol(image, "cw_sites_end") - start;
	uint8_t *room = image_bytes(image, start, size);
	size_t needed = site_table_size(sites);

	if (!room)
		die("%s does not load its table of sites", image->path);
	if (needed > size)
		die("the sites need %zu bytes and %s has %lu; link with --defsym=cw_sites_size=%zu",
		    needed, image->path, size, needed);
	return memset(room, 0, size);
}

/* NULL where there are only bare gates. */
static uint8_t *clear_gated_table(const struct image *image)
{
	struct gates gates = find_gates(image);
	size_t size = gates.room * gates.stride;

	return gates.stride > 1 ? memset(need_bytes(image, gates.table, size), 0, size) : NULL;
}

static void write_image_table(const struct image *image, const struct sites *sites,
			      uint64_t counts_address)
{
	struct cw_site_counts counts = { true, 0, (uint32_t)count_sites(sites, OUT_OF_REACH) };
	uint8_t *counts_room = image_bytes(image, counts_address, sizeof(counts));
	uint8_t *room = image->isa->is_microcontroller ? clear_gated_table(image)
						       : clear_table(image, sites);

	if (!counts_room)
		die("%s does not load cw_site_counts", image->path);
	for_each_site(sites, site) {
		struct cw_site entry = {
			.offset = (uint32_t)(site->function->address - image->text_start),
			.has_floats = signature_has_floats(signature_of(image, site->function)),
			.has_landing_pad = site->landing_pad != 0,
		};

		if (image->is_gated ? !site->is_gated : site->verdict != TRACEABLE)
			continue;
		if (room)
			memcpy(room + counts.usable * sizeof(entry), &entry, sizeof(entry));
		counts.usable++;
	}
	memcpy(counts_room, &counts, sizeof(counts));
}

static void write_module_table(const struct image *image, const struct sites *sites)
{
	uint8_t *room = clear_table(image, sites);

	for_each_site(sites, site) {
		uint64_t pointer = site->function->address - CW_POINTER_SIZE;
		uint64_t entry = CW_RELATIVE_ENTRY + (pointer - image->text_start);

		if (site->verdict == TRACEABLE)
			room = mempcpy(room, &entry, sizeof(entry));
	}
}

/*
 * An older callwake.ld loads the compiler's own table at cw_sites_start. An older library reads
 * that table, and so does any library for a module.
 */
void write_site_table(const struct image *image, const struct sites *sites)
{
	bool has_compilers_table = !image_has_symbol(image, "cw_listed_sites_size");
	uint64_t counts;

	if (!image_symbol(image, "cw_site_counts", &counts)) {
		if (!has_compilers_table)
			write_module_table(image, sites);
		return;
	}
	if (has_compilers_table && !image->isa->is_microcontroller && image_is_relocatable(image))
		die("the loader of %s would overwrite its table of sites; its linker script must "
		    "INCLUDE callwake.ld, and not hold a copy of an older one",
		    image->path);
	write_image_table(image, sites, counts);
}

static uint8_t *code_of(const struct image *image, const struct site *site)
{
	return image_bytes(image, site->function->address, site->function->size);
}

void withdraw_sites(const struct image *image, const struct sites *sites)
{
	const struct cw_isa_ops *isa = image->isa;

	for_each_site(sites, site) {
		uint8_t *code;

		if (!is_unsafe(site->verdict))
			continue;
		code = code_of(image, site);
		memset(code - CW_POINTER_SIZE, 0, CW_POINTER_SIZE);
		/* An older tool may have armed it. */
		if (!isa->is_padding(code + site->landing_pad, isa->saver_size))
			memcpy(code + site->landing_pad, &isa->nop, isa->saver_size);
	}
}

void arm_sites(const struct image *image, const struct sites *sites)
{
	const struct cw_isa_ops *isa = image->isa;
	uint64_t nobody = need_symbol(image, "cw_hook_nobody");
	uint64_t trampolines[CW_TRAMPOLINES];

	if (image_is_relocatable(image))
		die("%s is position-independent, so only its boot can arm it", image->path);
	read_trampolines(image, trampolines);
	for_each_site(sites, site) {
		cw_insn saver = 0;
		uint8_t *code;

		if (site->verdict != TRACEABLE)
			continue;
		/* cw_site_check() has shown that this encoding exists. */
		if (isa->saver_size)
			isa->saver(site->function->address + site->landing_pad, trampolines,
				   &saver);
		code = code_of(image, site);
		memcpy(code - CW_POINTER_SIZE, &nobody, CW_POINTER_SIZE);
		memcpy(code + site->landing_pad, &saver, isa->saver_size);
		memcpy(code + site->landing_pad + isa->saver_size, &isa->nop, isa->insn_size);
	}
}

void fit_returns_to_landing_pads(const struct image *image, const struct sites *sites)
{
	static const char *const names[] = { "cw_return_trampoline", "cw_filtered_return",
					     "cw_profiled_return", NULL };
	bool has_landing_pads = false;

	for_each_site(sites, site)
		has_landing_pads |= site->verdict == TRACEABLE && site->landing_pad;
	if (!has_landing_pads || !image->inspector->return_without_jumps)
		return;
	for_each_site(sites, site) {
		const struct function *function = site->function;
		uint8_t *code = image_bytes(image, function->address, function->size);

		if (code && g_strv_contains(names, function->symbol))
			image->inspector->return_without_jumps(code, function->size);
	}
}
