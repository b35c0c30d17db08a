/* places.c: finds function+OFFSET, and a function's entry in each of its copies. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "image/definitions.h"
#include "image/listing.h"
#include "image/places.h"
#include "image/sites.h"

/* The number after the last `separator`, if that ends the text. It may be hexadecimal. */
static const char *split_number(const char *text, char separator, uint64_t *number)
{
	const char *split = strrchr(text, separator);
	bool is_hex = split && !g_ascii_strncasecmp(split + 1, "0x", 2);

	return split && g_ascii_string_to_unsigned(split + (is_hex ? 3 : 1), is_hex ? 16 : 10, 0,
						   INT32_MAX, number, NULL)
		       ? split
		       : NULL;
}

bool is_only_a_place(const char *text)
{
	uint64_t number;

	return split_number(text, ':', &number) || split_number(text, '+', &number);
}

static char *complain_of_name(const struct image *image, const char *name,
			      const struct cw_pattern *pattern)
{
	for (size_t i = 0; i < image->stray_count; i++) {
		if (function_matches(&image->strays[i].function, pattern))
			return g_strdup_printf(
				"%s lies outside the text that can be changed, as code in flash does",
				name);
	}
	return g_strdup_printf("no function is called '%s'%s", name,
			       image->dwarf ? ""
					    : ", and only debug information tells of inlined ones");
}

/* The library has a private memcpy(), which is better known as cw_memcpy(). */
static bool is_meant(const struct image *image, const struct function *function,
		     const struct cw_pattern *pattern)
{
	const struct function *best = image_function_at(image, function->address) ?: function;

	return function_matches(has_library_prefix(best->symbol) ? best : function, pattern);
}

static char *find_offset(const struct image *image, const char *name,
			 const struct cw_pattern *pattern, uint64_t offset, GArray *spots)
{
	const struct function *found = NULL;

	for (const struct function *each = image->functions;
	     each < image->functions + image->function_count; each++) {
		if (!is_meant(image, each, pattern) ||
		    (each->suffix && !strstr(name, each->suffix)))
			continue;
		if (found && found->address != each->address)
			return g_strdup_printf(
				"several functions are called '%s'; say which, as in %s:%s", name,
				function_file(each), each->name);
		found = each;
	}
	if (!found)
		return complain_of_name(image, name, pattern);
	if (offset >= found->size)
		return g_strdup_printf("%s has only %lu bytes", name, found->size);
	*array_add(spots, struct spot) =
		(struct spot){ found->address + offset, found->definition, false };
	return NULL;
}

static void add_entry(const struct image *image, uint64_t address, Dwarf_Die scope, GArray *spots)
{
	const struct function *host = image_function_at(image, address);
	struct spot spot = { past_site(image, address), scope, false };
	const GArray *listing = host ? listing_of(image, host) : NULL;

	for (size_t i = 0; listing && i < listing->len; i++) {
		const struct instruction *each = &g_array_index(listing, struct instruction, i);

		spot.is_in_its_loop |= (each->flow == FLOW_BRANCH || each->flow == FLOW_JUMP) &&
				       each->address > spot.address &&
				       instruction_target(each) == spot.address && scope.addr &&
				       dwarf_haspc(&scope, each->address) > 0;
	}
	g_array_append_val(spots, spot);
}

struct search {
	const struct image *image;
	const struct cw_pattern *pattern;
	GArray *spots;
};

/* GCC splits a function and joins it again, which shows as a copy called from its own head. */
static bool is_own_part(Dwarf_Die *copy)
{
	Dwarf_Attribute attribute;
	Dwarf_Word call_line;
	int line;

	if (dwarf_formudata(dwarf_attr(copy, DW_AT_call_line, &attribute), &call_line))
		return true;
	return !dwarf_decl_line(copy, &line) && call_line == (Dwarf_Word)line &&
	       !g_strcmp0(file_named_by(copy, DW_AT_call_file), declared_file(copy));
}

static bool has_spot_of(const GArray *spots, const Dwarf_Die *copy, uint64_t address)
{
	array_for_each(struct spot, spot, spots) {
		if (spot->address == address && spot->scope.addr == copy->addr)
			return true;
	}
	return false;
}

/*
 * DWARF gives a copy one entry, even if the optimiser has doubled it, as it does the test of a
 * loop. The table of lines knows the others. A mark may lie just outside its copy's own
 * instructions.
 */
static void add_other_entries(const struct search *search, Dwarf_Die *copy, uint64_t entry)
{
	const struct image *image = search->image;
	g_autoptr(GArray) marks = array_new(struct spot);
	int line = line_of_entry(copy, entry);

	if (line)
		g_free(find_line(image, declared_file(copy), line, marks));
	if (!has_spot_of(marks, copy, past_site(image, entry)))
		return;
	array_for_each(struct spot, mark, marks) {
		const struct function *host = image_function_at(image, mark->address);
		bool is_astray = dwarf_tag(&mark->scope) != DW_TAG_inlined_subroutine &&
				 host == image_function_at(image, entry) &&
				 !function_matches(host, search->pattern);

		if (mark->scope.addr == copy->addr || is_astray)
			add_entry(image, mark->address, *copy, search->spots);
	}
}

static void add_if_a_copy(Dwarf_Die *die, const struct function *host, void *context)
{
	const struct search *search = context;
	struct function function = { .symbol = dwarf_tag(die) == DW_TAG_inlined_subroutine
						       ? symbol_of(die)
						       : NULL };
	Dwarf_Addr entry;
	Dwarf_Addr base;
	Dwarf_Addr end;

	(void)host;
	if (!function.symbol)
		return;
	function.file = declared_file(die) ?: "";
	function.name = dwarf_diename(die);
	if (g_str_has_prefix(function.symbol, "_"))
		demangle(&function);
	if (!function_matches(&function, search->pattern) || is_own_part(die) ||
	    (dwarf_entrypc(die, &entry) && dwarf_ranges(die, 0, &base, &entry, &end) <= 0))
		return;
	add_entry(search->image, entry, *die, search->spots);
	add_other_entries(search, die, entry);
}

static char *find_entries(const struct image *image, const char *name,
			  const struct cw_pattern *pattern, GArray *spots)
{
	for (const struct function *each = image->functions;
	     each < image->functions + image->function_count; each++) {
		if (is_meant(image, each, pattern) && !strstr(each->symbol, ".cold") &&
		    !strstr(each->symbol, ".part"))
			add_entry(image, past_prologue(image, each), each->definition, spots);
	}
	walk_definitions(
		image, &(struct walk){ add_if_a_copy, &(struct search){ image, pattern, spots } });
	return spots->len ? NULL : complain_of_name(image, name, pattern);
}

static char *find_unsorted(const struct image *image, const char *place, GArray *spots)
{
	uint64_t number = 0;
	const char *line = split_number(place, ':', &number);
	const char *offset = line ? NULL : split_number(place, '+', &number);
	g_autofree char *name = g_strndup(place, (size_t)((line ?: offset ?: strchr(place, '\0')) - place));
	struct cw_pattern pattern;

	if (line)
		return find_line(image, name, (int)number, spots);
	if (!*name || *name == '!' || cw_pattern_parse(cw_span_of(name), &pattern))
		return g_strdup("a place is file.c:LINE, function+OFFSET or a function");
	return offset ? find_offset(image, name, &pattern, number, spots)
		      : find_entries(image, name, &pattern, spots);
}

static int compare_spots(const void *left, const void *right)
{
	return compare_numbers(((const struct spot *)left)->address,
			       ((const struct spot *)right)->address);
}

char *find_spots(const struct image *image, const char *place, GArray *spots)
{
	char *complaint = find_unsorted(image, place, spots);

	g_array_sort(spots, compare_spots);
	for (guint i = spots->len; i-- > 1;) {
		if (!compare_spots(array_at(spots, struct spot, i - 1),
				   array_at(spots, struct spot, i)))
			g_array_remove_index(spots, i);
	}
	return complaint;
}
