/* sites.c: see sites.h. */
#include <stdlib.h>
#include <string.h>

#include <callwake/format.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/files.h"
#include "base/message.h"
#include "image/signature.h"
#include "image/sites.h"

struct survey {
	const struct image *image;
	uint64_t *pointers; /* ascending */
	bool *is_owned;
	size_t count;
	uint64_t nobody;
	uint64_t trampolines[CW_TRAMPOLINES];
	bool has_trampolines;
};

uint64_t need_symbol(const struct image *image, const char *name)
{
	uint64_t value;

	if (!image_symbol(image, name, &value))
		die("%s lacks %s; link it with libcallwake.a and callwake.ld", image->path, name);
	return value;
}

struct bytes need_section(const struct image *image, const char *name)
{
	struct bytes section = image_section(image, name);

	if (!section.size)
		die("%s lacks %s; its linker script must INCLUDE callwake.ld", image->path, name);
	return section;
}

static int compare_addresses(const void *a, const void *b)
{
	return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void read_tables(struct survey *survey)
{
	const struct image *image = survey->image;
	uint64_t start = need_symbol(image, "cw_sites_start");
	uint64_t trampolines;

	survey->count = (need_symbol(image, "cw_sites_end") - start) / sizeof(uint64_t);
	if (survey->count > image->file.size)
		die("%s has a table of sites that is larger than itself", image->path);
	survey->pointers = allocate(survey->count, sizeof(uint64_t));
	survey->is_owned = allocate(survey->count, sizeof(bool));
	image_words(image, survey->pointers, start, survey->count);
	SORT(survey->pointers, survey->count, compare_addresses);

	/* A module has neither. */
	image_symbol(image, "cw_hook_nobody", &survey->nobody);
	survey->has_trampolines = image_symbol(image, "cw_trampolines", &trampolines);
	if (survey->has_trampolines)
		image_words(image, survey->trampolines, trampolines, CW_TRAMPOLINES);
}

static bool is_padding(const struct image *image, uint64_t address, size_t size)
{
	const uint8_t *code = image_bytes(image, address, size);

	return code && image->isa->is_padding(code, size);
}

static bool points_at(const struct image *image, uint64_t function, uint64_t value)
{
	const uint8_t *pointer = image_bytes(image, function - CW_POINTER_SIZE, CW_POINTER_SIZE);

	return pointer && cw_insn_read(pointer, CW_POINTER_SIZE) == value;
}

static bool is_in_reach(const struct survey *survey, uint64_t saver)
{
	const struct cw_isa_ops *isa = survey->image->isa;
	cw_insn insn;

	for (unsigned which = 0; survey->has_trampolines && which < CW_TRAMPOLINES; which++) {
		if (!isa->call(saver + isa->saver_size, survey->trampolines, which, &insn))
			return false;
	}
	return true;
}

/* `function` is the last of its address's names, each of which may have something to tell. */
static enum verdict judge_convention(const struct image *image, const struct function *function)
{
	for (const struct function *name = function; name; name = image_lesser_name(image, name)) {
		const struct signature *signature = signature_of(image, name);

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
	if (traits & LOADS_SP && !(traits & SETS_FP))
		return SWITCHES_STACKS;
	return traits & SAVES_SCRATCH ? OTHER_CONVENTION : judge_convention(image, function);
}

/* `next` is the first entry that lies above the previous function. */
static void judge(struct survey *survey, struct site *site, size_t next)
{
	const struct image *image = survey->image;
	const struct cw_isa_ops *isa = image->isa;
	uint64_t function = site->function->address;
	const uint8_t *code = image_bytes(image, function, sizeof(uint32_t));
	uint64_t saver = function + (code ? isa->landing_pad(code) : 0);
	bool has_nops = is_padding(image, saver, isa->saver_size + isa->insn_size);
	bool is_armed = survey->nobody && points_at(image, function, survey->nobody);
	bool has_pointer = is_padding(image, function - CW_POINTER_SIZE, CW_POINTER_SIZE);
	bool is_listed = false;
	bool is_near = false;

	for (; next < survey->count && survey->pointers[next] <= saver; next++) {
		bool is_exact = survey->pointers[next] == function - CW_POINTER_SIZE;

		/* Anything between an entry and the function is the compiler's nops, or a stray. */
		survey->is_owned[next] = is_exact || survey->pointers[next] >= function ||
					 is_padding(image, survey->pointers[next],
						    function - survey->pointers[next]);
		is_listed |= is_exact;
		is_near |= survey->is_owned[next];
	}

	site->is_withdrawn = is_listed && points_at(image, function, 0);
	if (!is_near)
		site->verdict = has_nops && has_pointer ? DROPPED : NO_SITE;
	else if (!is_listed || !(is_armed || (has_nops && (has_pointer || site->is_withdrawn))))
		site->verdict = WRONG_NOPS;
	else if (!isa->is_aligned(function))
		site->verdict = MISALIGNED;
	else
		site->verdict = judge_safety(image, site->function)
					?: is_in_reach(survey, saver) ? TRACEABLE
								      : OUT_OF_REACH;
}

/*
 * A trap handler need not save registers for a function that promises to keep them all. Such a
 * function may use none, and then only the call gives it away.
 */
static void judge_callees(const struct image *image, struct sites *sites,
			  const struct function *caller, bool *is_judged)
{
	const uint8_t *code = image_bytes(image, caller->address, caller->size);
	int64_t *callees = allocate(code ? caller->size : 0, sizeof(*callees));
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
		if (sites->all[index].verdict == TRACEABLE)
			sites->all[index].verdict = OTHER_CONVENTION;
		judge_callees(image, sites, callee, is_judged);
	}
	free(callees);
}

/* Handlers without sites count too, since what they call may have one. */
static void judge_callees_of_handlers(const struct image *image, struct sites *sites)
{
	bool *is_judged = allocate(sites->count, sizeof(bool));

	for (size_t i = 0; image->inspector->unguarded_calls && i < sites->count; i++) {
		const struct function *function = sites->all[i].function;

		/* Assembly has no definition, and makes its own arrangements. */
		if (sites->all[i].verdict == TRAP_HANDLER ||
		    (sites->all[i].verdict == NO_SITE && function->definition.addr &&
		     judge_safety(image, function) == TRAP_HANDLER))
			judge_callees(image, sites, function, is_judged);
	}
	free(is_judged);
}

bool is_prepared(const struct image *image)
{
	struct bytes names = image_section(image, ".cw_names");
	uint32_t magic = 0;

	if (names.size >= sizeof(magic))
		memcpy(&magic, names.data, sizeof(magic));
	return magic == CW_NAMES_MAGIC;
}

/* An earlier `prepare` may have known more than this one, or less. The library follows that one. */
static void number_sites(const struct image *image, struct sites *sites)
{
	bool was_prepared = is_prepared(image);

	for (struct site *site = sites->all; site < sites->all + sites->count; site++) {
		bool was_missed =
			was_prepared && site->verdict >= TRAP_HANDLER && !site->is_withdrawn;

		if (site->verdict == TRACEABLE && site->is_withdrawn)
			site->verdict = WITHDRAWN;
		if (site->verdict == TRACEABLE || was_missed)
			site->number = ++sites->traceable;
	}
}

void survey_sites(const struct image *image, struct sites *sites)
{
	struct survey survey = { .image = image };
	uint64_t previous_end = image->text_start;
	size_t next = 0;

	read_tables(&survey);
	*sites = (struct sites){ .table_entries = survey.count };
	for (size_t i = 0; i < image->function_count; i++) {
		const struct function *function = &image->functions[i];
		struct site *site;

		if (i + 1 < image->function_count && function[1].address == function->address)
			continue;
		/* A function's size may take in the next one's pointer, but never more. */
		while (next < survey.count && survey.pointers[next] < previous_end &&
		       survey.pointers[next] + CW_POINTER_SIZE < function->address)
			next++;
		site = APPEND(sites->all, sites->count);
		site->function = function;
		judge(&survey, site, next);
		previous_end = function->address + function->size;
	}
	judge_callees_of_handlers(image, sites);
	number_sites(image, sites);

	for (size_t i = 0; i < survey.count; i++) {
		if (!survey.is_owned[i] && survey.pointers[i] >= image->text_start &&
		    survey.pointers[i] < image->text_end)
			*APPEND(sites->strays, sites->stray_count) = survey.pointers[i];
	}
	free(survey.pointers);
	free(survey.is_owned);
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
		[DROPPED] = "lost its site in the link",
		[WRONG_NOPS] = "has the wrong number of nops",
		[MISALIGNED] = "is not aligned to 8",
		[OUT_OF_REACH] = "cannot reach the trampolines",
		[TRAP_HANDLER] = "is unsafe to hook: it returns from a trap",
		[SWITCHES_STACKS] = "is unsafe to hook: it switches stacks",
		[RETURNS_TWICE] = "is unsafe to hook: it returns twice",
		[OTHER_CONVENTION] = "is unsafe to hook: its calling convention needs registers "
				     "that a site changes",
		[PASSES_VECTORS] =
			"is unsafe to hook: it passes vectors, whose registers a callback may change",
		[WITHDRAWN] = "was found unsafe to hook by an earlier `callwake prepare`",
	};

	return texts[verdict];
}

const char *verdict_remedy(const struct image *image, enum verdict verdict)
{
	if (verdict == NO_SITE || verdict == WRONG_NOPS)
		return format_text("compile it with -fpatchable-function-entry=%s",
				   image->inspector->site_nops);
	if (verdict == DROPPED)
		return "KEEP the table, as callwake.ld does, and use GNU ld for GCC";
	if (verdict == MISALIGNED)
		return "use -ffunction-sections -falign-functions=8, and SUBALIGN(8)";
	if (verdict == OUT_OF_REACH)
		return "link it nearer to .text.cw_trampolines";
	return "`callwake prepare` withdraws its site; CW_NOTRACE leaves it without one";
}
