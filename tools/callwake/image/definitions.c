/*
 * definitions.c: each function's DWARF, and what that tells of folding and inlining.
 *
 * An alias and a folded function both show as a second symbol at one address. But only the folded
 * function has a definition of its own in DWARF, whose code lies there or, with lld, nowhere.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/table.h"
#include "image/definitions.h"

#define MAX_JOINED 3
#define MAX_DEPTH  1000 /* of references and of nesting, which in a damaged file may not end */

static const char *symbol_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute))
		       ?: dwarf_diename(die);
}

static bool is_external(Dwarf_Die *die)
{
	return dwarf_hasattr_integrate(die, DW_AT_external);
}

static bool follow(Dwarf_Die *die, unsigned name, Dwarf_Die *to)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(die, name, &attribute), to);
}

/* The symbols that share their address, by name. */
struct namesakes {
	struct function **all;
	size_t count;
};

struct search {
	struct image *image;
	struct table units; /* the base names of their files */
	struct table symbols;
	struct namesakes *namesakes; /* for each of those */
	size_t namesake_count;
	const char *file; /* of the unit that is being read */
};

static bool shares_address(const struct image *image, size_t i)
{
	const struct function *function = &image->functions[i];

	return (i && function[-1].address == function->address) ||
	       (i + 1 < image->function_count && function[1].address == function->address);
}

/* Static symbols name their file, unless link-time optimisation has merged the files. */
static bool may_define(const struct search *search, Dwarf_Die *die, const struct function *function)
{
	if (function->is_global)
		return is_external(die);
	return !table_has(&search->units, 0, function->file) ||
	       !strcmp(function->file, base_name(search->file));
}

/* `code` is where the definition's code lies, or NULL. */
static void find_owner(struct search *search, Dwarf_Die *die, const struct function *code)
{
	const char *symbol = symbol_of(die);
	const struct namesakes *namesakes;

	if (!symbol || !table_has(&search->symbols, 0, symbol))
		return;
	namesakes = &search->namesakes[table_index(&search->symbols, 0, symbol)];
	for (size_t i = 0; i < namesakes->count; i++) {
		struct function *function = namesakes->all[i];

		if (function->is_folded || (code && code->address != function->address) ||
		    !may_define(search, die, function))
			continue;
		/* For now; join_folded() takes it back if no other name there has a definition. */
		function->is_folded = true;
		function->definition = *die;
		function->file = search->file;
		return;
	}
}

static int note_definition(Dwarf_Die *die, void *context)
{
	struct search *search = context;
	struct image *image = search->image;
	const struct function *first = NULL;
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;

	if (dwarf_hasattr(die, DW_AT_inline))
		return DWARF_CB_OK;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
		/* The linker leaves 0, or 1, as the start of code that it dropped. */
		const struct function *code = start > 1 ? image_function_at(image, start) : NULL;

		if (code && !code->is_folded)
			image->functions[code - image->functions].definition = *die;
		first = first ?: code;
	}
	find_owner(search, die, first);
	return DWARF_CB_OK;
}

/* Of a split unit, gives the part that holds the definitions. */
static bool next_unit(const struct image *image, Dwarf_CU **cu, Dwarf_Die *unit)
{
	Dwarf_Die split;

	if (!image->dwarf || dwarf_get_units(image->dwarf, *cu, cu, NULL, NULL, unit, &split))
		return false;
	if (split.addr && dwarf_tag(&split) == DW_TAG_compile_unit)
		*unit = split;
	return true;
}

static void read_definitions(struct image *image)
{
	struct search search = { .image = image };
	Dwarf_Die unit;

	for (size_t i = 0; i < image->function_count; i++) {
		struct namesakes *namesakes;
		size_t index;

		if (!shares_address(image, i))
			continue;
		index = table_index(&search.symbols, 0, image->functions[i].symbol);
		namesakes = ELEMENT(search.namesakes, search.namesake_count, index);
		*APPEND(namesakes->all, namesakes->count) = &image->functions[i];
	}
	for (Dwarf_CU *cu = NULL; next_unit(image, &cu, &unit);)
		table_index(&search.units, 0, base_name(dwarf_diename(&unit) ?: ""));
	for (Dwarf_CU *cu = NULL; next_unit(image, &cu, &unit);) {
		search.file = unit_file(&unit) ?: "";
		/* An assembler describes every symbol, aliases included. */
		if (dwarf_srclang(&unit) != DW_LANG_Mips_Assembler)
			dwarf_getfuncs(&unit, note_definition, &search, 0);
	}

	for (size_t i = 0; i < search.namesake_count; i++)
		free(search.namesakes[i].all);
	free(search.namesakes);
	table_free(&search.symbols);
	table_free(&search.units);
}

/* `names` are all those of one address. Returns whether several are functions of their own. */
static bool join_folded(struct function *names, size_t count, struct function *joint)
{
	const char *text = NULL;
	size_t folded = 0;

	for (size_t i = count; i--;) {
		const struct function *name = &names[i];

		if (!name->is_folded)
			continue;
		if (!folded++)
			*joint = *name;
		if (folded <= MAX_JOINED)
			text = text ? format_text("%s|%s", text, name->name) : name->name;
	}
	if (folded < 2) {
		for (size_t i = 0; i < count; i++)
			names[i].is_folded = false;
		return false;
	}
	if (folded > MAX_JOINED)
		text = format_text("%s|+%zu", text, folded - MAX_JOINED);
	joint->name = joint->full_name = joint->symbol = text;
	joint->is_global = false;
	joint->rank = names[count - 1].rank + 1;
	return true;
}

static void add_joint_names(struct image *image)
{
	struct function *old = image->functions;
	size_t count = image->function_count;

	image->functions = NULL;
	image->function_count = 0;
	for (size_t first = 0, end = 0; first < count; first = end) {
		struct function joint;
		bool is_folded;

		while (end < count && old[end].address == old[first].address)
			end++;
		is_folded = join_folded(old + first, end - first, &joint);
		for (size_t i = first; i < end; i++)
			*APPEND(image->functions, image->function_count) = old[i];
		if (is_folded)
			*APPEND(image->functions, image->function_count) = joint;
	}
	free(old);
}

void find_definitions(struct image *image)
{
	read_definitions(image);
	add_joint_names(image);
}

struct walk {
	void (*visit)(Dwarf_Die *die, const struct function *within, void *context);
	void *context;
};

static void walk_below(const struct walk *walk, Dwarf_Die *parent, const struct function *within,
		       unsigned depth)
{
	Dwarf_Die die;

	for (int ended = dwarf_child(parent, &die); !ended; ended = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_subprogram || depth == MAX_DEPTH)
			continue;
		walk->visit(&die, within, walk->context);
		walk_below(walk, &die, within, depth + 1);
	}
}

/* Visits what is inside each definition, once, though cold parts and joint names share one. */
static void walk_definitions(const struct image *image, const struct walk *walk)
{
	struct table seen = { 0 };

	for (const struct function *function = image->functions;
	     function < image->functions + image->function_count; function++) {
		Dwarf_Die die = function->definition;

		if (!die.addr || strstr(function->symbol, ".cold") ||
		    table_has(&seen, (uintptr_t)die.addr, NULL))
			continue;
		table_index(&seen, (uintptr_t)die.addr, NULL);
		walk_below(walk, &die, function, 0);
	}
	table_free(&seen);
}

/* Keyed by return address and by the symbol that was called. */
static void note_call(Dwarf_Die *die, const struct function *caller, void *calls)
{
	bool is_gnu = dwarf_tag(die) == DW_TAG_GNU_call_site;
	Dwarf_Attribute attribute;
	Dwarf_Addr address;
	Dwarf_Die callee;

	/* Folded callers share their instructions, and may have named different functions. */
	if (caller->is_folded || (!is_gnu && dwarf_tag(die) != DW_TAG_call_site))
		return;
	if (follow(die, is_gnu ? DW_AT_abstract_origin : DW_AT_call_origin, &callee) &&
	    !dwarf_formaddr(
		    dwarf_attr(die, is_gnu ? DW_AT_low_pc : DW_AT_call_return_pc, &attribute),
		    &address))
		table_index(calls, address, symbol_of(&callee));
}

const struct function *function_called(const struct image *image, const struct function *code,
				       uint64_t return_address)
{
	static struct table *calls;
	const struct function *found = NULL;

	if (!calls) {
		calls = allocate(1, sizeof(*calls));
		walk_definitions(image, &(struct walk){ note_call, calls });
	}
	for (const struct function *name = code; (name = image_lesser_name(image, name));) {
		if (!name->is_folded || !table_has(calls, return_address, name->symbol))
			continue;
		/* Static functions may share a name too. */
		if (found)
			return code;
		found = name;
	}
	return found ?: code;
}

struct inlinings {
	struct table origins;
	struct hosts *hosts; /* for each of those */
	size_t count;
};

/* Each unit has its own account of an external function, so those go by name. */
static size_t index_of(struct inlinings *inlinings, Dwarf_Die origin)
{
	unsigned depth = 0;

	while (depth < MAX_DEPTH && follow(&origin, DW_AT_abstract_origin, &origin))
		depth++;
	if (is_external(&origin))
		return table_index(&inlinings->origins, 0, symbol_of(&origin));
	return table_index(&inlinings->origins, (uintptr_t)origin.addr, NULL);
}

static void note_inlining(Dwarf_Die *die, const struct function *host, void *context)
{
	struct inlinings *inlinings = context;
	struct hosts *hosts;
	size_t index;

	if (dwarf_tag(die) != DW_TAG_inlined_subroutine)
		return;
	index = index_of(inlinings, *die);
	hosts = ELEMENT(inlinings->hosts, inlinings->count, index);
	/* GCC splits a function and joins it again, which shows as a copy within itself. */
	if (hosts->last == host || index == index_of(inlinings, host->definition))
		return;
	if (hosts->count < MAX_HOSTS)
		hosts->first[hosts->count] = host;
	hosts->last = host;
	hosts->count++;
}

struct hosts *find_hosts(const struct image *image)
{
	struct hosts *all = allocate(image->function_count, sizeof(*all));
	struct inlinings inlinings = { 0 };

	walk_definitions(image, &(struct walk){ note_inlining, &inlinings });
	for (size_t i = 0; i < image->function_count; i++) {
		Dwarf_Die die = image->functions[i].definition;
		size_t index = die.addr ? index_of(&inlinings, die) : SIZE_MAX;

		if (index < inlinings.count)
			all[i] = inlinings.hosts[index];
	}
	table_free(&inlinings.origins);
	free(inlinings.hosts);
	return all;
}
