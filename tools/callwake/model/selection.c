/* selection.c: picks events by their time, CPU, thread and function. */
#include <glib.h>

#include "base/array.h"
#include "base/message.h"
#include "base/options.h"
#include "model/merge.h"
#include "model/selection.h"
#include "model/slice.h"

/* What is followed for each stack. */
struct track {
	unsigned in_root;
	bool selected_last;
	uint32_t judged_plus_1; /* the thread that `is_chosen` is of */
	bool is_chosen;
};

struct picking {
	const struct selection *selection;
	GArray *tracks; /* struct track, by stack */
	event_visitor *visit;
	void *context;
};

/* In the order of enum cw_peak_kind. */
static const char *const stretch_names[] = { "irqsoff", "wakeup", NULL };

static bool cpu_list_has(const char *list, unsigned cpu)
{
	struct cw_span rest = cw_span_of(list);
	bool is_list = false;
	bool found = false;
	struct cw_span item;

	while (cw_next_item(&rest, &item)) {
		uint64_t first;
		uint64_t last;

		is_list = cw_take_range(&item, &first, &last) && !cw_span_size(item);
		if (!is_list)
			break;
		found |= cpu >= first && cpu <= last;
	}
	if (!is_list)
		die("--cpu takes a list, such as 0,2-3, not '%s'", list);
	return found;
}

static struct time_limit parse_limit(const char *option, const char *text)
{
	return (struct time_limit){ true, *text == '+', parse_time(option, text + (*text == '+')) };
}

static void add_item(GString **list, const char *item)
{
	if (*list)
		g_string_append_printf(*list, ",%s", item);
	else
		*list = g_string_new(item);
}

static void add_pattern(GPtrArray **patterns, char *pattern)
{
	if (!pattern[strspn(pattern, " \t,")])
		die("no function matches '%s'", pattern);
	*patterns = *patterns ?: g_ptr_array_new();
	g_ptr_array_add(*patterns, pattern);
}

void question_take_option(struct question *question, int option, char *argument)
{
	if (option == OPTION_FROM) {
		question->from = parse_limit("--from", argument);
	} else if (option == OPTION_TO) {
		question->to = parse_limit("--to", argument);
	} else if (option == OPTION_CPU) {
		cpu_list_has(argument, 0);
		add_item(&question->cpus, argument);
	} else if (option == OPTION_THREAD) {
		add_item(&question->threads, argument);
	} else if (option == OPTION_ROOT || option == OPTION_FUNCTION) {
		add_pattern(option == OPTION_ROOT ? &question->roots : &question->functions,
			    argument);
	} else if (option == OPTION_WORST) {
		question->has_worst = true;
		question->worst =
			(enum cw_peak_kind)parse_choice("--worst", argument, stretch_names);
	}
	question->is_raw |= option == OPTION_RAW;
}

bool question_needs_trace(const struct question *question)
{
	return question->from.is_set || question->to.is_set || question->cpus ||
	       question->threads || question->roots || question->has_worst;
}

/* The first tick that is at least so many nanoseconds. */
static uint64_t first_tick_at(const struct dump *dump, unsigned __int128 ns)
{
	unsigned __int128 ticks = (ns * dump->clock_hz + 999999999) / 1000000000;

	return (uint64_t)MIN(ticks, UINT64_MAX);
}

static struct limits limits_of_worst(struct dump *dump, const struct question *question)
{
	const char *name = stretch_names[question->worst];
	struct limits limits = { .is_raw = question->is_raw };

	if (question->from.is_set || question->to.is_set || question->cpus)
		die("--worst chooses the time and the CPU, so it takes no --from, --to or --cpu");
	if (!dump_worst(dump, question->worst))
		die("the dump holds nothing from `%s`", name);
	if (!find_worst(dump, question->worst, &limits))
		die("the records of the worst `%s` are not in the dump; was its buffer full?",
		    name);
	return limits;
}

static struct limits find_limits(struct dump *dump, const struct question *question)
{
	const struct time_limit *from = &question->from;
	const struct time_limit *to = &question->to;
	unsigned __int128 start_ns =
		from->is_relative || to->is_relative ? dump_ns(dump, dump_first_time(dump)) : 0;
	struct limits limits = NO_LIMITS;

	limits.is_raw = question->is_raw;
	if (from->is_set)
		limits.from = first_tick_at(dump, from->ns + from->is_relative * start_ns);
	if (to->is_set)
		limits.to = first_tick_at(dump, to->ns + to->is_relative * start_ns + 1) - 1;
	if (limits.from > limits.to + (limits.to < UINT64_MAX))
		die("--from is later than --to; +TIME counts from the start of the trace");
	if (question->cpus) {
		bool *cpus = g_new0(bool, dump->cpu_count + 1);

		array_for_each(struct ring, ring, dump->rings)
			cpus[ring->cpu_index] = cpu_list_has(question->cpus->str, ring->cpu);
		limits.cpus = cpus;
	}
	return limits;
}

struct selection select_in(struct dump *dump, const struct question *question)
{
	return (struct selection){
		.dump = dump,
		.limits = question->has_worst ? limits_of_worst(dump, question)
					      : find_limits(dump, question),
		.threads = question->threads ? question->threads->str : NULL,
		.roots = question->roots ? dump_choose(dump, question->roots) : NULL,
		.functions = question->functions ? dump_choose(dump, question->functions) : NULL,
	};
}

void selection_free(struct selection *selection)
{
	g_free((bool *)selection->limits.cpus);
	g_free(selection->roots);
	g_free(selection->functions);
}

bool follow_scope(unsigned *scope, const struct event *event, bool begins)
{
	bool is_inside = *scope || begins;

	if (!*scope && begins && event->kind == CW_LINE_OPEN)
		*scope = event->depth + 1;
	else if (event_closes(event) && *scope == event->depth + 1)
		*scope = 0;
	return is_inside;
}

static bool is_in_thread(const struct selection *selection, struct track *track,
			 const struct event *event)
{
	if (selection->threads && track->judged_plus_1 != event->thread + 1) {
		track->judged_plus_1 = event->thread + 1;
		track->is_chosen =
			cw_list_has_thread(cw_span_of(selection->threads), event->thread,
					   dump_thread_name(selection->dump, event->thread));
	}
	return !selection->threads || track->is_chosen;
}

static bool is_in_calls(const struct selection *selection, struct track *track,
			const struct event *event)
{
	bool is_of_a_call = event_is_of_a_call(event);

	if (selection->roots && !follow_scope(&track->in_root, event,
					      is_of_a_call && selection->roots[event->function]))
		return false;
	return !selection->functions ||
	       ((is_of_a_call || event->kind == CW_LINE_TRIGGER || event->kind == CW_LINE_PROBE) &&
		selection->functions[event->function]);
}

static void pick(const struct event *event, void *context)
{
	struct picking *picking = context;
	const struct selection *selection = picking->selection;
	struct track *track = array_at(picking->tracks, struct track, event->stack);
	bool in_thread = is_in_thread(selection, track, event);
	bool is_selected = track->selected_last;

	/* A stack goes with its call. */
	if (event->kind != CW_LINE_STACK)
		is_selected = event->kind != CW_LINE_NONE && is_in_calls(selection, track, event) &&
			      in_thread;
	track->selected_last = is_selected;

	if (is_selected || event_is_a_loss(event) ||
	    (selection->keeps_schedule && cw_line_is_bookkeeping(event->kind)))
		picking->visit(event, picking->context);
	else if (selection->keeps_run_time && in_thread)
		visit_run_time(event, picking->visit, picking->context);
}

struct findings replay_selected(const struct selection *selection, event_visitor *visit,
				void *context)
{
	g_autoptr(GArray) tracks = array_new(struct track);
	struct picking picking = { selection, tracks, visit, context };
	struct limits limits = selection->limits;

	if (limits.from || limits.to < UINT64_MAX || limits.cpus)
		return replay_slice(selection->dump, limits, pick, &picking);
	if (selection->threads || selection->roots || selection->functions)
		return replay_calls(selection->dump, limits, pick, &picking);
	return replay_calls(selection->dump, limits, visit, context);
}
