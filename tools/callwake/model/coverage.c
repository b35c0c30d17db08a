/* coverage.c: joins what `cover` saw with what the debug information says was inlined. */
#include <dwarf.h>
#include <string.h>

#include "base/array.h"
#include "image/definitions.h"
#include "model/coverage.h"

struct work {
	GArray *all;
	GHashTable *places; /* the index plus 1 of each function, by where it is defined */
	GHashTable *paths;  /* that hold a covered function */
};

static char *source_path(Dwarf_Die *definition)
{
	const char *file = definition->addr ? declared_file(definition) : NULL;
	const char *folder = NULL;
	Dwarf_Attribute attribute;
	Dwarf_Die unit;

	if (!file)
		return NULL;
	if (dwarf_diecu(definition, &unit, NULL, NULL))
		folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
	if (folder && g_path_is_absolute(folder))
		return g_canonicalize_filename(file, folder);
	return g_canonicalize_filename(file, NULL);
}

/* Clones of a function, and its inlined copies, are one function to its author. */
static void add(struct work *work, struct covered_function function, Dwarf_Die definition)
{
	struct covered_function *known;
	size_t number;
	char *place;

	function.path = source_path(&definition);
	if (function.path)
		dwarf_decl_line(&definition, &function.line);
	if (function.path && strchr(function.symbol, '.') &&
	    !g_str_has_prefix(function.symbol, "_Z"))
		function.name = function.symbol = dwarf_diename(&definition) ?: function.symbol;
	place = g_strdup_printf("%s:%d %s", function.path ?: function.file, function.line,
				function.path ? dwarf_diename(&definition) ?: "" : function.name);
	number = GPOINTER_TO_SIZE(g_hash_table_lookup(work->places, place));
	if (!number) {
		g_array_append_val(work->all, function);
		g_hash_table_insert(work->places, place, GSIZE_TO_POINTER(work->all->len));
		return;
	}
	known = array_at(work->all, struct covered_function, number - 1);
	if (known->coverage != RAN && function.coverage != MISSED)
		known->coverage = function.coverage;
	g_free(function.path);
	g_free(place);
}

static int has_copy(Dwarf_Die *copy, void *unused)
{
	(void)copy;
	(void)unused;
	return DWARF_CB_ABORT;
}

static int add_if_inlined(Dwarf_Die *definition, void *context)
{
	struct work *work = context;
	g_autofree char *path = dwarf_func_inline(definition) ? source_path(definition) : NULL;
	const char *name = dwarf_diename(definition);

	if (path && name && g_hash_table_contains(work->paths, path) &&
	    dwarf_func_inline_instances(definition, has_copy, NULL) == DWARF_CB_ABORT)
		add(work,
		    (struct covered_function){ UNKNOWN, name, name,
					       .file = base_name(declared_file(definition)) },
		    *definition);
	return DWARF_CB_OK;
}

static void add_inlined(struct work *work, const struct image *image)
{
	Dwarf_Die unit;

	array_for_each(struct covered_function, function, work->all) {
		if (function->path)
			g_hash_table_add(work->paths, function->path);
	}
	for (Dwarf_CU *cu = NULL; next_unit(image, &cu, &unit);)
		dwarf_getfuncs(&unit, add_if_inlined, work, 0);
}

static int compare_places(const void *left, const void *right)
{
	const struct covered_function *a = left;
	const struct covered_function *b = right;

	return g_strcmp0(a->path, b->path) ?: a->line - b->line ?: strcmp(a->name, b->name);
}

static void free_path(void *function)
{
	g_free(((struct covered_function *)function)->path);
}

GArray *find_coverage(const struct selection *selection)
{
	const struct dump *dump = selection->dump;
	const struct image *image = dump->image;
	g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree struct hosts *hosts = find_hosts(image);
	struct work work = { array_new(struct covered_function), places, paths };

	g_array_set_clear_func(work.all, free_path);
	array_for_each(struct covered, covered, dump->coverage) {
		size_t index = dump_function_at(dump, image->text_start + covered->offset, 0);
		const struct function *function = dump_function(dump, index);

		if (index >= image->function_count ||
		    (selection->functions && !selection->functions[index]))
			continue;
		add(&work,
		    (struct covered_function){ covered->has_run	    ? RAN
					       : hosts[index].count ? UNKNOWN
								    : MISSED,
					       function->full_name, function->symbol,
					       .file = function_file(function) },
		    function->definition);
	}
	if (!selection->functions)
		add_inlined(&work, image);
	g_array_sort(work.all, compare_places);
	return work.all;
}
