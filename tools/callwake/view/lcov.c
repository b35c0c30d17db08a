/* lcov.c: coverage as a tracefile for genhtml. A function's first line stands for all of it. */
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/message.h"
#include "model/coverage.h"
#include "view/export.h"

static void put_function(FILE *out, const char *tag, int number, const char *symbol)
{
	fprintf(out, "%s:%d,", tag, number);
	put_escaped(out, symbol, ",");
	putc('\n', out);
}

static void put_file(FILE *out, const struct covered_function *first,
		     const struct covered_function *end)
{
	unsigned functions[2] = { 0 };
	unsigned lines[2] = { 0 };
	bool has_line_run = false;

	fprintf(out, "TN:\nSF:%s\n", first->path);
	for (const struct covered_function *function = first; function < end; function++) {
		put_function(out, "FN", function->line, function->symbol);
		put_function(out, "FNDA", function->coverage == RAN, function->symbol);
		functions[function->coverage == RAN]++;
	}
	fprintf(out, "FNF:%u\nFNH:%u\n", functions[0] + functions[1], functions[1]);
	for (const struct covered_function *function = first; function < end; function++) {
		has_line_run |= function->coverage == RAN;
		if (function + 1 < end && function[1].line == function->line)
			continue;
		fprintf(out, "DA:%d,%d\n", function->line, has_line_run);
		lines[has_line_run]++;
		has_line_run = false;
	}
	fprintf(out, "LF:%u\nLH:%u\nend_of_record\n", lines[0] + lines[1], lines[1]);
}

/* genhtml gives up at the first source that it cannot read. */
static bool has_source(const struct covered_function *function)
{
	return function->path && function->line > 0 && !strchr(function->path, '\n') &&
	       g_file_test(function->path, G_FILE_TEST_IS_REGULAR);
}

void export_lcov(const struct selection *selection, FILE *out)
{
	g_autoptr(GArray) all = find_coverage(selection);
	g_autoptr(GArray) known = array_new(struct covered_function);
	const struct covered_function *example = NULL;
	const struct covered_function *first;
	size_t without_source = 0;

	array_for_each(struct covered_function, function, all) {
		/* The format has no word for that. */
		if (function->coverage == UNKNOWN)
			continue;
		if (has_source(function))
			g_array_append_val(known, *function);
		else if (!without_source++ || !example->path)
			example = function;
	}
	if (example)
		warn("%zu functions are left out, as their sources are not here; one is %s",
		     without_source, example->path ?: example->name);
	first = (const struct covered_function *)known->data;
	for (size_t start = 0, end = 0; start < known->len; start = end) {
		while (end < known->len && !strcmp(first[end].path, first[start].path))
			end++;
		put_file(out, first + start, first + end);
	}
}
