/* command.c: the console commands, each a thin wrapper over the typed API. */
#include <callwake/editor.h>

#include "base/error.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "console/command.h"
#include "console/parse.h"
#include "console/status.h"
#include "format/span.h"
#include "record/freeze.h"
#include "symbol/findings.h"
#include "symbol/relocate.h"

#define DEFAULT_TOP	20
#define DEFAULT_CONTEXT 20
#define QUOTED_BEFORE	60 /* characters of a bad line, on each side of the mistake */
#define QUOTED_AFTER	16

struct command {
	const char *name;
	const char *arguments;
	const char *summary;
	union {
		int (*run)(void); /* if it takes no arguments */
		int (*run_with)(struct cw_span arguments);
	};
	const char *details;  /* whole lines */
	const char *keywords; /* to complete */
};

static int run_buffer(struct cw_span rest)
{
	struct cw_span arguments = rest;
	struct cw_span size;
	struct cw_span word;
	int keep = CW_KEEP_NEWEST;
	size_t bytes;
	int error;

	cw_next_word(&arguments, &size);
	error = cw_take_size(&rest, &bytes);
	if (error)
		return error;

	if (cw_next_word(&rest, &word)) {
		if (!cw_word_is(word, "--keep"))
			return cw_unknown_option(word);
		cw_next_word(&rest, &word);
		keep = cw_parse_choice(word, cw_keep_names);
	}
	error = keep < 0 ? keep : cw_expect_end(rest);
	if (error)
		return error;
	error = cw_set_buffer(bytes, (enum cw_keep)keep);
	return error == CW_EINVAL || error == CW_ENOMEM ? cw_blame(size.start, error) : error;
}

/* Leaves `count` as it is if there is none. */
static int parse_last_count(struct cw_span rest, uint64_t *count)
{
	struct cw_span word;

	if (!cw_next_word(&rest, &word))
		return 0;
	if (*word.start == '-' && cw_span_size(word) > 1 && word.start[1] == '-')
		return cw_unknown_option(word);
	return cw_parse_number(word, UINT32_MAX, count) ?: cw_expect_end(rest);
}

static bool take_option(struct cw_span *rest, const char *option)
{
	struct cw_span after = *rest;
	struct cw_span word;

	if (!cw_next_word(&after, &word) || !cw_word_is(word, option))
		return false;
	*rest = after;
	return true;
}

static int run_show(struct cw_span rest)
{
	static const char *const places[] = { "trigger", NULL };
	struct cw_span word;
	uint64_t count = 0;

	if (!take_option(&rest, "--around"))
		return parse_last_count(rest, &count) ?: cw_show(count);
	cw_next_word(&rest, &word);
	count = DEFAULT_CONTEXT;
	if (cw_parse_choice(word, places) || parse_last_count(rest, &count))
		return CW_EINVAL;
	return cw_show_around_trigger(count);
}

static int run_top(struct cw_span rest)
{
	bool is_raw = take_option(&rest, "--raw");
	struct cw_span number = rest;
	uint64_t count = DEFAULT_TOP;
	struct cw_span word;

	/* The option may also come last. */
	if (!is_raw && cw_next_word(&rest, &word) && take_option(&rest, "--raw")) {
		if (cw_expect_end(rest))
			return CW_EINVAL;
		is_raw = true;
		number = word;
	}
	return parse_last_count(number, &count) ?: (is_raw ? cw_top_raw : cw_top)((unsigned)count);
}

static int run_dump(struct cw_span rest)
{
	int (*dump)(void) = take_option(&rest, "--previous") ? cw_dump_previous : cw_dump;

	return cw_expect_end(rest) ?: dump();
}

#if CW_STREAM
static int run_stream(struct cw_span rest)
{
	static const char *const switches[] = { "off", "on", NULL };
	struct cw_span word;
	int on = cw_next_word(&rest, &word) ? cw_parse_choice(word, switches) : true;

	if (on < 0)
		return on;
	if (cw_expect_end(rest))
		return CW_EINVAL;
	return on ? cw_stream_start() : cw_stream_stop();
}
#endif

static int run_resume(void)
{
	int error = cw_resume() ?: cw_lock();

	if (error)
		return error;
	if (cw_is_frozen())
		cw_print_line("warning: the trace is frozen; `clear` starts a new one");
	return cw_unlock(0);
}

static int run_freeze(void)
{
	cw_freeze();
	return 0;
}

#if CW_MAXSTACK
static int run_maxstack(struct cw_span patterns)
{
	return cw_lock() ?: cw_unlock(cw_maxstack_matching(patterns));
}
#endif

#if CW_COVER
static int run_cover(struct cw_span patterns)
{
	return cw_lock() ?: cw_unlock(cw_cover_matching(patterns));
}
#endif

static int run_help(struct cw_span rest);

#define SELECTIONS                                                                    \
	"  --cpu LIST       only on these CPUs, such as 0,2-3\n"                      \
	"  --thread LIST    only in these threads, by glob or id; !glob takes away\n" \
	"  --no-irqs        not in interrupts\n"

static const struct command commands[] = {
	{ "list", "[PATTERN...]", "traceable functions and their state", .run_with = cw_run_list },
	{ "function", "PATTERN... [OPTION...]", "record each call and its caller",
	  .run_with = cw_run_function, "  --stack          also its whole stack\n" SELECTIONS,
	  "--stack --cpu --thread --no-irqs" },
	{ "graph", "PATTERN... [OPTION...]", "record entries and returns", .run_with = cw_run_graph,
	  "  --root PATTERN   only these functions and what they call\n"
	  "  --no-callees PATTERN  nothing that these call\n"
	  "  --budget N%      without the functions that would cost more; needs a profile\n"
	  "  --depth N        at most N levels\n"
	  "  --min TIME       only calls this long\n"
	  "  --args N         with the first N integer arguments\n"
	  "  --ret            with the result\n" SELECTIONS,
	  "--root --no-callees --budget --depth --min --args --ret --cpu --thread --no-irqs" },
	{ "profile", "PATTERN... [OPTION...]", "count calls and time in fixed memory",
	  .run_with = cw_run_profile, SELECTIONS, "--cpu --thread --no-irqs" },
	{ "top", "[N] [--raw]", "the N functions with the most time of their own",
	  .run_with = run_top, "  --raw            with the tracer's own time left in\n", "--raw" },
	{ "marks", "", "record marks, switches and interrupts alone", .run = cw_trace_marks },
#if CW_IRQSOFF
	{ "irqsoff", "", "keep the longest stretch with interrupts masked", .run = cw_irqsoff },
#endif
#if CW_WAKEUP
	{ "wakeup", "", "keep the longest wait from wake-up to running", .run = cw_wakeup },
#endif
#if CW_MAXSTACK
	{ "maxstack", "PATTERN...", "keep each thread's deepest stack", .run_with = run_maxstack },
#endif
#if CW_COVER
	{ "cover", "PATTERN...", "note which functions run; again, unhook those",
	  .run_with = run_cover },
#endif
#if CW_PROBES
	{ "probe", "PLACE [VARIABLE...]", "record each pass of a line; alone, list the probes",
	  .run_with = cw_run_probe,
	  "  PLACE            file.c:LINE, function+OFFSET, or a function and its inlined copies\n"
	  "                   The host plans it: see `callwake probe --help`\n"
	  "  probe --remove N|PLACE|all\n",
	  "--remove" },
#endif
	{ "off", "", "stop tracing; what was recorded stays", .run = cw_trace_off },
	{ "trigger", "PATTERN [CONDITION] ACTION", "act on a call; alone, list the triggers",
	  .run_with = cw_run_trigger,
	  "  CONDITION        > 200us, ret < 0, arg1 == 7, depth > 2K; also <= >= !=\n"
	  "                   a mask, as in arg2 & 0xf == 3; and several, joined by &&\n"
	  "  ACTION           freeze [--after TIME], pause, resume, stack or dump\n"
	  "  --count N        fire at most N times\n"
	  "  trigger --remove N|all\n",
	  "freeze pause resume stack dump ret depth --after --count --remove" },
	{ "pause", "", "stop recording for now", .run = cw_pause },
	{ "resume", "", "go on recording", .run = run_resume },
	{ "freeze", "", "stop recording until `clear`", .run = run_freeze },
	{ "clear", "", "empty the buffers, the profile and the findings", .run = cw_clear },
	{ "status", "", "what is traced, kept and lost", .run = cw_print_status },
	{ "buffer", "SIZE [--keep newest|oldest]", "new, empty buffers of SIZE per CPU, such as 4M",
	  .run_with = run_buffer, .keywords = "--keep newest oldest" },
	{ "show", "[--around trigger] [N]", "the trace, or N records of it, as text",
	  .run_with = run_show, .keywords = "--around trigger" },
	{ "dump", "[--previous]", "the trace, or the last boot's, for the host tool",
	  .run_with = run_dump, .keywords = "--previous" },
#if CW_STREAM
	{ "stream", "on|off", "send the trace while it is made", .run_with = run_stream,
	  .keywords = "on off" },
#endif
#if CW_HOOKS && !CW_PRODUCTION
	{ "redirect", "F G", "send every call of F to G", .run_with = cw_run_redirect },
	{ "fail", "F --return V [--nth N]", "make calls of F, or the Nth, return V",
	  .run_with = cw_run_fail, .keywords = "--return --nth" },
	{ "restore", "F", "undo either", .run_with = cw_run_restore },
#endif
#if CW_SMP && !CW_GATED
	{ "patch", "[SETTING VALUE]", "how the text is changed", .run_with = cw_run_patch,
	  "  protocol swap|trap|rendezvous  the lightest one that a batch may use\n"
	  "  arming boot|demand             whether idle sites hold plain nops\n"
	  "  timeout MS                     the limit of any one wait\n"
	  "  qemu-rewrite on|off            work around QEMU's stale translations\n"
	  "  log SIZE|off                   log every change, for `callwake text`\n",
	  "protocol swap trap rendezvous arming boot demand timeout qemu-rewrite log on off" },
#endif
#if CW_SELFTEST
	{ "selftest", "", "check the port", .run = cw_selftest },
#endif
	{ "help", "[COMMAND]", "explain a command", .run_with = run_help },
};

const char *cw_command_name(size_t index)
{
	return index < CW_COUNT(commands) ? commands[index].name : NULL;
}

static const struct command *find_command(struct cw_span name)
{
	for (size_t i = 0; i < CW_COUNT(commands); i++) {
		if (cw_word_is(name, commands[i].name))
			return &commands[i];
	}
	return NULL;
}

static bool takes_patterns(const struct command *command)
{
	return cw_glob_matches(cw_span_of("*PATTERN*"), command->arguments);
}

const char *cw_command_keywords(struct cw_span name, bool *takes_functions)
{
	const struct command *command = find_command(name);

	*takes_functions = !command || takes_patterns(command) || *command->arguments == 'F';
	return command && command->keywords ? command->keywords : "";
}

bool cw_is_command(const char *line)
{
	struct cw_span rest = cw_span_of(line);
	struct cw_span name;

	rest.end = cw_span_find(rest, ';');
	cw_next_word(&rest, &name);
	return find_command(name);
}

static int reject_command(struct cw_span name)
{
	return cw_reject(name, "unknown command '%.*s'; try 'help'", CW_SPAN(name));
}

static void explain(const struct command *command)
{
	cw_print_line("%-8s %-28s %s", command->name, command->arguments, command->summary);
}

static void explain_patterns(void)
{
	cw_print_line("Patterns apply from left to right. They are globs (* ? [a-z]); !glob takes");
	cw_print_line(
		"away; file.c:glob and glob:mod:name narrow. For example: graph str* !strlen");
}

static int run_help(struct cw_span rest)
{
	const struct command *command;
	struct cw_span word;

	if (!cw_next_word(&rest, &word)) {
		for (size_t i = 0; i < CW_COUNT(commands); i++)
			explain(&commands[i]);
		explain_patterns();
		return 0;
	}

	command = find_command(word);
	if (!command)
		return reject_command(word);
	if (cw_expect_end(rest))
		return CW_EINVAL;
	explain(command);
	if (command->details && cw_system.port)
		cw_write(command->details, cw_span_size(cw_span_of(command->details)));
	if (takes_patterns(command))
		explain_patterns();
	return 0;
}

static void point_at_mistake(struct cw_span line)
{
	const char *place = cw_system.port ? cw_this_thread()->error_place : NULL;

	if ((uintptr_t)place < (uintptr_t)line.start || (uintptr_t)place > (uintptr_t)line.end)
		return;
	if (place - line.start > QUOTED_BEFORE)
		line.start = place - QUOTED_BEFORE;
	if (line.end - place > QUOTED_AFTER + QUOTED_BEFORE - (place - line.start))
		line.end = line.start + QUOTED_BEFORE + QUOTED_AFTER;
	cw_print_line("  %.*s", CW_SPAN(line));
	cw_print_line("  %*s^", (int)(place - line.start), "");
}

static int run_one(struct cw_span rest)
{
	const struct command *command;
	struct cw_span name;
	int error;

	if (!cw_next_word(&rest, &name))
		return 0;
	command = find_command(name);
	if (!command) {
		error = reject_command(name);
		cw_print_line("error: %s", cw_last_error());
		return error;
	}

	error = *command->arguments ? command->run_with(rest) : cw_expect_end(rest) ?: command->run();
	if (error)
		cw_print_line("error: %s: %s", command->name, cw_last_error());
	return error;
}

static int refuse_commands(void)
{
	static const char message[] = "error: this library was built without CW_CONSOLE\n";

	if (cw_system.port)
		cw_write(message, sizeof(message) - 1);
	return cw_left_out(CW_CONSOLE);
}

int cw_command(const char *line)
{
	struct cw_span whole = cw_span_of(line);

	if (!line)
		return cw_fail(CW_EINVAL, "no command line");
	if (!CW_CONSOLE)
		return *line ? refuse_commands() : 0;
	if (CW_RELOCATION && cw_has_moved() && cw_follow_move_unasked()) {
		cw_print_line("error: %s", cw_last_error());
		return CW_EUNSUPPORTED;
	}
	while (cw_span_size(whole) && (whole.end[-1] == '\n' || whole.end[-1] == '\r'))
		whole.end--;
	if (cw_span_size(whole) > CW_MAX_COMMAND_LINE) {
		int error = cw_reject_at(line + CW_MAX_COMMAND_LINE,
					 "a line holds at most %u characters", CW_MAX_COMMAND_LINE);

		cw_print_line("error: %s", cw_last_error());
		point_at_mistake(whole);
		return error;
	}

	for (struct cw_span rest = whole; rest.start < rest.end;) {
		const char *end = cw_span_find(rest, ';');
		int error = run_one((struct cw_span){ rest.start, end });

		if (error) {
			point_at_mistake(whole);
			return error;
		}
		rest.start = end < rest.end ? end + 1 : end;
	}
	return 0;
}
