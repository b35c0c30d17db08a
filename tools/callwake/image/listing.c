/* listing.c: decodes functions, and refuses what a probe would break. */
#include <dwarf.h>

#include "base/array.h"
#include "image/jumps.h"
#include "image/listing.h"
#include "image/sites.h"

#define LONGEST_EXCLUSIVE 128 /* bytes from the load to the store */

static struct {
	struct sites sites;
	GHashTable *jumps;
	GHashTable *listings;  /* by function */
	GHashTable *trap_path; /* the functions without sites that are on it */
} known;

static GArray *decode_function(const struct image *image, const struct function *function)
{
	const uint8_t *code = image_bytes(image, function->address, function->size);
	GArray *all = array_new(struct instruction);

	for (size_t at = 0; code && at < function->size;) {
		struct instruction instruction = { .address = function->address + at };

		if (!image->inspector->decode(code + at, function->size - at, &instruction))
			break;
		g_array_append_val(all, instruction);
		at += instruction.step.original.size;
	}
	return all;
}

static const struct function *function_reached(const struct image *image,
					       const struct instruction *instruction)
{
	bool has_target = instruction->flow && instruction->flow <= FLOW_CALL;

	return has_target ? image_function_at(image, instruction_target(instruction)) : NULL;
}

static bool handles_traps(const struct image *image, const GArray *listing)
{
	array_for_each(struct instruction, instruction, listing) {
		const struct function *callee = function_reached(image, instruction);

		if (instruction->flow == FLOW_TRAP_RETURN ||
		    (callee && !strcmp(callee->symbol, "cw_probe_hit")))
			return true;
	}
	return false;
}

/*
 * Adds a function without a site, and those that it calls. Beyond those, `follows_c` takes in C
 * alone, since assembly that C calls is an ordinary function, such as memcpy().
 */
static void add_to_path(const struct image *image, GHashTable *listings,
			const struct function *function, bool follows_c)
{
	const GArray *listing = g_hash_table_lookup(listings, function);

	if (!function || !listing || !g_hash_table_add(known.trap_path, (void *)function))
		return;
	array_for_each(struct instruction, instruction, listing) {
		const struct function *callee = function_reached(image, instruction);

		if (!callee || (function->definition.addr && !callee->definition.addr))
			continue;
		if (follows_c || !callee->definition.addr)
			add_to_path(image, listings, callee, follows_c);
	}
}

static bool leads_to_a_handler(const struct image *image, GHashTable *handlers,
			       const GArray *listing)
{
	array_for_each(struct instruction, instruction, listing) {
		if (g_hash_table_contains(handlers, function_reached(image, instruction)))
			return true;
	}
	return false;
}

static void find_trap_path(const struct image *image)
{
	g_autoptr(GHashTable) listings =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	g_autoptr(GHashTable) handlers = g_hash_table_new(NULL, NULL);
	GHashTableIter each;
	GElf_Ehdr header;
	void *function;
	void *listing;

	for_each_site(&known.sites, site) {
		function = (void *)image_function_at(image, site->function->address);
		if (site->verdict != NO_SITE || site->is_library || !function)
			continue;
		listing = decode_function(image, function);
		g_hash_table_insert(listings, function, listing);
		if (handles_traps(image, listing))
			g_hash_table_add(handlers, function);
	}
	known.trap_path = g_hash_table_new(NULL, NULL);
	for (g_hash_table_iter_init(&each, listings);
	     g_hash_table_iter_next(&each, &function, &listing);) {
		if (g_hash_table_contains(handlers, function) ||
		    leads_to_a_handler(image, handlers, listing))
			add_to_path(image, listings, function, true);
	}
	/* A CPU that starts has no vectors yet. */
	function = gelf_getehdr(image->elf, &header)
			   ? (void *)image_function_at(image, header.e_entry)
			   : NULL;
	add_to_path(image, listings, function, false);
}

static void learn_image(const struct image *image)
{
	if (known.listings)
		return;
	survey_sites(image, &known.sites);
	known.jumps = find_jumps(image);
	known.listings = g_hash_table_new(NULL, NULL);
	find_trap_path(image);
}

static bool has_opted_out(const struct site *site)
{
	const struct unit *unit = site->unit;

	return site->verdict == NO_SITE && site->function->definition.addr &&
	       !strstr(site->function->symbol, ".cold") &&
	       (unit->has_flag || unit->without_site < unit->functions);
}

static const char *refuse_function(const struct image *image, const struct function *function)
{
	const struct site *site = site_of(&known.sites, function);
	const uint8_t *code = image_bytes(image, function->address, function->size);

	if (site->is_library || has_library_prefix(function->symbol))
		return "it is in the library, which handles the probes";
	if (g_hash_table_contains(known.trap_path, function) || site->verdict == TRAP_HANDLER)
		return "it is on the path of traps, or of a CPU's start";
	if (site->verdict == SWITCHES_STACKS ||
	    (code && !function->definition.addr &&
	     image->inspector->traits(code, function->size) & LOADS_SP))
		return "its function switches stacks";
	return has_opted_out(site)
		       ? "its function is CW_NOTRACE, and so may be on the path of traps"
		       : NULL;
}

uint64_t past_site(const struct image *image, uint64_t address)
{
	const struct function *function = image_function_at(image, address);
	const struct site *site;

	learn_image(image);
	site = function ? site_of(&known.sites, function) : NULL;
	if (!site || site->verdict == NO_SITE || site->verdict == WRONG_NOPS)
		return address;
	return MAX(address, function->address + site->landing_pad + image->isa->saver_size +
				    image->isa->insn_size);
}

static void refuse_instructions(const struct image *image, GArray *listing)
{
	uint64_t exclusive_end = 0;

	array_for_each(struct instruction, instruction, listing) {
		uint64_t address = instruction->address;

		if (instruction->flow == FLOW_EXCLUSIVE_LOAD)
			exclusive_end = address + LONGEST_EXCLUSIVE;
		if (address < exclusive_end || instruction->flow == FLOW_EXCLUSIVE_STORE)
			instruction->refusal =
				"it is in an exclusive sequence, which a trap would make fail for ever";
		if (instruction->flow == FLOW_EXCLUSIVE_STORE)
			exclusive_end = 0;
		if (past_site(image, address) != address)
			instruction->refusal = "it is in its function's site";
		if (g_hash_table_contains(known.jumps, &address))
			instruction->refusal = "it is a static key";
		if (instruction->flow != FLOW_LITERAL)
			continue;
		array_for_each(struct instruction, other, listing) {
			if (other->address - instruction_target(instruction) < sizeof(uint64_t))
				other->refusal = "it is data";
		}
	}
}

const GArray *listing_of(const struct image *image, const struct function *function)
{
	const char *refusal;
	GArray *listing;

	learn_image(image);
	function = image_function_at(image, function->address) ?: function;
	listing = g_hash_table_lookup(known.listings, function);
	if (listing)
		return listing;
	listing = decode_function(image, function);
	refuse_instructions(image, listing);
	refusal = refuse_function(image, function);
	array_for_each(struct instruction, instruction, listing)
		instruction->refusal = refusal ?: instruction->refusal;
	g_hash_table_insert(known.listings, (void *)function, listing);
	return listing;
}

const struct instruction *instruction_at(const struct image *image, uint64_t address)
{
	const struct function *function = image_function_at(image, address);
	const GArray *listing = function ? listing_of(image, function) : NULL;

	for (size_t i = 0; listing && i < listing->len; i++) {
		if (g_array_index(listing, struct instruction, i).address == address)
			return &g_array_index(listing, struct instruction, i);
	}
	return NULL;
}
