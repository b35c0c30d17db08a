/*
 * definitions.c: each function's DWARF, and what that tells of folding and inlining.
 *
 * An alias and a folded function both show as a second symbol at one address. But only the folded
 * function has a definition of its own in DWARF, whose code lies there or, with lld, nowhere.
 */
#include <dwarf.h>
#include <string.h>

#include "base/array.h"
#include "image/definitions.h"

#define MAX_JOINED 3
#define MAX_DEPTH  1000 /* of references and of nesting, which in a damaged file may not end */

const char *symbol_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute))
		       ?: dwarf_diename(die);
}

static bool is_external(Dwarf_Die *die)
{
	return dwarf_hasattr_integrate(die, DW_AT_external);
}

bool file_exports(const struct function *function, bool (*matches)(const char *name))
{
	Dwarf_Die definition = function->definition;
	Dwarf_Die unit;
	Dwarf_Die die;

	if (!definition.addr || !dwarf_diecu(&definition, &unit, NULL, NULL))
		return false;
	for (int ended = dwarf_child(&unit, &die); !ended; ended = dwarf_siblingof(&die, &die)) {
		if (is_external(&die) && !dwarf_hasattr(&die, DW_AT_declaration) &&
		    matches(symbol_of(&die) ?: ""))
			return true;
	}
	return false;
}

static bool follow(Dwarf_Die *die, unsigned name, Dwarf_Die *to)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(die, name, &attribute), to);
}

const char *file_named_by(Dwarf_Die *die, unsigned attribute_name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, attribute_name, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

struct search {
	struct image *image;
	GHashTable *units;     /* the base names of their files */
	GHashTable *namesakes; /* by symbol, an array of the functions that share their address */
	const char *file;      /* of the unit that is being read */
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
	return !g_hash_table_contains(search->units, function->file) ||
	       !strcmp(function->file, base_name(search->file));
}

/* `code` is where the definition's code lies, or NULL. */
static void find_owner(struct search *search, Dwarf_Die *die, const struct function *code)
{
	const char *symbol = symbol_of(die);
	const GPtrArray *namesakes = symbol ? g_hash_table_lookup(search->namesakes, symbol) : NULL;

	for (size_t i = 0; namesakes && i < namesakes->len; i++) {
		struct function *function = namesakes->pdata[i];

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

static GHashTable *find_namesakes(const struct image *image)
{
	GHashTable *by_symbol = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						      (GDestroyNotify)g_ptr_array_unref);

	for (size_t i = 0; i < image->function_count; i++) {
		struct function *function = &image->functions[i];
		GPtrArray *namesakes;

		if (!shares_address(image, i))
			continue;
		namesakes = g_hash_table_lookup(by_symbol, function->symbol);
		if (!namesakes) {
			namesakes = g_ptr_array_new();
			g_hash_table_insert(by_symbol, (char *)function->symbol, namesakes);
		}
		g_ptr_array_add(namesakes, function);
	}
	return by_symbol;
}

static void read_definitions(struct image *image)
{
	g_autoptr(GHashTable) units = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) namesakes = find_namesakes(image);
	struct search search = { .image = image, .units = units, .namesakes = namesakes };
	Dwarf_Die unit;

	for (Dwarf_CU *cu = NULL; next_unit(image, &cu, &unit);)
		g_hash_table_add(units, (char *)base_name(dwarf_diename(&unit) ?: ""));
	for (Dwarf_CU *cu = NULL; next_unit(image, &cu, &unit);) {
		search.file = unit_file(&unit) ?: "";
		/* An assembler describes every symbol, aliases included. */
		if (dwarf_srclang(&unit) != DW_LANG_Mips_Assembler)
			dwarf_getfuncs(&unit, note_definition, &search, 0);
	}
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
			text = text ? g_strdup_printf("%s|%s", text, name->name) : name->name;
	}
	if (folded < 2) {
		for (size_t i = 0; i < count; i++)
			names[i].is_folded = false;
		return false;
	}
	if (folded > MAX_JOINED)
		text = g_strdup_printf("%s|+%zu", text, folded - MAX_JOINED);
	joint->name = joint->full_name = joint->symbol = text;
	joint->is_global = false;
	joint->rank = names[count - 1].rank + 1;
	return true;
}

static void add_joint_names(struct image *image)
{
	struct function *old = image->functions;
	size_t count = image->function_count;
	g_autoptr(GArray) functions = array_new(struct function);

	for (size_t first = 0, end = 0; first < count; first = end) {
		struct function joint;
		bool is_folded;

		while (end < count && old[end].address == old[first].address)
			end++;
		is_folded = join_folded(old + first, end - first, &joint);
		g_array_append_vals(functions, old + first, (guint)(end - first));
		if (is_folded)
			g_array_append_val(functions, joint);
	}
	image->functions = g_array_steal(functions, &image->function_count);
	g_free(old);
}

void find_definitions(struct image *image)
{
	read_definitions(image);
	add_joint_names(image);
}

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

void walk_definitions(const struct image *image, const struct walk *walk)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (const struct function *function = image->functions;
	     function < image->functions + image->function_count; function++) {
		Dwarf_Die die = function->definition;

		if (!die.addr || strstr(function->symbol, ".cold") ||
		    !g_hash_table_add(seen, die.addr))
			continue;
		walk_below(walk, &die, function, 0);
	}
}

/* A call is known by its return address and by the symbol that was called. */
static char *call_key(uint64_t return_address, const char *symbol)
{
	return g_strdup_printf("%lx %s", return_address, symbol ?: "");
}

static bool has_call(GHashTable *calls, uint64_t return_address, const char *symbol)
{
	g_autofree char *key = call_key(return_address, symbol);

	return g_hash_table_contains(calls, key);
}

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
		g_hash_table_add(calls, call_key(address, symbol_of(&callee)));
}

const struct function *function_called(const struct image *image, const struct function *code,
				       uint64_t return_address)
{
	static GHashTable *calls;
	const struct function *found = NULL;

	if (!calls) {
		calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		walk_definitions(image, &(struct walk){ note_call, calls });
	}
	for (const struct function *name = code; (name = image_lesser_name(image, name));) {
		if (!name->is_folded || !has_call(calls, return_address, name->symbol))
			continue;
		/* Static functions may share a name too. */
		if (found)
			return code;
		found = name;
	}
	return found ?: code;
}

/* A struct hosts for each function. Each unit has its own account of an external function. */
struct inlinings {
	GHashTable *by_symbol;	   /* the external ones */
	GHashTable *by_definition; /* the others */
};

static struct hosts *hosts_of(const struct inlinings *inlinings, Dwarf_Die origin)
{
	GHashTable *table = inlinings->by_definition;
	struct hosts *hosts;
	unsigned depth = 0;
	void *key;

	while (depth < MAX_DEPTH && follow(&origin, DW_AT_abstract_origin, &origin))
		depth++;
	key = origin.addr;
	if (is_external(&origin) && symbol_of(&origin)) {
		table = inlinings->by_symbol;
		key = (char *)symbol_of(&origin);
	}
	hosts = g_hash_table_lookup(table, key);
	if (!hosts) {
		hosts = g_new0(struct hosts, 1);
		g_hash_table_insert(table, key, hosts);
	}
	return hosts;
}

static void note_inlining(Dwarf_Die *die, const struct function *host, void *inlinings)
{
	struct hosts *hosts;

	if (dwarf_tag(die) != DW_TAG_inlined_subroutine)
		return;
	hosts = hosts_of(inlinings, *die);
	/* GCC splits a function and joins it again, which shows as a copy within itself. */
	if (hosts->last == host || hosts == hosts_of(inlinings, host->definition))
		return;
	if (hosts->count < MAX_HOSTS)
		hosts->first[hosts->count] = host;
	hosts->last = host;
	hosts->count++;
}

struct hosts *find_hosts(const struct image *image)
{
	g_autoptr(GHashTable) by_symbol =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	g_autoptr(GHashTable) by_definition = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct inlinings inlinings = { by_symbol, by_definition };
	struct hosts *all = g_new0(struct hosts, image->function_count);

	walk_definitions(image, &(struct walk){ note_inlining, &inlinings });
	for (size_t i = 0; i < image->function_count; i++) {
		if (image->functions[i].definition.addr)
			all[i] = *hosts_of(&inlinings, image->functions[i].definition);
	}
	return all;
}
