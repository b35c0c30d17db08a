/* export.c: writes the trace for another viewer. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "model/merge.h"
#include "model/values.h"
#include "view/export.h"
#include "view/verbs.h"

void describe_event(const struct dump *dump, const struct event *event, char *text, size_t size)
{
	char arguments[4 * VALUE_SIZE];
	char result[VALUE_SIZE];
	struct cw_line line = {
		.kind = event->kind,
		.name = dump_function(dump, event->function)->name,
		.other = dump_function(dump, event->caller)->name,
		.number = event->number,
		.extras = event->extras,
		.clock_hz = dump->clock_hz,
		.arguments = arguments,
		.result = result,
	};
	size_t length;

	format_arguments(dump, event, arguments, sizeof(arguments));
	format_result(dump, event, result);
	if (event->kind == CW_LINE_WAKE)
		line.name = dump_thread_name(dump, event->number);
	if (event->kind == CW_LINE_BLOCK || event->kind == CW_LINE_PROBE) {
		(event->kind == CW_LINE_BLOCK ? format_object : format_place)(dump, event, result);
		line.other = result;
	}
	if (event->kind == CW_LINE_ORPHAN)
		snprintf(text, size, "%s: its entry is not in the trace", line.name);
	else if (event->kind == CW_LINE_UNWOUND)
		snprintf(text, size, "%s: left without returning", line.name);
	else if (event_is_a_return(event))
		snprintf(text, size, "%s: not timed, as its clock is in doubt", line.name);
	else if (event->kind == CW_LINE_UNHOOKED)
		snprintf(text, size, "%s: not timed, as the shadow stack is full", line.name);
	else
		cw_format_event(text, size, &line);

	/* `show` writes these as C comments, and a viewer needs only the words. */
	length = strlen(text);
	if (length > strlen("/*  */") && !strncmp(text, "/* ", strlen("/* "))) {
		text[length - strlen(" */")] = '\0';
		memmove(text, text + strlen("/* "), length - strlen("/*  */") + 1);
	}
}

static const struct ring *last_ring(const struct dump *dump)
{
	return &g_array_index(dump->rings, struct ring, dump->rings->len - 1);
}

unsigned export_cpu(const struct dump *dump, const struct ring *ring)
{
	return last_ring(dump)->cpu < 64 ? ring->cpu : (unsigned)ring->cpu_index;
}

unsigned export_cpu_count(const struct dump *dump)
{
	return dump->rings->len ? export_cpu(dump, last_ring(dump)) + 1 : 1;
}

static void check_trace(struct dump *dump)
{
	dump_count(dump);
	if (dump->tallies->len && !dump_counts(dump, ALL_CPUS).made)
		die("this dump holds a profile and no trace; `callwake report` reads it");
	if (dump_counts(dump, ALL_CPUS).lost)
		warn("%lu events were lost; the export says so", dump_counts(dump, ALL_CPUS).lost);
}

int verb_export(int argc, char **argv)
{
	static const char *const formats[] = { "perfetto", "trace-dat", "folded", "lcov", NULL };
	static void (*const writers[])(const struct selection *selection,
				       FILE *out) = { export_perfetto, export_trace_dat,
						      export_folded, export_lcov };
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		SELECTION_OPTIONS,
		RAW_OPTION,
		DUMP_OPTION,
		{ 0 },
	};
	const char *output = NULL;
	unsigned which_dump = 0;
	int format = -1;
	struct question question = { 0 };
	struct selection selection;
	struct dump dump;
	char **paths;
	FILE *out;

	for (int option; (option = next_option(argc, argv, "o:", options)) != -1;) {
		if (option == 'f')
			format = parse_choice("--format", optarg, formats);
		else if (option == 'D')
			which_dump = parse_dump_number(optarg);
		else if (option == 'o')
			output = optarg;
		question_take_option(&question, option, optarg);
	}
	paths = operands(argc, argv, 2);
	if (format < 0 || !output)
		die_of_usage();
	refuse_to_overwrite(output, paths[0]);
	refuse_to_overwrite(output, paths[1]);

	dump_open(&dump, paths[0], paths[1], which_dump);
	if (writers[format] != export_lcov)
		check_trace(&dump);
	else if (!dump.coverage)
		die("this dump holds nothing from `cover`");
	else if (question_needs_trace(&question))
		die("coverage has no events, so it takes only --function");
	selection = select_in(&dump, &question);
	selection.keeps_schedule = true;
	out = output_open(output);
	writers[format](&selection, out);
	output_close(out);
	selection_free(&selection);
	return dump_status(&dump);
}
