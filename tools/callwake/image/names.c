/* names.c: C++ names, and patterns over functions. */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/escape.h"
#include "base/message.h"
#include "base/table.h"
#include "image/image.h"

/* From the C++ runtime. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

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

/* Without the check for _Z, a C function called f would come out as "float". */
void demangle(struct function *function)
{
	const char *symbol = function->symbol;
	char *full = strncmp(symbol, "_Z", 2) ? NULL : __cxa_demangle(symbol, NULL, NULL, NULL);

	function->full_name = mend_utf8(full ?: format_text("%s", symbol));
	function->name = function->full_name;
	if (full) {
		size_t end = length_before_parameters(full);
		size_t start = length_of_result(full, end);

		function->name = mend_utf8(format_text("%.*s%s", (int)(end - start), full + start,
						       strchrnul(symbol, '.')));
	}
}

/* The first function that came with this key, which may be this one. */
static struct function *first_with(struct table *keys, struct function **firsts, uint64_t number,
				   const char *text, struct function *function)
{
	struct function **first = &firsts[table_index(keys, number, text)];

	return *first = *first ?: function;
}

void find_shared_names(struct image *image)
{
	struct function **firsts = allocate(2 * image->function_count, sizeof(struct function *));
	struct table keys = { 0 };

	for (size_t i = 0; i < image->function_count; i++) {
		struct function *function = &image->functions[i];
		struct function *first;
		struct function *namesake;

		/* A lesser alias is never shown. */
		if (!function->is_folded && image_function_at(image, function->address) != function)
			continue;
		first = first_with(&keys, firsts, 0, function->full_name, function);
		namesake = first_with(&keys, firsts, first - image->functions + 1,
				      base_name(function->file), function);
		if (first->address != function->address)
			first->shares_its_name = function->shares_its_name = true;
		if (strcmp(namesake->file, function->file) != 0)
			namesake->needs_directory = function->needs_directory = true;
	}
	table_free(&keys);
	free(firsts);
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
