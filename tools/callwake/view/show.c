/* show.c: the trace, laid out as ftrace lays it out. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/message.h"
#include "base/options.h"
#include "format/printf.h"
#include "model/values.h"
#include "view/around.h"
#include "view/focus.h"
#include "view/overhead.h"
#include "view/verbs.h"

#define LINE_SIZE	4096
#define DEFAULT_CONTEXT 20
#define SLOW_NS		100000

#define BOLD_RED "1;31"
#define YELLOW	 "33"
#define CYAN	 "36"
#define DIM	 "2"

struct show {
	struct dump dump;
	struct question question;
	struct selection selection;
	struct focus focus;
	bool returns;
	bool timestamps;
	bool colour;
	bool printed_any;
	unsigned which_dump;
};

static const char *caller_name(const struct dump *dump, const struct event *event, char *spare,
			       size_t size)
{
	if (event->kind == CW_LINE_BLOCK || event->kind == CW_LINE_PROBE) {
		(event->kind == CW_LINE_BLOCK ? format_object : format_place)(dump, event, spare);
		return spare;
	}
	if (event->caller != dump_nameless(dump) || !event->caller_address)
		return dump_function(dump, event->caller)->name;
	snprintf(spare, size, "0x%lx", event->caller_address);
	return spare;
}

static const char *colour_of(const struct dump *dump, const struct event *event)
{
	if (event->kind == CW_LINE_TRIGGER || event->kind == CW_LINE_CRASH ||
	    event_is_a_loss(event))
		return BOLD_RED;
	if (event->kind == CW_LINE_MARK || event->kind == CW_LINE_PROBE)
		return CYAN;
	if (event_is_an_interrupt(event) || cw_line_is_bookkeeping(event->kind) ||
	    event->kind == CW_LINE_UNFINISHED || event->kind == CW_LINE_WAKE ||
	    event->kind == CW_LINE_BLOCK)
		return DIM;
	return event_has_duration(event) && dump_ns(dump, event->duration) > SLOW_NS ? YELLOW
										     : NULL;
}

static const char *why_untimed(enum cw_line_kind kind)
{
	if (kind == CW_LINE_ORPHAN)
		return "its entry is not in the trace";
	return kind == CW_LINE_UNWOUND ? "left without returning" : "its clock is in doubt";
}

/* For --returns: the line of a call, followed by what is known of its length. */
static void format_return(char *text, struct cw_line *line)
{
	uint64_t ns = cw_ticks_to_ns(line->duration, line->clock_hz);
	enum cw_line_kind kind = line->kind;
	size_t length;

	line->kind = CW_LINE_CALL;
	line->graph = false;
	length = cw_format_line(text, LINE_SIZE, line);
	line->kind = kind;
	if (line->duration != CW_NO_DURATION)
		length += cw_format(text + length, LINE_SIZE - length, " %lu.%03lu us", ns / 1000,
				    ns % 1000);
	else
		length += cw_format(text + length, LINE_SIZE - length, " (%s)", why_untimed(kind));
	if (*line->result)
		cw_format(text + length, LINE_SIZE - length, " = %s", line->result);
}

static void print_line(const struct show *show, const struct event *event, struct cw_line *line)
{
	const char *colour = show->colour ? colour_of(&show->dump, event) : NULL;
	struct repeat repeat = focus_repeat(&show->focus, event);
	uint64_t ns = dump_ns(&show->dump, repeat.ticks);
	char text[LINE_SIZE];

	if (show->returns)
		format_return(text, line);
	else
		cw_format_line(text, sizeof(text), line);

	if (colour)
		printf("\033[%sm", colour);
	if (show->timestamps && line->graph && line->kind != CW_LINE_STACK) {
		uint64_t us = dump_ns(&show->dump, line->time) / 1000;

		printf("%5lu.%06lu | ", us / 1000000, us % 1000000);
	}
	/* A name that was cut to fit its column may end in half a character. */
	fputs_unlocked(mend_utf8(text), stdout);
	if (event->is_reopened)
		fputs(" /* in progress */", stdout);
	if (repeat.count > 1 && event->kind != CW_LINE_OPEN)
		printf(event_has_duration(event) ? " /* %lu times, %lu.%03lu us in all */"
						 : " /* %lu times */",
		       repeat.count, ns / 1000, ns % 1000);
	fputs_unlocked(colour ? "\033[m\n" : "\n", stdout);
}

static void print_event(const struct event *event, void *context)
{
	struct show *show = context;
	const struct dump *dump = &show->dump;
	char arguments[LINE_SIZE / 2];
	char result[VALUE_SIZE];
	char address[VALUE_SIZE];
	struct cw_line line;

	if (!focus_shows(&show->focus, event) || (show->returns && !event_is_a_return(event)))
		return;
	/* That a call goes on past the slice needs no line, nor that records are missing there. */
	if ((event->kind == CW_LINE_UNFINISHED || event->kind == CW_LINE_HOLE) &&
	    event->time == show->selection.limits.to)
		return;
	format_arguments(dump, event, arguments, sizeof(arguments));
	format_result(dump, event, result);
	/* Overloads differ by their arguments, or failing those, by the types. */
	if (!*arguments && event->kind != CW_LINE_SWITCH && event->kind != CW_LINE_PROBE)
		g_strlcpy(arguments, dump_function(dump, event->function)->parameter_types ?: "",
			  sizeof(arguments));
	line = (struct cw_line){
		.kind = event->kind,
		.graph = dump->has_entries,
		.cpu = event->ring->cpu,
		.thread = dump_thread_name(dump, event->thread),
		.thread_id = event->thread,
		.time = event->time,
		.duration = event->duration,
		.depth = event->depth,
		.name = cw_line_names_thread(event->kind)
				? dump_thread_name(dump, event->number)
				: dump_function(dump, event->function)->name,
		.other = caller_name(dump, event, address, sizeof(address)),
		.number = event->number,
		.extras = event->extras,
		.clock_hz = dump->clock_hz,
		.arguments = arguments,
		.result = result,
	};
	if (event_has_duration(event) && show->returns)
		line.time = event->ended;
	else if (event_begins_call(event))
		line.time = event->entered;
	print_line(show, event, &line);
	show->printed_any = true;
}

static const char *centre_name(const struct show *show)
{
	return show->focus.around == CW_LINE_CRASH ? "crash" : "trigger";
}

static void print_heading(struct show *show)
{
	const struct dump *dump = &show->dump;
	struct counts all = dump_counts(dump, ALL_CPUS);
	bool graph = dump->has_entries && !show->returns;
	g_autofree char *cost = describe_cost_per_call(dump);

	printf("# tracer: %s\n#\n", dump->has_entries ? "function_graph" : "function");
	printf("# entries-in-buffer/entries-written: %lu/%lu   #P:%zu\n", all.kept, all.made,
	       dump->cpu_count);
	if (cost)
		printf("# %s\n", cost);
	if (dump->flags & CW_DUMP_OF_PREVIOUS_BOOT)
		puts("# from before the last reset");
	array_for_each(struct ring, ring, dump->rings) {
		struct counts counts = dump_counts(dump, ring->cpu_index);

		if (ring->is_first_of_cpu && counts.lost)
			printf("# CPU %u: made %lu, kept %lu, lost %lu\n", ring->cpu, counts.made,
			       counts.kept, counts.lost);
	}
	if (show->focus.around != CW_LINE_NONE) {
		printf("#\n# At the %s:\n", centre_name(show));
		print_cpus_at(&show->dump, show->selection.limits, show->focus.centre);
	}
	if (!graph)
		puts("#\n" CW_FUNCTION_COLUMNS "\n" CW_FUNCTION_POINTERS);
	else if (!show->timestamps)
		puts("#\n" CW_GRAPH_COLUMNS "\n" CW_GRAPH_POINTERS);
	else
		printf("#\n#     TIME     %s\n#      |       %s\n", &CW_GRAPH_COLUMNS[1],
		       &CW_GRAPH_POINTERS[1]);
}

static void take_option(struct show *show, int option)
{
	static const char *const places[] = { "trigger", "crash", NULL };
	struct focus *focus = &show->focus;

	if (option == 'D')
		show->which_dump = parse_dump_number(optarg);
	else if (option == '<')
		focus->min_ns = parse_time("--min", optarg);
	else if (option == '>')
		focus->max_ns = parse_time("--max", optarg);
	else if (option == 'a')
		focus->around =
			parse_choice("--around", optarg, places) ? CW_LINE_CRASH : CW_LINE_TRIGGER;
	else if (option == 'n')
		focus->context = parse_number("--context", optarg, 1, UINT32_MAX);
	question_take_option(&show->question, option, optarg);
	focus->by_duration |= option == '<' || option == '>';
	focus->fold |= option == 'F';
	show->returns |= option == 'R';
	show->timestamps |= option == 'T' || option == 'a' || option == OPTION_FROM ||
			    option == OPTION_TO || option == OPTION_WORST;
}

int verb_show(int argc, char **argv)
{
	static const struct option options[] = {
		SELECTION_OPTIONS,
		{ "min", required_argument, NULL, '<' },
		{ "max", required_argument, NULL, '>' },
		{ "around", required_argument, NULL, 'a' },
		{ "context", required_argument, NULL, 'n' },
		{ "fold", no_argument, NULL, 'F' },
		{ "returns", no_argument, NULL, 'R' },
		{ "time", no_argument, NULL, 'T' },
		DUMP_OPTION,
		{ 0 },
	};
	struct show show = {
		.focus = { .max_ns = UINT64_MAX,
			   .around = CW_LINE_NONE,
			   .context = DEFAULT_CONTEXT },
		.colour = isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: ""),
	};
	char **paths;

	for (int option; (option = next_option(argc, argv, "", options)) != -1;)
		take_option(&show, option);
	paths = operands(argc, argv, 2);
	dump_open(&show.dump, paths[0], paths[1], show.which_dump);
	show.selection = select_in(&show.dump, &show.question);
	focus_prepare(&show.focus, &show.selection);
	if (show.focus.around != CW_LINE_NONE && !show.focus.centre)
		die("the trace holds no %s", centre_name(&show));
	if (show.dump.tallies->len && !dump_counts(&show.dump, ALL_CPUS).made)
		warn("this dump holds a profile and no trace; `callwake report` reads it");
	if (isatty(STDOUT_FILENO))
		progress_disable();
	print_heading(&show);
	replay_selected(&show.selection, print_event, &show);
	if (!show.printed_any && dump_counts(&show.dump, ALL_CPUS).kept)
		warn((show.returns || show.focus.by_duration) && !show.dump.has_entries
			     ? "this trace has no returns, and so no durations; record with `graph`"
			     : "nothing in the trace matches these options");
	return dump_status(&show.dump);
}
