/* choose.c: chooses sites, by pattern or by number. */
#include <callwake.h>

#include "base/error.h"
#include "base/header.h"
#include "base/image.h"
#include "base/print.h"
#include "format/pattern.h"
#include "format/span.h"
#include "patch/text.h"
#include "site/site.h"
#include "symbol/choose.h"
#include "symbol/names.h"

/* What a pattern came across. */
struct matches {
	struct cw_selection *selection;
	const struct cw_range *only; /* looks nowhere else, if this is set */
	bool exact;
	bool modules;
	bool sites;
	uintptr_t function;
	size_t functions;
	uintptr_t folded; /* one whose site serves a different function too */

	/* Counted apart: static ones without a site, such as the library's own. */
	uintptr_t private_function;
	size_t private_functions;
};

bool cw_patterns_name_modules(struct cw_span patterns)
{
	return cw_find_module_mark(patterns) < patterns.end;
}

static struct cw_span literal_start(struct cw_span glob)
{
	const char *end = glob.start;

	while (end < glob.end && *end != '*' && *end != '?' && *end != '[')
		end++;
	return (struct cw_span){ glob.start, end };
}

static void apply_by_name(const struct cw_pattern *pattern, const struct cw_table *table,
			  struct matches *matches)
{
	const struct cw_names *names = table->names;
	size_t first;
	size_t end = cw_names_starting(names, literal_start(pattern->name), &first);

	for (; first < end; first++) {
		const struct cw_name *name = &names->names[names->names[first].sorted];
		uintptr_t function = table->start + name->offset;
		struct cw_site *site;

		if (name->file == CW_NAME_IS_DATA ||
		    !cw_pattern_matches(pattern, cw_names_string(names, name->name),
					cw_names_string(names, name->file), matches->exact))
			continue;
		site = cw_site_of(function);
		if (!site && name->types & CW_NAME_IS_PRIVATE) {
			matches->private_functions += function != matches->private_function;
			matches->private_function = function;
			continue;
		}
		matches->functions += function != matches->function;
		matches->function = function;
		if (!site)
			continue;
		cw_selection_set(matches->selection, site, 1, !pattern->removes);
		matches->sites = true;
		if (name->types & CW_NAME_IS_FOLDED)
			matches->folded = function;
	}
}

static void apply_in(const struct cw_pattern *pattern, const struct cw_range *range,
		     struct matches *matches)
{
	struct cw_table table = cw_table_at(range->start, CW_NOW);

	if (!cw_pattern_matches_module(pattern, table.module))
		return;
	matches->modules = true;
	if (matches->exact || !cw_span_is(pattern->name, "*") || cw_span_size(pattern->file)) {
		apply_by_name(pattern, &table, matches);
	} else if (range->site_count) {
		cw_selection_set(matches->selection, range->sites, range->site_count,
				 !pattern->removes);
		matches->sites = true;
	}
}

/* The image's sites are numbered from 1, by address: #3,7-9. */
static int apply_numbers(struct cw_span word, struct cw_span numbers, bool removes,
			 struct matches *matches)
{
	const struct cw_range *image = &cw_ranges[0];
	uint64_t first;
	uint64_t last;

	while (cw_take_range(&numbers, &first, &last) && first && last <= image->site_count) {
		if (!matches->only)
			cw_selection_set(matches->selection, &image->sites[first - 1],
					 (size_t)(last - first + 1), !removes);
		matches->function = cw_site_function(&image->sites[first - 1]);
		matches->functions += last - first + 1;
		if (!cw_span_size(numbers))
			return 0;
		if (!cw_take_prefix(&numbers, ","))
			break;
	}
	matches->functions = 0;
	return cw_reject(word, "'%.*s' is not a list of sites, from #1 to #%zu", CW_SPAN(word),
			 image->site_count);
}

static int fail_to_match(struct cw_span word, const struct matches *matches)
{
	if (CW_GATED && (matches->functions || !cw_site_counts.usable))
		return cw_fail(CW_ENOMATCH,
			       "'%.*s' matches no function that is gated; run `callwake prepare "
			       "IMAGE --trace '%.*s'`, and load the image again",
			       CW_SPAN(word), CW_SPAN(word));
	if (matches->functions && cw_misplaced_sites)
		return cw_fail(CW_ENOMATCH,
			       "'%.*s' matches only functions that have no site; %zu were not in "
			       "place for cw_start(), so copy all code before that call",
			       CW_SPAN(word), cw_misplaced_sites);
	if (matches->functions)
		return cw_fail(CW_ENOMATCH, "'%.*s' matches only functions that have no site",
			       CW_SPAN(word));
	if (!cw_image.names->count)
		return cw_fail(CW_ENOMATCH,
			       "this image has no names; `callwake sites` turns '%.*s' "
			       "into numbers",
			       CW_SPAN(word));
	return cw_fail(CW_ENOMATCH, "no function matches '%.*s'", CW_SPAN(word));
}

static void warn_of_folding(struct cw_span word, uintptr_t function)
{
	size_t offset;

	cw_print_line("warning: '%.*s' applies to all of %s, which were folded into one function",
		      CW_SPAN(word), cw_symbol(function, &offset) ?: "?");
}

static int reject(struct cw_span word, const char *complaint)
{
	return cw_reject(word, "'%.*s' %s", CW_SPAN(word), complaint);
}

static int apply(struct cw_span word, struct cw_pattern *pattern, void *context)
{
	struct matches *matches = context;

	*matches = (struct matches){ .selection = matches->selection,
				     .only = matches->only,
				     .exact = matches->exact };
	if (cw_image.names->magic != CW_NAMES_MAGIC)
		return cw_fail(CW_EUNSUPPORTED,
			       "this image has no names: run `callwake prepare` on it");
	if (*word.start == '-')
		return cw_reject(word, "unknown option '%.*s'", CW_SPAN(word));
	if (cw_take_prefix(&pattern->name, "#"))
		return apply_numbers(word, pattern->name, pattern->removes, matches);

	for (const struct cw_range *range = cw_ranges; range < cw_ranges + CW_MAX_RANGES; range++) {
		if (range->size && (!matches->only || matches->only == range))
			apply_in(pattern, range, matches);
	}
	/* Those yield to any other match, as the firmware cannot rename the library's. */
	if (!matches->functions) {
		matches->functions = matches->private_functions;
		matches->function = matches->private_function;
	}
	if (matches->folded && !matches->exact)
		warn_of_folding(word, matches->folded);
	/* A pattern for a module that is not there waits for it. */
	if (matches->sites || matches->only || !matches->modules ||
	    (matches->functions && pattern->removes))
		return 0;
	return cw_blame(word.start, fail_to_match(word, matches));
}

static const struct cw_pattern_ops pattern_ops = { cw_next_word, apply, reject };

int cw_choose_in(struct cw_span patterns, struct cw_selection *selection,
		 const struct cw_range *only)
{
	struct matches matches = { .selection = selection, .only = only };
	struct cw_span rest = patterns;
	struct cw_span word;

	if (!cw_next_word(&rest, &word))
		return cw_reject(word, "a pattern is needed, such as '*'");
	return cw_patterns_evaluate(patterns, &pattern_ops, &matches);
}

int cw_choose(struct cw_span patterns, struct cw_selection *selection)
{
	return cw_choose_in(patterns, selection, NULL);
}

int cw_find_function(struct cw_span pattern, uintptr_t *function)
{
	struct cw_selection unused = CW_EMPTY_SELECTION(0);
	struct matches matches = { .selection = &unused, .exact = true };
	int error;

	if (!cw_span_size(pattern))
		return cw_reject(pattern, "a function's name is needed");
	error = cw_patterns_evaluate(pattern, &pattern_ops, &matches);
	if (matches.functions == 1) {
		*function = matches.function;
		return 0;
	}
	if (error)
		return error;
	error = cw_fail(CW_ENOMATCH,
			"'%.*s' matches %zu functions, not one; try file.c:name or name:mod:module",
			CW_SPAN(pattern), matches.functions);
	return cw_blame(pattern.start, error);
}
