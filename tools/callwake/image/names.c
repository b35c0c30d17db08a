/* names.c: C++ and Rust names, and patterns over functions. */
#include <dwarf.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* Or libiberty declares a basename() that clashes with glibc's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/message.h"
#include "image/image.h"

/* The length of "ns::f" in "ns::f(int) const", whose parameters are the last parentheses. */
static size_t length_before_parameters(const char *name)
{
	const char *next = strrchr(name, ')');
	unsigned depth = 0;

	for (; next && next > name; next--) {
		depth += *next == ')';
		if (*next == '(' && !--depth)
			return (size_t)(next - name);
	}
	return strlen(name);
}

/* Only a template's name begins with its result, as in "unsigned int ns::f<char>". */
static size_t length_of_result(const char *name, size_t length)
{
	const char *end = strstr(name, "operator") ?: name + length;
	size_t found = 0;
	int depth = 0;

	for (const char *next = name; length && name[length - 1] == '>' && next < end; next++) {
		depth += !!strchr("<({", *next) - !!strchr(">)}", *next);
		if (*next == ' ' && !depth && next < name + length &&
		    strncmp(next, " const::", strlen(" const::")) != 0)
			found = (size_t)(next - name) + 1;
	}
	return found;
}

/* Rust's older symbols have dots of their own, and end in a hash. */
static const char *suffix_of(const char *symbol, bool is_rust)
{
	const char *hash = is_rust && symbol[1] == 'Z' ? g_strrstr(symbol, "17h") : NULL;

	return strchr(hash ?: symbol, '.');
}

void demangle(struct function *function)
{
	const char *symbol = function->symbol;
	char *rust = rust_demangle(symbol, 0);
	char *full = !rust && g_str_has_prefix(symbol, "_Z")
			     ? cplus_demangle_v3(symbol, DMGL_PARAMS)
			     : NULL;

	function->suffix = suffix_of(symbol, rust);
	function->full_name = mend_utf8(rust   ? g_strconcat(rust, function->suffix, NULL)
					: full ? full
					       : g_strdup(symbol));
	function->name = function->full_name;
	free(rust);
	if (full) {
		size_t end = length_before_parameters(full);
		size_t start = length_of_result(full, end);

		function->name = mend_utf8(g_strdup_printf("%.*s%s", (int)(end - start),
							   full + start, function->suffix ?: ""));
	}
}

/* For a mangling that is newer than the demangler. */
static void name_by_definition(struct function *function)
{
	Dwarf_Die declared = function->definition;
	Dwarf_Attribute attribute;
	Dwarf_Die *scopes = NULL;
	GString *name;
	int count;

	if (!g_str_has_prefix(function->name, "_Z") || !declared.addr || !dwarf_diename(&declared))
		return;
	dwarf_formref_die(dwarf_attr(&declared, DW_AT_abstract_origin, &attribute), &declared);
	dwarf_formref_die(dwarf_attr(&declared, DW_AT_specification, &attribute), &declared);
	name = g_string_new("");
	/* The last scope is the file. */
	for (count = dwarf_getscopes_die(&declared, &scopes) - 1; count-- > 0;)
		g_string_append_printf(name, "%s%s", dwarf_diename(&scopes[count]) ?: "(anonymous)",
				       count ? "::" : function->suffix ?: "");
	free(scopes);
	if (name->len)
		function->name = function->full_name = mend_utf8(g_strdup(name->str));
	g_string_free(name, TRUE);
}

/* NULL for a function that is not C++. */
static char *types_of(const struct function *function)
{
	const char *open = function->full_name + length_before_parameters(function->full_name);
	const char *close = strrchr(open, ')');

	return close ? g_strndup(open + 1, (size_t)(close - open - 1)) : NULL;
}

static char *name_without_suffix(const struct function *function)
{
	const char *suffix = function->suffix ? g_strrstr(function->name, function->suffix) : NULL;

	return g_strndup(function->name,
			 suffix ? (size_t)(suffix - function->name) : strlen(function->name));
}

static void find_overloads(struct image *image)
{
	g_autoptr(GHashTable) types =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct function *end = image->functions + image->function_count;

	/* A name that has several lists of types is left with none. */
	for (const struct function *function = image->functions; function < end; function++) {
		char *name = name_without_suffix(function);
		char *ours = types_of(function);
		void *known;

		if (g_hash_table_lookup_extended(types, name, NULL, &known) &&
		    g_strcmp0(known, ours))
			g_clear_pointer(&ours, g_free);
		g_hash_table_insert(types, name, ours);
	}
	for (struct function *function = image->functions; function < end; function++) {
		g_autofree char *name = name_without_suffix(function);

		if (!g_hash_table_lookup(types, name))
			function->parameter_types = types_of(function);
	}
}

/* The first function that came with this key, which may be this one. The table takes the key. */
static struct function *first_with(GHashTable *firsts, char *key, struct function *function)
{
	struct function *first = g_hash_table_lookup(firsts, key) ?: function;

	g_hash_table_insert(firsts, key, first);
	return first;
}

void find_shared_names(struct image *image)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) by_file =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t i = 0; i < image->function_count; i++) {
		struct function *function = &image->functions[i];
		struct function *first;
		struct function *namesake;

		name_by_definition(function);
		/* A lesser alias is never shown. */
		if (!function->is_folded && image_function_at(image, function->address) != function)
			continue;
		first = first_with(by_name, (char *)function->full_name, function);
		namesake = first_with(
			by_file,
			g_strconcat(base_name(function->file), "/", function->full_name, NULL),
			function);
		if (first->address != function->address)
			first->shares_its_name = function->shares_its_name = true;
		if (strcmp(namesake->file, function->file) != 0)
			namesake->needs_directory = function->needs_directory = true;
	}
	find_overloads(image);
}

const char *function_file(const struct function *function)
{
	return function->needs_directory ? function->file : base_name(function->file);
}

struct cw_pattern parse_pattern(const char *text)
{
	struct cw_pattern pattern;
	const char *complaint = cw_pattern_parse(cw_span_of(text), &pattern);

	if (complaint)
		die("the pattern '%s' %s", text, complaint);
	return pattern;
}

bool function_matches(const struct function *function, const struct cw_pattern *pattern)
{
	const char *const names[] = { function->name, function->full_name, function->symbol };

	for (size_t i = 0; i < COUNT(names); i++) {
		if (names[i] && cw_pattern_matches(pattern, names[i], function->file, false))
			return cw_pattern_matches_module(pattern, function->module);
	}
	return false;
}
