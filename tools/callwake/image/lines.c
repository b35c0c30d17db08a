/*
 * lines.c: finds where a line of source begins, in each copy that the compiler has made of it.
 *
 * GCC's optimiser marks the start of every copy of every statement, so the copies of the line's
 * first statement are its passes. Other line tables only mark where the line changes. There, a mark
 * counts unless the code runs straight on to it from one that does.
 */
#include <string.h>

#include "base/array.h"
#include "image/definitions.h"
#include "image/listing.h"
#include "image/places.h"

#define MAX_DEPTH 1000

struct mark {
	struct spot spot;
	int column;
	bool is_statement; /* by the optimiser's own account */
};

struct search {
	const struct image *image;
	const char *file;
	int line;
	GArray *marks;
	GPtrArray *paths; /* the files that match */
	int next_line;	  /* that has code */
};

static bool marks_statements(Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute)) ?: "";
	const char *level = g_strrstr(producer, " -O");

	return g_str_has_prefix(producer, "GNU ") && level && level[strlen(" -O")] != '0';
}

/* The whole path of the row's file, if that ends as `wanted` does. */
static char *matching_path(Dwarf_Die *unit, Dwarf_Line *row, const char *wanted)
{
	const char *file = dwarf_linesrc(row, NULL, NULL);
	g_autofree char *ending = NULL;
	g_autofree char *path = NULL;
	Dwarf_Attribute attribute;
	const char *folder;

	if (!file || strcmp(base_name(file), base_name(wanted)) != 0)
		return NULL;
	folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
	path = g_canonicalize_filename(file, folder && g_path_is_absolute(folder) ? folder : "/");
	ending = g_canonicalize_filename(wanted, "/");
	return g_str_has_suffix(path, ending) ? g_steal_pointer(&path) : NULL;
}

/* Of the copies that lie at the address, the one whose source is nearest above the line. */
static void find_scope(const struct search *search, Dwarf_Die *die, struct spot *spot, int *nearest,
		       unsigned depth)
{
	Dwarf_Addr entry = 0;
	Dwarf_Die child;
	int line;

	if (dwarf_tag(die) != DW_TAG_lexical_block) {
		dwarf_entrypc(die, &entry);
		if ((dwarf_haspc(die, spot->address) > 0 || entry == spot->address) &&
		    !dwarf_decl_line(die, &line) && line <= search->line && line >= *nearest &&
		    !strcmp(base_name(declared_file(die) ?: ""), base_name(search->file))) {
			spot->scope = *die;
			*nearest = line;
		}
	}
	for (int ended = dwarf_child(die, &child); !ended && depth < MAX_DEPTH;
	     ended = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) == DW_TAG_lexical_block ||
		    dwarf_tag(&child) == DW_TAG_inlined_subroutine)
			find_scope(search, &child, spot, nearest, depth + 1);
	}
}

static void add_mark(struct search *search, Dwarf_Die *unit, Dwarf_Line *row,
		     const struct function *function)
{
	struct mark *mark = array_add(search->marks, struct mark);
	Dwarf_Die definition = function->definition;
	int nearest = 0;

	dwarf_lineaddr(row, &mark->spot.address);
	dwarf_linecol(row, &mark->column);
	mark->is_statement = marks_statements(unit);
	mark->spot.scope = definition;
	if (definition.addr)
		find_scope(search, &definition, &mark->spot, &nearest, 0);
	if (mark->spot.address == function->address)
		mark->spot.address = past_prologue(search->image, function);
	mark->spot.address = past_site(search->image, mark->spot.address);
}

static void take_row(struct search *search, Dwarf_Die *unit, Dwarf_Line *row)
{
	const struct function *function;
	Dwarf_Addr address;
	bool begins;
	bool ends;
	char *path;
	int line;

	if (dwarf_lineaddr(row, &address) || dwarf_lineno(row, &line) ||
	    dwarf_linebeginstatement(row, &begins) || dwarf_lineendsequence(row, &ends) ||
	    !begins || ends)
		return;
	/* The linker leaves the rows of code that it dropped, near address 0. */
	function = image_function_at(search->image, address);
	path = function ? matching_path(unit, row, search->file) : NULL;
	if (!path)
		return;
	if (g_ptr_array_find_with_equal_func(search->paths, path, g_str_equal, NULL))
		g_free(path);
	else
		g_ptr_array_add(search->paths, path);
	if (line == search->line)
		add_mark(search, unit, row, function);
	else if (line > search->line && (!search->next_line || line < search->next_line))
		search->next_line = line;
}

static bool runs_straight(const struct image *image, uint64_t from, uint64_t to)
{
	const struct function *function = image_function_at(image, from);

	if (!function || from >= to || function != image_function_at(image, to))
		return false;
	array_for_each(struct instruction, each, listing_of(image, function)) {
		uint64_t target = instruction_target(each);
		bool is_between = each->address >= from && each->address < to;
		bool is_branch = each->flow == FLOW_BRANCH || each->flow == FLOW_JUMP;

		if (is_between && (each->flow == FLOW_JUMP || each->flow == FLOW_AWAY))
			return false;
		/* A loop holds only the second. */
		if (is_branch && each->address >= to && target > from && target <= to)
			return false;
	}
	return true;
}

/* Whether an earlier mark of the same copy stands for the same pass. */
static bool is_outranked(const struct search *search, const struct mark *mark)
{
	array_for_each(struct mark, other, search->marks) {
		if (other->spot.scope.addr != mark->spot.scope.addr)
			continue;
		if (mark->is_statement ? other->column < mark->column
				       : other->spot.address < mark->spot.address &&
						 (other->column != mark->column ||
						  runs_straight(search->image, other->spot.address,
								mark->spot.address)))
			return true;
	}
	return false;
}

static char *complain_of_line(const struct search *search)
{
	if (!search->image->dwarf)
		return g_strdup("lines need debug information; build with -g");
	if (!search->paths->len)
		return g_strdup_printf("no code in the text is from a file called %s",
				       search->file);
	if (search->paths->len > 1)
		return g_strdup_printf("that may be %s or %s; give more of its path",
				       (char *)search->paths->pdata[0],
				       (char *)search->paths->pdata[1]);
	if (search->marks->len)
		return NULL;
	if (search->next_line)
		return g_strdup_printf("that line has no code; the next that has is %d",
				       search->next_line);
	return g_strdup("that line has no code, nor has any after it");
}

char *find_line(const struct image *image, const char *file, int line, GArray *spots)
{
	g_autoptr(GArray) marks = array_new(struct mark);
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	struct search search = { image, file, line, marks, paths, 0 };
	Dwarf_Lines *rows;
	Dwarf_Die unit;
	size_t count;

	for (Dwarf_CU *cu = NULL; next_unit(image, &cu, &unit);) {
		for (size_t i = 0; !dwarf_getsrclines(&unit, &rows, &count) && i < count; i++)
			take_row(&search, &unit, dwarf_onesrcline(rows, i));
	}
	array_for_each(struct mark, mark, marks) {
		if (!is_outranked(&search, mark))
			g_array_append_val(spots, mark->spot);
	}
	return complain_of_line(&search);
}

/* Optimised code tells where its parameters are throughout. Other code first stores them. */
static bool stores_parameters(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Die child;
	Dwarf_Op *operations;
	size_t count;

	for (int ended = dwarf_child(function, &child); !ended;
	     ended = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
		    !dwarf_getlocation(dwarf_attr(&child, DW_AT_location, &attribute), &operations,
				       &count) &&
		    count && operations->atom == DW_OP_fbreg)
			return true;
	}
	return false;
}

uint64_t past_prologue(const struct image *image, const struct function *function)
{
	Dwarf_Die definition = function->definition;
	uint64_t start = past_site(image, function->address);
	Dwarf_Lines *rows;
	Dwarf_Die unit;
	size_t count;

	if (!definition.addr || !stores_parameters(&definition) ||
	    !dwarf_diecu(&definition, &unit, NULL, NULL) || marks_statements(&unit) ||
	    dwarf_getsrclines(&unit, &rows, &count))
		return start;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Addr address;

		if (!dwarf_lineaddr(dwarf_onesrcline(rows, i), &address) && address > start)
			return address - function->address < function->size ? address : start;
	}
	return start;
}

int line_of_entry(Dwarf_Die *copy, uint64_t entry)
{
	const char *file = declared_file(copy);
	int lowest = INT_MAX;
	Dwarf_Lines *rows;
	Dwarf_Die unit;
	size_t count;
	int head;

	if (!file || dwarf_decl_line(copy, &head) || !dwarf_diecu(copy, &unit, NULL, NULL) ||
	    dwarf_getsrclines(&unit, &rows, &count))
		return 0;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		Dwarf_Addr address;
		int line;

		if (!dwarf_lineaddr(row, &address) && address == entry &&
		    !dwarf_lineno(row, &line) && line >= head &&
		    !g_strcmp0(dwarf_linesrc(row, NULL, NULL), file))
			lowest = MIN(lowest, line);
	}
	return lowest == INT_MAX ? 0 : lowest;
}
