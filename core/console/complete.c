/* complete.c: finds the commands, options and functions that a half-typed word may become. */
#include "base/header.h"
#include "base/lock.h"
#include "base/print.h"
#include "console/command.h"
#include "console/complete.h"
#include "format/span.h"
#include "patch/text.h"
#include "site/site.h"
#include "symbol/names.h"

#define MAX_LISTED 40

struct search {
	struct cw_span word;
	struct cw_completion *found;
	struct cw_span previous;
	bool print;
};

static void offer(struct search *search, struct cw_span candidate)
{
	struct cw_completion *found = search->found;
	struct cw_span rest = candidate;
	size_t typed = cw_span_size(search->word);
	size_t same = 0;

	if (cw_span_size(rest) < typed || cw_spans_equal(rest, search->previous) ||
	    !cw_spans_equal(search->word, (struct cw_span){ rest.start, rest.start + typed }))
		return;
	search->previous = candidate;
	rest.start += typed;
	if (!found->count++)
		found->common = rest;
	while (same < cw_span_size(found->common) && same < cw_span_size(rest) &&
	       found->common.start[same] == rest.start[same])
		same++;
	found->common.end = found->common.start + same;
	if (search->print && found->count <= MAX_LISTED)
		cw_print_line("  %.*s", CW_SPAN(candidate));
}

static void offer_functions(struct search *search, const struct cw_range *range)
{
	struct cw_table table = cw_table_at(range->start, CW_NOW);
	size_t first;
	size_t end = cw_names_starting(table.names, search->word, &first);

	for (; first < end; first++) {
		const struct cw_name *name = &table.names->names[table.names->names[first].sorted];

		if (name->file != CW_NAME_IS_DATA && cw_site_of(table.start + name->offset))
			offer(search, cw_span_of(cw_names_string(table.names, name->name)));
	}
}

/* `before` holds the arguments up to the word. */
static void offer_arguments(struct search *search, struct cw_span command, struct cw_span before)
{
	bool is_option = cw_span_size(search->word) && *search->word.start == '-';
	bool starts_a_word = search->word.start[-1] == ' ';
	bool wants_function;
	struct cw_span keywords = cw_span_of(cw_command_keywords(command, &wants_function));
	struct cw_span word;

	/* A trigger's pattern is followed by a condition or an action. */
	if (cw_span_is(command, "trigger") && starts_a_word && cw_next_word(&before, &word))
		wants_function = false;

	if (is_option || !wants_function) {
		while (cw_next_word(&keywords, &word))
			offer(search, word);
	} else if (!cw_lock()) {
		for (size_t i = 0; i < CW_MAX_RANGES; i++) {
			if (cw_ranges[i].size)
				offer_functions(search, &cw_ranges[i]);
		}
		cw_unlock(0);
	}
}

static bool ends_a_name(char c)
{
	return c == ' ' || c == ';' || c == '!' || c == ':' || c == ',';
}

void cw_complete(struct cw_completion *found, struct cw_span typed,
		 const char *const *more_commands, bool print)
{
	struct search search = { { typed.end, typed.end }, found, cw_span_of(""), print };
	struct cw_span command;
	struct cw_span first;

	*found = (struct cw_completion){ 0, cw_span_of("") };
	while (search.word.start > typed.start && !ends_a_name(search.word.start[-1]))
		search.word.start--;
	command = (struct cw_span){ search.word.start, search.word.start };
	while (command.start > typed.start && command.start[-1] != ';')
		command.start--;

	if (!cw_next_word(&command, &first) || cw_span_is(first, "help")) {
		for (size_t i = 0; cw_command_name(i); i++)
			offer(&search, cw_span_of(cw_command_name(i)));
		for (; more_commands && *more_commands; more_commands++)
			offer(&search, cw_span_of(*more_commands));
	} else {
		offer_arguments(&search, first, command);
	}
	if (print && found->count > MAX_LISTED)
		cw_print_line("  and %zu more", found->count - MAX_LISTED);
}
