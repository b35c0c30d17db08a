/* gates.c: reads, chooses and writes gated sites. */
#include <string.h>

#include "base/message.h"
#include "format/span.h"
#include "image/choose.h"
#include "image/gates.h"

/* The most bytes of a site before its function's address, and after. */
#define BEFORE 8
#define AFTER  16

struct gates find_gates(const struct image *image)
{
	const struct function *bare = image_variable(image, "cw_gates");
	const struct function *own_table = image_variable(image, "cw_sites_start");
	struct gates gates = { .image = image,
			       .trampoline = need_symbol(image, "cw_gate_trampoline") };

	if (bare && image->isa->is_microcontroller) {
		gates.table = gates.first = bare->address;
		gates.stride = 1;
		gates.room = bare->size;
		return gates;
	}
	gates.table = need_symbol(image, "cw_sites_start");
	gates.first = gates.table + offsetof(struct cw_site, state);
	gates.stride = sizeof(struct cw_site);
	gates.room =
		(own_table ? own_table->size : need_symbol(image, "cw_sites_end") - gates.table) /
		gates.stride;
	return gates;
}

static size_t size_after(const struct image *image, const struct site *site)
{
	return site->landing_pad + image->isa->saver_size + image->isa->insn_size;
}

/* Where the library can patch, a gated site is a live one, and the pointer leads to its gate. */
static bool write_gate(const struct gates *gates, const struct site *site, size_t index,
		       uint8_t *code)
{
	const struct cw_isa_ops *isa = gates->image->isa;
	const struct gate_place place = { site->function->address, gates->trampoline, gates->table,
					  gates->first + index * gates->stride };
	uint64_t saver = place.function + site->landing_pad;
	uint64_t to_gate = place.gate - (place.function + size_after(gates->image, site));
	uint64_t trampolines[CW_TRAMPOLINES];
	cw_insn insns[2] = { 0, 0 };
	bool reaches;

	if (gates->image->inspector->writer)
		return gates->image->inspector->writer->gate(code, &place);
	for (size_t i = 0; i < CW_TRAMPOLINES; i++)
		trampolines[i] = place.trampoline;
	reaches = (!isa->saver_size || isa->saver(saver, trampolines, &insns[0])) &&
		  isa->call(saver + isa->saver_size, trampolines, CW_TRAMPOLINE_COMMON, &insns[1]);
	memcpy(code - CW_POINTER_SIZE, &to_gate, CW_POINTER_SIZE);
	memcpy(code + site->landing_pad, &insns[0], isa->saver_size);
	memcpy(code + site->landing_pad + isa->saver_size, &insns[1], isa->insn_size);
	return reaches;
}

static void write_skip(const struct image *image, const struct site *site, uint8_t *code)
{
	const struct cw_isa_ops *isa = image->isa;
	cw_insn jump;

	if (image->inspector->writer) {
		image->inspector->writer->skip(code);
		return;
	}
	isa->jump(0, (uintptr_t)isa->saver_size + isa->insn_size, &jump);
	memset(code - CW_POINTER_SIZE, 0, CW_POINTER_SIZE);
	memcpy(code + site->landing_pad, &jump, isa->saver_size);
	memcpy(code + site->landing_pad + isa->saver_size, &isa->nop, isa->insn_size);
}

/* NULL if the function is too short, or too near the text's start, to have a site. */
static uint8_t *code_of(const struct image *image, const struct site *site)
{
	size_t before = site_size_before(image);
	uint8_t *bytes = image_bytes(image, site->function->address - before,
				     before + size_after(image, site));

	return bytes && size_after(image, site) <= site->function->size ? bytes + before : NULL;
}

enum cw_site_verdict check_gate(const struct gates *gates, struct site *site, size_t before)
{
	const struct image *image = gates->image;
	const uint8_t *start = image_bytes(image, site->function->address, sizeof(uint32_t));
	size_t prefix = site_size_before(image);
	uint8_t gated[BEFORE + AFTER];
	uint8_t skipped[BEFORE + AFTER];
	const uint8_t *code;
	bool reaches;
	size_t size;

	site->landing_pad = start && image->isa->landing_pad ? image->isa->landing_pad(start) : 0;
	code = code_of(image, site);
	if (!code)
		return CW_SITE_LACKS_NOPS;
	size = prefix + size_after(image, site);
	memcpy(gated, code - prefix, size);
	memcpy(skipped, code - prefix, size);
	reaches = write_gate(gates, site, before, gated + prefix);
	write_skip(image, site, skipped + prefix);

	site->is_gated = !memcmp(gated, code - prefix, size);
	if (!site->is_gated && memcmp(skipped, code - prefix, size) != 0) {
		if (!is_padding(image, code + site->landing_pad, size - prefix - site->landing_pad))
			return CW_SITE_LACKS_NOPS;
		if (!is_padding(image, code - prefix, prefix))
			return CW_SITE_LACKS_POINTER;
	}
	if (image->isa->is_aligned && !image->isa->is_aligned(site->function->address))
		return CW_SITE_MISALIGNED;
	return reaches ? CW_SITE_USABLE : CW_SITE_OUT_OF_REACH;
}

struct choice {
	const struct image *image;
	struct sites *sites;
};

static struct site *site_at(const struct choice *choice, size_t index)
{
	return (struct site *)site_of(choice->sites, &choice->image->functions[index]);
}

/* An unsafe function counts as a match, so that `!name` can be said of one. */
static const struct function *function_with_site(void *context, size_t index)
{
	const struct choice *choice = context;

	return site_at(choice, index)->verdict != NO_SITE ? &choice->image->functions[index] : NULL;
}

static void set_gated(void *context, size_t index, bool is_chosen)
{
	site_at(context, index)->is_gated = is_chosen;
}

static GPtrArray *split_lists(const GPtrArray *lists)
{
	GPtrArray *patterns = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < lists->len; i++) {
		struct cw_span rest = cw_span_of(lists->pdata[i]);
		struct cw_span word;
		struct cw_span item;

		while (cw_next_word(&rest, &word)) {
			while (cw_next_item(&word, &item))
				g_ptr_array_add(patterns,
						g_strndup(item.start, cw_span_size(item)));
		}
	}
	return patterns;
}

/* Only a function that was asked for by its own name is worth a word. */
static void leave_out(struct site *site, GPtrArray *patterns)
{
	site->is_gated = false;
	if (g_ptr_array_find_with_equal_func(patterns, site->function->name, g_str_equal, NULL))
		warn("%s %s; it gets no gate", site->function->name, verdict_text(site->verdict));
}

void choose_gates(const struct image *image, struct sites *sites, const GPtrArray *lists)
{
	g_autoptr(GPtrArray) patterns = split_lists(lists);
	struct choice choice = { image, sites };
	struct chooser chooser = { image->function_count, function_with_site, set_gated, &choice };
	const char *unmatched;

	if (!patterns->len)
		die("--trace needs a pattern, such as '*', or '!*' for no function");
	/* If the first pattern takes away, the choice starts from everything. */
	for_each_site(sites, site)
		site->is_gated = *(char *)patterns->pdata[0] == '!';
	unmatched = choose_functions(&chooser, (char **)patterns->pdata, patterns->len);
	if (unmatched)
		die("no function with a site matches '%s'; `callwake check %s '%s'` may say why",
		    unmatched, image->path, unmatched + (*unmatched == '!'));

	sites->traceable = 0;
	for_each_site(sites, site) {
		if (site->is_gated && site->verdict != TRACEABLE)
			leave_out(site, patterns);
		site->number = site->is_gated ? ++sites->traceable : 0;
	}
}

void write_gates(const struct image *image, const struct sites *sites)
{
	struct gates gates = find_gates(image);

	if (sites->traceable > gates.room && image->isa->is_microcontroller)
		die("%zu functions are chosen, and %s has gates for %zu; choose fewer, or build it "
		    "with more: GATES=%zu for `make image`, or -DCW_MAX_GATES=%zu for the library",
		    sites->traceable, image->path, gates.room, sites->traceable, sites->traceable);
	for_each_site(sites, site) {
		if (site->is_gated)
			write_gate(&gates, site, site->number - 1, code_of(image, site));
		else if (site->verdict == TRACEABLE || is_unsafe(site->verdict))
			write_skip(image, site, code_of(image, site));
	}
}

void die_of_closed_gate(const struct image *image, const char *pattern)
{
	die("'%s' matches no function that is gated; run `callwake prepare %s --trace '%s'`, with "
	    "any others that you want, and load the image again",
	    pattern, image->path, pattern);
}
