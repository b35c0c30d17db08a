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
#include "model/selection.h"
#include "model/values.h"
#include "view/around.h"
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
	struct selection selection;
	bool returns;
	bool timestamps;
	bool colour;
	bool printed_any;
	unsigned which_dump;
	GPtrArray *functions; /* these two hold patterns */
	GPtrArray *roots;
};

static const char *caller_name(const struct dump *dump, const struct event *event, char *spare,
			       size_t size)
{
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
	if (event->kind == CW_LINE_MARK)
		return CYAN;
	if (event_is_an_interrupt(event) || cw_line_is_bookkeeping(event->kind) ||
	    event->kind == CW_LINE_UNFINISHED)
		return DIM;
	return event_is_timed(event) && dump_ns(dump, event->duration) > SLOW_NS ? YELLOW : NULL;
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
		length += cw_format(text + length, LINE_SIZE - length, " (%s)",
				    kind == CW_LINE_ORPHAN ? "its entry is not in the trace"
							   : "left without returning");
	if (*line->result)
		cw_format(text + length, LINE_SIZE - length, " = %s", line->result);
}

static void print_line(const struct show *show, const struct event *event, struct cw_line *line)
{
	const char *colour = show->colour ? colour_of(&show->dump, event) : NULL;
	struct repeat repeat = selection_repeat(&show->selection, event);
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
	if (repeat.count > 1 && event->kind != CW_LINE_OPEN)
		printf(event_is_timed(event) ? " /* %lu times, %lu.%03lu us in all */"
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
	char address[24];
	struct cw_line line;

	if (!selection_shows(&show->selection, event) ||
	    (show->returns && !event_is_a_return(event)))
		return;
	format_arguments(dump, event, arguments, sizeof(arguments));
	format_result(dump, event, result);
	line = (struct cw_line){
		.kind = event->kind,
		.graph = dump->has_entries,
		.cpu = event->ring->cpu,
		.thread = dump_thread_name(dump, event->thread),
		.thread_id = event->thread,
		.time = event->time,
		.duration = event_is_timed(event) ? event->duration : CW_NO_DURATION,
		.depth = event->depth,
		.name = event->kind == CW_LINE_SWITCH ? dump_thread_name(dump, event->number)
						      : dump_function(dump, event->function)->name,
		.other = caller_name(dump, event, address, sizeof(address)),
		.number = event->number,
		.extras = event->extras,
		.clock_hz = dump->clock_hz,
		.arguments = arguments,
		.result = result,
	};
	if (event_is_timed(event) && show->returns)
		line.time = event->entered + event->duration;
	else if (event_begins_call(event))
		line.time = event->entered;
	print_line(show, event, &line);
	show->printed_any = true;
}

static const char *centre_name(const struct show *show)
{
	return show->selection.around == CW_LINE_CRASH ? "crash" : "trigger";
}

static void print_heading(struct show *show)
{
	const struct dump *dump = &show->dump;
	struct counts all = dump_counts(dump, ALL_CPUS);
	bool graph = dump->has_entries && !show->returns;

	printf("# tracer: %s\n#\n", dump->has_entries ? "function_graph" : "function");
	printf("# entries-in-buffer/entries-written: %lu/%lu   #P:%zu\n", all.kept, all.made,
	       dump->cpu_count);
	if (dump->flags & CW_DUMP_OF_PREVIOUS_BOOT)
		puts("# from before the last reset");
	array_for_each(struct ring, ring, dump->rings) {
		struct counts counts = dump_counts(dump, ring->cpu_index);

		if (ring->is_first_of_cpu && counts.lost)
			printf("# CPU %u: made %lu, kept %lu, lost %lu\n", ring->cpu, counts.made,
			       counts.kept, counts.lost);
	}
	if (show->selection.around != CW_LINE_NONE) {
		printf("#\n# At the %s:\n", centre_name(show));
		print_cpus_at(&show->dump, show->selection.centre);
	}
	if (!graph)
		puts("#\n" CW_FUNCTION_COLUMNS "\n" CW_FUNCTION_POINTERS);
	else if (!show->timestamps)
		puts("#\n" CW_GRAPH_COLUMNS "\n" CW_GRAPH_POINTERS);
	else
		printf("#\n#     TIME     %s\n#      |       %s\n", &CW_GRAPH_COLUMNS[1],
		       &CW_GRAPH_POINTERS[1]);
}

static struct time_limit parse_limit(const char *option, const char *text)
{
	return (struct time_limit){ true, *text == '+', parse_time(option, text + (*text == '+')) };
}

static void take_option(struct show *show, int option)
{
	static const char *const places[] = { "trigger", "crash", NULL };
	struct selection *selection = &show->selection;

	if (option == 'c')
		cpu_list_has(selection->cpus = optarg, 0);
	else if (option == 't')
		selection->thread = optarg;
	else if (option == 'f')
		g_ptr_array_add(show->functions, optarg);
	else if (option == 'r')
		g_ptr_array_add(show->roots, optarg);
	else if (option == 'D')
		show->which_dump = parse_dump_number(optarg);
	else if (option == '[')
		selection->from = parse_limit("--from", optarg);
	else if (option == ']')
		selection->to = parse_limit("--to", optarg);
	else if (option == '<')
		selection->min_ns = parse_time("--min", optarg);
	else if (option == '>')
		selection->max_ns = parse_time("--max", optarg);
	else if (option == 'a')
		selection->around =
			parse_choice("--around", optarg, places) ? CW_LINE_CRASH : CW_LINE_TRIGGER;
	else if (option == 'n')
		selection->context = parse_number("--context", optarg, 1, UINT32_MAX);
	selection->by_duration |= option == '<' || option == '>';
	selection->fold |= option == 'F';
	show->returns |= option == 'R';
	show->timestamps |= option == 'T' || option == 'a' || option == '[' || option == ']';
}

int verb_show(int argc, char **argv)
{
	static const struct option options[] = {
		{ "cpu", required_argument, NULL, 'c' },
		{ "thread", required_argument, NULL, 't' },
		{ "function", required_argument, NULL, 'f' },
		{ "root", required_argument, NULL, 'r' },
		{ "from", required_argument, NULL, '[' },
		{ "to", required_argument, NULL, ']' },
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
		.selection = { .max_ns = UINT64_MAX,
			       .around = CW_LINE_NONE,
			       .context = DEFAULT_CONTEXT },
		.functions = g_ptr_array_new(),
		.roots = g_ptr_array_new(),
		.colour = isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: ""),
	};
	char **paths;

	for (int option; (option = next_option(argc, argv, "", options)) != -1;)
		take_option(&show, option);
	paths = operands(argc, argv, 2);
	dump_open(&show.dump, paths[0], paths[1], show.which_dump);
	if (show.functions->len)
		show.selection.functions = dump_choose(&show.dump, show.functions);
	if (show.roots->len)
		show.selection.roots = dump_choose(&show.dump, show.roots);

	selection_prepare(&show.selection, &show.dump);
	if (show.selection.around != CW_LINE_NONE && !show.selection.centre)
		die("the trace holds no %s", centre_name(&show));
	if (show.dump.tallies->len && !dump_counts(&show.dump, ALL_CPUS).made)
		warn("this dump holds a profile and no trace; `callwake report` reads it");
	if (isatty(STDOUT_FILENO))
		progress_disable();
	print_heading(&show);
	replay_calls(&show.dump, print_event, &show);
	if (!show.printed_any && dump_counts(&show.dump, ALL_CPUS).kept)
		warn((show.returns || show.selection.by_duration) && !show.dump.has_entries
			     ? "this trace has no returns, and so no durations; record with `graph`"
			     : "nothing in the trace matches these options");
	return dump_status(&show.dump);
}
