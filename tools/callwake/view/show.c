/* show.c: the trace, laid out as ftrace lays it out. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/message.h"
#include "base/options.h"
#include "format/printf.h"
#include "model/values.h"
#include "model/view.h"
#include "view/verbs.h"

#define LINE_SIZE	4096
#define DEFAULT_CONTEXT 20
#define SLOW_NS		100000

struct show {
	struct dump dump;
	struct view view;
	bool returns;
	bool timestamps;
	bool colour;
	bool printed_any;
	char **functions;
	size_t function_count;
	char **roots;
	size_t root_count;
};

static const char *caller_name(const struct dump *dump, const struct event *event, char *spare,
			       size_t size)
{
	if (event->caller != dump_nameless(dump) || !event->caller_address)
		return dump_function(dump, event->caller)->name;
	snprintf(spare, size, "0x%lx", event->caller_address);
	return spare;
}

static const char *colour_of(const struct cw_line *line)
{
	if (line->kind == CW_LINE_TRIGGER || line->kind == CW_LINE_CRASH ||
	    line->kind == CW_LINE_HOLE || line->kind == CW_LINE_OVERRUN)
		return "1;31";
	if (line->kind == CW_LINE_MARK)
		return "36";
	if (line->kind >= CW_LINE_IRQ_ENTER && line->kind != CW_LINE_STACK)
		return "2";
	return line->duration_ns != CW_NO_DURATION && line->duration_ns > SLOW_NS ? "33" : NULL;
}

/* As a call, with what is known of its length after it. */
static void format_return(char *text, struct cw_line *line)
{
	enum cw_line_kind kind = line->kind;
	size_t length;

	line->kind = CW_LINE_CALL;
	line->graph = false;
	cw_format_line(text, LINE_SIZE, line);
	line->kind = kind;
	length = strlen(text);
	if (line->duration_ns != CW_NO_DURATION)
		length += cw_format(text + length, LINE_SIZE - length, " %lu.%03lu us",
				    line->duration_ns / 1000, line->duration_ns % 1000);
	else
		length += cw_format(text + length, LINE_SIZE - length, " (%s)",
				    kind == CW_LINE_ORPHAN ? "its entry is not in the trace"
							   : "left without returning");
	if (*line->result)
		cw_format(text + length, LINE_SIZE - length, " = %s", line->result);
}

static void print_line(const struct show *show, const struct event *event, struct cw_line *line)
{
	const char *colour = show->colour ? colour_of(line) : NULL;
	struct repeat repeat = view_repeat(&show->view, event);
	uint64_t ns = dump_ns(&show->dump, repeat.ticks);
	char text[LINE_SIZE];

	if (show->returns)
		format_return(text, line);
	else
		cw_format_line(text, sizeof(text), line);

	if (colour)
		printf("\033[%sm", colour);
	if (show->timestamps && line->graph && line->kind != CW_LINE_STACK)
		printf("%5lu.%06lu | ", line->time_ns / 1000000000,
		       line->time_ns % 1000000000 / 1000);
	/* A name that was cut to fit its column may end in half a character. */
	fputs_unlocked(mend_utf8(text), stdout);
	if (repeat.count > 1 && event->kind != CW_LINE_OPEN)
		printf(event_is_timed(event) ? " /* %lu times, %lu.%03lu us in all */"
					     : " /* %lu times */",
		       repeat.count, ns / 1000, ns % 1000);
	fputs_unlocked(colour ? "\033[m\n" : "\n", stdout);
}

static bool is_a_return(const struct event *event)
{
	return event->kind >= CW_LINE_LEAF && event->kind <= CW_LINE_UNWOUND;
}

static void print_event(const struct event *event, void *context)
{
	struct show *show = context;
	const struct dump *dump = &show->dump;
	char arguments[LINE_SIZE / 2];
	char result[VALUE_SIZE];
	char address[24];
	struct cw_line line;

	if (!view_shows(&show->view, event) || (show->returns && !is_a_return(event)))
		return;
	format_arguments(dump, event, arguments, sizeof(arguments));
	format_result(dump, event, result);
	line = (struct cw_line){
		.kind = event->kind,
		.graph = dump->has_entries,
		.cpu = event->ring->cpu,
		.thread = dump_thread_name(dump, event->thread),
		.thread_id = event->thread,
		.time_ns = dump_ns(dump, event->time),
		.duration_ns =
			event_is_timed(event) ? dump_ns(dump, event->duration) : CW_NO_DURATION,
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
		line.time_ns = dump_ns(dump, event->entered + event->duration);
	else if (event_begins_call(event))
		line.time_ns = dump_ns(dump, event->entered);
	print_line(show, event, &line);
	show->printed_any = true;
}

/* What each CPU has open, up to the event that is shown around. */
struct snapshot {
	const struct show *show;
	uint64_t events;
	struct chain {
		size_t *functions;
		size_t allocated;
		size_t depth;
	} *chains; /* by stack */
	size_t chain_count;
	struct running {
		bool is_known;
		uint32_t thread;
	} *cpus;
	size_t *stack_of; /* by thread id, plus 1 */
	size_t stack_count;
};

static void follow_chains(const struct event *event, void *context)
{
	struct snapshot *snapshot = context;
	struct chain *chain = ELEMENT(snapshot->chains, snapshot->chain_count, event->stack);

	if (++snapshot->events > snapshot->show->view.centre)
		return;
	if (event->kind == CW_LINE_OPEN)
		*ELEMENT(chain->functions, chain->allocated, event->depth) = event->function;
	chain->depth = event->depth + (event->kind == CW_LINE_OPEN);
	if (event->ring->lane != CW_LANE_MAIN || event->kind == CW_LINE_UNFINISHED)
		return;
	*ELEMENT(snapshot->stack_of, snapshot->stack_count, event->thread) = event->stack + 1;
	snapshot->cpus[event->ring->cpu_index] =
		(struct running){ true,
				  event->kind == CW_LINE_SWITCH ? event->number : event->thread };
}

static void print_running(const struct dump *dump, struct snapshot *snapshot,
			  struct running running)
{
	size_t stack = *ELEMENT(snapshot->stack_of, snapshot->stack_count, running.thread);
	const struct chain *chain = stack ? &snapshot->chains[stack - 1] : NULL;

	put_terminal_text(stdout, dump_thread_name(dump, running.thread));
	printf("-%u", running.thread);
	for (size_t i = 0; chain && i < chain->depth; i++) {
		fputs(i ? " > " : " in ", stdout);
		put_terminal_text(stdout, dump_function(dump, chain->functions[i])->name);
	}
	putchar('\n');
}

static void print_snapshot(struct show *show)
{
	struct dump *dump = &show->dump;
	struct snapshot snapshot = { .show = show,
				     .cpus = allocate(dump->cpu_count, sizeof(struct running)) };

	replay_calls(dump, follow_chains, &snapshot);
	printf("#\n# At the %s:\n", show->view.around == CW_LINE_CRASH ? "crash" : "trigger");
	for (size_t i = 0; i < dump->ring_count; i++) {
		if (!dump_starts_cpu(dump, i))
			continue;
		printf("#   CPU %u: ", dump->rings[i].cpu);
		if (snapshot.cpus[dump->rings[i].cpu_index].is_known)
			print_running(dump, &snapshot, snapshot.cpus[dump->rings[i].cpu_index]);
		else
			puts("no records");
	}
	for (size_t i = 0; i < snapshot.chain_count; i++)
		free(snapshot.chains[i].functions);
	free(snapshot.chains);
	free(snapshot.cpus);
	free(snapshot.stack_of);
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
	for (size_t i = 0; i < dump->ring_count; i++) {
		struct counts counts = dump_counts(dump, dump->rings[i].cpu_index);

		if (dump_starts_cpu(dump, i) && counts.lost)
			printf("# CPU %u: made %lu, kept %lu, lost %lu\n", dump->rings[i].cpu,
			       counts.made, counts.kept, counts.lost);
	}
	if (show->view.around != CW_LINE_NONE)
		print_snapshot(show);
	puts("#");
	for (const char *const *line = cw_line_heading(graph); *line; line++) {
		if (graph && show->timestamps)
			fputs(line == cw_line_heading(graph) ? "#     TIME     "
							     : "#      |       ",
			      stdout);
		puts(*line + (graph && show->timestamps));
	}
}

static struct time_limit parse_limit(const char *option, const char *text)
{
	return (struct time_limit){ true, *text == '+', parse_time(option, text + (*text == '+')) };
}

static void take_option(struct show *show, int option)
{
	static const char *const places[] = { "trigger", "crash", NULL };
	struct view *view = &show->view;

	if (option == 'c')
		cpu_list_has(view->cpus = optarg, 0);
	else if (option == 't')
		view->thread = optarg;
	else if (option == 'f')
		*APPEND(show->functions, show->function_count) = optarg;
	else if (option == 'r')
		*APPEND(show->roots, show->root_count) = optarg;
	else if (option == '[')
		view->from = parse_limit("--from", optarg);
	else if (option == ']')
		view->to = parse_limit("--to", optarg);
	else if (option == '<')
		view->min_ns = parse_time("--min", optarg);
	else if (option == '>')
		view->max_ns = parse_time("--max", optarg);
	else if (option == 'a')
		view->around =
			parse_choice("--around", optarg, places) ? CW_LINE_CRASH : CW_LINE_TRIGGER;
	else if (option == 'n')
		view->context = parse_number("--context", optarg, 1, UINT32_MAX);
	view->by_duration |= option == '<' || option == '>';
	view->fold |= option == 'F';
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
		.view = { .max_ns = UINT64_MAX,
			  .around = CW_LINE_NONE,
			  .context = DEFAULT_CONTEXT },
		.colour = isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: ""),
	};
	char **paths;

	for (int option; (option = next_option(argc, argv, "", options)) != -1;)
		take_option(&show, option);
	paths = operands(argc, argv, 2);
	dump_open(&show.dump, paths[0], paths[1]);
	if (show.function_count)
		show.view.functions = dump_choose(&show.dump, show.functions, show.function_count);
	if (show.root_count)
		show.view.roots = dump_choose(&show.dump, show.roots, show.root_count);

	view_prepare(&show.view, &show.dump);
	if (show.view.around != CW_LINE_NONE && !show.view.centre)
		die("the trace holds no %s",
		    show.view.around == CW_LINE_CRASH ? "crash" : "trigger");
	if (show.dump.tally_count && !dump_counts(&show.dump, ALL_CPUS).made)
		warn("this dump holds a profile and no trace; `callwake report` reads it");
	if (isatty(STDOUT_FILENO))
		progress_disable();
	print_heading(&show);
	replay_calls(&show.dump, print_event, &show);
	if (!show.printed_any && dump_counts(&show.dump, ALL_CPUS).kept)
		warn((show.returns || show.view.by_duration) && !show.dump.has_entries
			     ? "this trace has no returns, and so no durations; record with `graph`"
			     : "nothing in the trace matches these options");
	return dump_status(&show.dump);
}
