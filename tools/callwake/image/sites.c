/*
 * sites.c: finds the sites of an image, and judges whether each is safe to hook.
 *
 * It goes by symbols and bytes alone. The compiler's own table is of no use here, since the linker
 * drops parts of GCC 12's.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include <callwake/format.h>

#include "base/array.h"
#include "format/site.h"
#include "image/definitions.h"
#include "image/gates.h"
#include "image/jumps.h"
#include "image/signature.h"
#include "image/sites.h"
#include "image/words.h"

struct survey {
	const struct image *image;
	struct cw_site_context context;
	uint64_t trampolines[CW_TRAMPOLINES];
	GHashTable *jumps;
	bool was_prepared;
	struct gates gates;
	size_t gated; /* so far */
};

/* GCC calls one `name.N`. Its other suffixes, such as `.part.N`, begin with a letter. */
static bool is_nested(const struct function *function)
{
	return function->suffix && g_ascii_isdigit(function->suffix[1]);
}

/* `function` is the last of its address's names, each of which may have something to tell. */
static enum verdict judge_convention(const struct image *image, const struct function *function)
{
	for (const struct function *name = function; name; name = image_lesser_name(image, name)) {
		const struct signature *signature = signature_of(image, name);

		if (g_str_has_prefix(name->symbol, SECURE_ENTRY_PREFIX))
			return SECURE_ENTRY;
		if (image->inspector->site_takes_static_chain && is_nested(name))
			return NESTED_FUNCTION;
		if (signature && signature->has_vectors && !image->inspector->keeps_vectors)
			return PASSES_VECTORS;
		if (name->has_variant_convention || (signature && signature->has_other_convention))
			return OTHER_CONVENTION;
	}
	return TRACEABLE;
}

static enum verdict judge_safety(const struct image *image, const struct function *function)
{
	static const char *const returning_twice[] = { "setjmp",     "sigsetjmp",   "vfork",
						       "getcontext", "swapcontext", "savectx" };
	const uint8_t *code = image_bytes(image, function->address, function->size);
	unsigned traits = code ? image->inspector->traits(code, function->size) : 0;

	for (size_t i = 0; i < COUNT(returning_twice); i++) {
		if (!strcmp(function->name + strspn(function->name, "_"), returning_twice[i]))
			return RETURNS_TWICE;
	}
	if (traits & RETURNS_FROM_TRAP)
		return TRAP_HANDLER;
	/* A compiler sets up a frame pointer before it does that, as for alloca(). */
	if ((traits & LOADS_SP && !(traits & SETS_FP)) || traits & SWITCHES_SP)
		return SWITCHES_STACKS;
	if (traits & READS_LINK)
		return NAKED_HANDLER;
	return traits & SAVES_SCRATCH ? OTHER_CONVENTION : judge_convention(image, function);
}

static bool begins_with_nop(const struct image *image, const uint8_t *code, size_t size)
{
	const struct cw_isa_ops *isa = image->isa;

	for (size_t length = 1; length <= isa->insn_size && isa->insn_size <= size; length++) {
		if (is_padding(image, code, length))
			return true;
	}
	return false;
}

/* Too many nops before a function push it off its alignment, though its section is aligned. */
static bool has_extra_nops(const struct image *image, uint64_t function)
{
	size_t extra = function % CW_POINTER_SIZE;
	const uint8_t *code = image_bytes(image, function - CW_POINTER_SIZE - extra, extra);

	return code && image->isa->is_padding(code, extra);
}

/* KCFI aligns a hash of 4 bytes, which belongs to no function, and puts the site after it. */
static bool follows_type_hash(const struct image *image, uint64_t function)
{
	uint64_t hash = function - CW_POINTER_SIZE - sizeof(uint32_t);
	const uint8_t *bytes = image_bytes(image, hash, sizeof(uint32_t));

	return bytes && hash % CW_POINTER_SIZE == 0 && !image_function_at(image, hash) &&
	       cw_insn_read(bytes, sizeof(uint32_t)) && !is_padding(image, bytes, sizeof(uint32_t));
}

static bool reaches_veneers(const struct image *image, const struct site *site)
{
	const struct cw_isa_ops *isa = image->isa;
	uint64_t at = site->function->address + site->landing_pad + isa->saver_size;
	uintptr_t ends[2];
	cw_insn insn;

	if (!image->veneers)
		return false;
	ends[0] = image->veneers;
	ends[1] = image->veneers + sizeof(uint32_t[CW_FIRST_TRAMPOLINES][CW_VENEER_WORDS]);
	return isa->call(at, ends, 0, &insn) && isa->call(at, ends, 1, &insn);
}

static enum verdict judge(struct survey *survey, struct site *site)
{
	const struct image *image = survey->image;
	uint64_t function = site->function->address;
	size_t size = site->function->size;
	const uint8_t *code = image_bytes(image, function, size);
	size_t before = site_size_before(image);
	enum cw_site_verdict found;
	uint64_t entry;

	if (!code || function - image->text_start < before ||
	    image_bytes(image, function - before, size + before) == NULL)
		return NO_SITE;
	if (image->is_gated)
		found = check_gate(&survey->gates, site, survey->gated);
	else
		found = cw_site_check(&survey->context, function, code, size, &site->landing_pad);
	survey->gated += site->is_gated;
	site->is_withdrawn = image->is_gated && survey->was_prepared && !site->is_gated &&
			     found == CW_SITE_USABLE;

	/* The nop of a static key or a static call is not a site. */
	entry = function + site->landing_pad;
	if (g_hash_table_contains(survey->jumps, &entry))
		return NO_SITE;

	switch (found) {
	case CW_SITE_LACKS_NOPS:
		size -= site->landing_pad;
		return begins_with_nop(image, code + site->landing_pad, size) ? WRONG_NOPS
									      : NO_SITE;
	case CW_SITE_LACKS_POINTER:
		return WRONG_NOPS;
	case CW_SITE_MISALIGNED:
		if (has_extra_nops(image, function))
			return WRONG_NOPS;
		return follows_type_hash(image, function) ? HAS_TYPE_HASH : MISALIGNED;
	case CW_SITE_WITHDRAWN:
		/* Until then, zeros can only be the linker's padding. */
		if (!survey->was_prepared)
			return WRONG_NOPS;
		site->is_withdrawn = true;
		return judge_safety(image, site->function) ?: WITHDRAWN;
	case CW_SITE_OUT_OF_REACH:
		return judge_safety(image, site->function)
			       ?: reaches_veneers(image, site) ? TRACEABLE
							       : OUT_OF_REACH;
	default:
		return judge_safety(image, site->function);
	}
}

/*
 * A trap handler need not save registers for a function that promises to keep them all. Such a
 * function may use none, and then only the call gives it away.
 */
static void judge_callees(const struct image *image, struct sites *sites,
			  const struct function *caller, bool *is_judged)
{
	const uint8_t *code = image_bytes(image, caller->address, caller->size);
	g_autofree int64_t *callees = g_new(int64_t, code ? caller->size : 0);
	size_t count = code ? image->inspector->unguarded_calls(code, caller->size, callees) : 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t address = caller->address + (uint64_t)callees[i];
		const struct function *callee = image_function_at(image, address);
		const struct signature *signature = callee ? signature_of(image, callee) : NULL;
		size_t index;

		/* Nothing is saved for a call that does not come back. */
		if (!callee || callee->address != address ||
		    (signature && signature->never_returns))
			continue;
		index = (size_t)(site_of(sites, callee) - sites->all);
		if (is_judged[index])
			continue;
		is_judged[index] = true;
		if (sites->all[index].verdict == TRACEABLE ||
		    sites->all[index].verdict == WITHDRAWN)
			sites->all[index].verdict = OTHER_CONVENTION;
		judge_callees(image, sites, callee, is_judged);
	}
}

/* Handlers without sites count too, since what they call may have one. */
static void judge_callees_of_handlers(const struct image *image, struct sites *sites)
{
	g_autofree bool *is_judged = g_new0(bool, sites->count);

	for (size_t i = 0; image->inspector->unguarded_calls && i < sites->count; i++) {
		const struct function *function = sites->all[i].function;

		/* Assembly has no definition, and makes its own arrangements. */
		if (sites->all[i].verdict == TRAP_HANDLER ||
		    (sites->all[i].verdict == NO_SITE && function->definition.addr &&
		     judge_safety(image, function) == TRAP_HANDLER))
			judge_callees(image, sites, function, is_judged);
	}
}

bool is_padding(const struct image *image, const uint8_t *code, size_t size)
{
	const struct site_writer *writer = image->inspector->writer;

	return writer ? writer->is_padding(code, size) : image->isa->is_padding(code, size);
}

size_t site_size_before(const struct image *image)
{
	return image->inspector->writer ? image->inspector->writer->before : CW_POINTER_SIZE;
}

bool is_prepared(const struct image *image)
{
	struct bytes names = image_section(image, ".cw_names");
	uint32_t magic = 0;

	if (image->isa->is_microcontroller)
		return *need_bytes(image, need_symbol(image, "cw_site_counts"), 1);
	if (names.size >= sizeof(magic))
		memcpy(&magic, names.data, sizeof(magic));
	return magic == CW_NAMES_MAGIC;
}

bool has_library_prefix(const char *name)
{
	return g_str_has_prefix(name, "cw_");
}

bool is_library_unit(const struct unit *unit)
{
	return *unit->file && unit->without_site == unit->functions && unit->has_library_names;
}

/* A static call's key has the prefix too, but belongs to the firmware. */
static bool is_library_name(const char *name)
{
	return has_library_prefix(name) && !g_str_has_prefix(name, "cw_call_");
}

/*
 * Without debug information, nothing ties a static function to the global ones of its file. It is
 * then taken for the library's if it follows one of the library's.
 */
static void find_library(struct sites *sites)
{
	bool follows_library = false;

	for_each_site(sites, site) {
		const struct function *function = site->function;

		if (site->verdict != NO_SITE)
			site->is_library = false;
		else if (function->is_global)
			site->is_library = has_library_prefix(function->name);
		else if (function->definition.addr)
			site->is_library = is_library_unit(site->unit);
		else
			site->is_library = follows_library;
		follows_library = site->is_library;
	}
}

static bool was_given_the_flag(const struct function *function)
{
	static const char flag[] = "-fpatchable-function-entry=";
	Dwarf_Die definition = function->definition;
	Dwarf_Attribute attribute;
	const char *producer;
	Dwarf_Die unit;

	if (!definition.addr || !dwarf_diecu(&definition, &unit, NULL, NULL))
		return false;
	producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
	producer = producer ? g_strrstr(producer, flag) : NULL;
	return producer && producer[strlen(flag)] != '0';
}

static void find_units(struct sites *sites)
{
	g_autoptr(GHashTable) by_file = g_hash_table_new(g_str_hash, g_str_equal);

	sites->units = g_ptr_array_new();
	for_each_site(sites, site) {
		const char *file = site->function->file;

		site->unit = g_hash_table_lookup(by_file, file);
		if (!site->unit) {
			site->unit = g_new0(struct unit, 1);
			site->unit->file = file;
			site->unit->has_flag = *file && was_given_the_flag(site->function);
			/* The linker may have dropped every function that has the prefix. */
			site->unit->has_library_names =
				file_exports(site->function, is_library_name);
			g_hash_table_insert(by_file, (char *)file, site->unit);
			g_ptr_array_add(sites->units, site->unit);
		}
		site->unit->functions++;
		site->unit->with_wrong_nops += site->verdict == WRONG_NOPS;
		site->unit->has_library_names |= has_library_prefix(site->function->name);
	}
}

/*
 * Any function may begin with a nop of its own, as a short delay does. A wrong flag is the likelier
 * cause only where a compiler made the function, and most of its file begins that way too.
 */
static void excuse_own_nops(struct sites *sites)
{
	for_each_site(sites, site) {
		struct unit *unit = site->unit;
		bool blames_flag = site->function->definition.addr &&
				   2 * unit->with_wrong_nops > unit->functions;

		if (site->verdict == WRONG_NOPS && !blames_flag)
			site->verdict = NO_SITE;
		if (site->verdict == NO_SITE && !unit->without_site++)
			unit->example = site->function->name;
	}
}

/* An earlier `prepare` may have known more than this one, or less. The library follows that one. */
static void number_sites(const struct image *image, struct sites *sites, bool was_prepared)
{
	for_each_site(sites, site) {
		bool was_missed = was_prepared && is_unsafe(site->verdict) && !site->is_withdrawn;

		if (image->is_gated ? site->is_gated : site->verdict == TRACEABLE || was_missed)
			site->number = ++sites->traceable;
	}
}

/* The first release's table is shorter, and its last entry stands in for the rest. */
void read_trampolines(const struct image *image, uint64_t trampolines[CW_TRAMPOLINES])
{
	size_t count = image_has_symbol(image, "cw_restart_windows_end") ? CW_TRAMPOLINES
									 : CW_FIRST_TRAMPOLINES;

	image_words(image, trampolines, need_symbol(image, "cw_trampolines"), count);
	for (size_t i = count; i < CW_TRAMPOLINES; i++)
		trampolines[i] = trampolines[count - 1];
}

void survey_sites(const struct image *image, struct sites *sites)
{
	g_autoptr(GHashTable) jumps = find_jumps(image);
	g_autoptr(GArray) all = array_new(struct site);
	struct survey survey = {
		.image = image,
		.context.isa = image->isa,
		.jumps = jumps,
		.was_prepared = is_prepared(image),
	};

	if (image->is_gated)
		survey.gates = find_gates(image);
	else if (image->isa->is_microcontroller)
		need_symbol(image, "cw_gate_trampoline");
	/* A module has neither. */
	image_symbol(image, "cw_hook_nobody", &survey.context.nobody);
	if (!image->is_gated && image_has_symbol(image, "cw_trampolines")) {
		read_trampolines(image, survey.trampolines);
		survey.context.trampolines = survey.trampolines;
	}

	for (size_t i = 0; i < image->function_count; i++) {
		const struct function *function = &image->functions[i];
		struct site *site;

		if (i + 1 < image->function_count && function[1].address == function->address)
			continue;
		site = array_add(all, struct site);
		site->function = function;
		site->verdict = judge(&survey, site);
	}
	*sites = (struct sites){ 0 };
	sites->all = g_array_steal(all, &sites->count);
	find_units(sites);
	excuse_own_nops(sites);
	find_library(sites);
	judge_callees_of_handlers(image, sites);
	number_sites(image, sites, survey.was_prepared);
}

static int compare_sites(const void *address, const void *site)
{
	return compare_numbers(*(const uint64_t *)address,
			       ((const struct site *)site)->function->address);
}

const struct site *site_of(const struct sites *sites, const struct function *function)
{
	return bsearch(&function->address, sites->all, sites->count, sizeof(*sites->all),
		       compare_sites);
}

const char *verdict_text(enum verdict verdict)
{
	static const char *const texts[VERDICTS] = {
		[TRACEABLE] = "can be traced",
		[NO_SITE] = "has no site",
		[WRONG_NOPS] = "has the wrong number of nops",
		[MISALIGNED] = "is not aligned to 8",
		[HAS_TYPE_HASH] =
			"has KCFI's type hash in front, which puts its site off alignment",
		[OUT_OF_REACH] = "cannot reach the trampolines",
		[TRAP_HANDLER] = "is unsafe to hook: it returns from a trap",
		[SWITCHES_STACKS] = "is unsafe to hook: it switches stacks",
		[RETURNS_TWICE] = "is unsafe to hook: it returns twice",
		[OTHER_CONVENTION] =
			"is unsafe to hook: its calling convention needs registers that a site changes",
		[PASSES_VECTORS] =
			"is unsafe to hook: it passes vectors, whose registers a callback may change",
		[NAKED_HANDLER] = "is unsafe to hook: it looks at lr, as a naked handler does",
		[SECURE_ENTRY] = "is unsafe to hook: it is an entry from the non-secure world",
		[NESTED_FUNCTION] =
			"is unsafe to hook: it is nested, and a site changes its static chain",
		[WITHDRAWN] = "was found unsafe to hook by an earlier `callwake prepare`",
	};

	return texts[verdict];
}

const char *verdict_remedy(const struct image *image, enum verdict verdict)
{
	if (verdict == NO_SITE || verdict == WRONG_NOPS)
		return g_strdup_printf("compile it with -fpatchable-function-entry=%s",
				       image->inspector->site_nops);
	if (verdict == MISALIGNED)
		return "use -ffunction-sections -falign-functions=8, and SUBALIGN(8); at -Os, a function "
		       "with a `section` attribute needs aligned(8) too";
	if (verdict == HAS_TYPE_HASH)
		return "build what is to be traced without -fsanitize=kcfi";
	if (verdict == OUT_OF_REACH && image->isa->veneer && !image->veneers && !image->is_gated)
		return "add EXTERN(cw_veneers) to the linker script, and *(.cw_veneers) beside that "
		       "code";
	if (verdict == OUT_OF_REACH)
		return "link it nearer to .text.cw_trampolines";
	return "`callwake prepare` withdraws its site; CW_NOTRACE leaves it without one";
}
