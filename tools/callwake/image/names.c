/* names.c: C++ names, and patterns over functions. */
#include <glib.h>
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

void demangle(struct function *function)
{
	const char *symbol = function->symbol;
	char *full = g_str_has_prefix(symbol, "_Z") ? cplus_demangle_v3(symbol, DMGL_PARAMS) : NULL;

	function->full_name = mend_utf8(full ?: g_strdup(symbol));
	function->name = function->full_name;
	if (full) {
		size_t end = length_before_parameters(full);
		size_t start = length_of_result(full, end);

		function->name = mend_utf8(g_strdup_printf("%.*s%s", (int)(end - start),
							   full + start, strchrnul(symbol, '.')));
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
