/* view.c: see view.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/message.h"
#include "model/view.h"

/* One depth of one stack. */
struct level {
	uint64_t hash;	    /* of the open call, and of all that it has done */
	uint64_t last_hash; /* of the last run of calls that ended here */
	uint64_t last_call_plus_1;
};

struct track {
	struct level *levels;
	size_t level_count;
	/* The depth plus 1 of a call whose callees are all shown, or all hidden; or 0. */
	unsigned in_root;
	unsigned in_repeat;
	bool selected_last;
};

struct cpu_window {
	uint64_t seen;
	uint64_t seen_at_centre;
};

bool cpu_list_has(const char *list, unsigned cpu)
{
	struct cw_span rest = cw_span_of(list);
	bool found = false;
	uint64_t first;
	uint64_t last;

	while (cw_take_range(&rest, &first, &last)) {
		found |= cpu >= first && cpu <= last;
		if (!cw_span_size(rest))
			return found;
		if (!cw_take_prefix(&rest, ","))
			break;
	}
	die("--cpu takes a list, such as 0,2-3, not '%s'", list);
}

static void look_ahead(const struct event *event, void *context)
{
	struct view *view = context;
	uint64_t ns = dump_ns(view->dump, event->duration);

	if (!view->events++)
		view->start_ns = dump_ns(view->dump, event->time);
	if (view->by_duration && event_is_timed(event))
		*ELEMENT(view->fits, view->fit_count, event->call) =
			ns >= view->min_ns && ns <= view->max_ns;

	view->windows[event->ring->cpu_index].seen++;
	if (event->kind == view->around) {
		view->centre = view->events;
		for (size_t cpu = 0; cpu < view->dump->cpu_count; cpu++)
			view->windows[cpu].seen_at_centre = view->windows[cpu].seen;
	}
}

static bool is_in_time(const struct view *view, const struct event *event)
{
	uint64_t ns = view->from.is_set || view->to.is_set ? dump_ns(view->dump, event->time) : 0;

	return (!view->from.is_set ||
		ns >= view->from.ns + view->from.is_relative * view->start_ns) &&
	       (!view->to.is_set || ns <= view->to.ns + view->to.is_relative * view->start_ns);
}

static bool is_in_thread(const struct view *view, const struct event *event)
{
	char id[16];

	if (!view->thread)
		return true;
	snprintf(id, sizeof(id), "%u", event->thread);
	return !strcmp(id, view->thread) ||
	       cw_glob_matches(cw_span_of(view->thread),
			       dump_thread_name(view->dump, event->thread));
}

/* Says whether the event lies in a call that `begins` one, or is its first or last line. */
static bool follow_scope(unsigned *scope, const struct event *event, bool begins)
{
	bool is_inside = *scope || begins;

	if (!*scope && begins && event->kind == CW_LINE_OPEN)
		*scope = event->depth + 1;
	else if (event_closes(event) && *scope == event->depth + 1)
		*scope = 0;
	return is_inside;
}

static bool is_about_a_loss(const struct event *event)
{
	return event->kind == CW_LINE_HOLE || event->kind == CW_LINE_OVERRUN;
}

static bool is_chosen(const struct view *view, struct track *track, const struct event *event)
{
	bool is_of_a_call = event->kind <= CW_LINE_UNHOOKED || event->kind == CW_LINE_UNFINISHED;
	bool in_root = follow_scope(&track->in_root, event,
				    view->roots && is_of_a_call && view->roots[event->function]);

	if (is_about_a_loss(event))
		return true;
	if (view->roots && !in_root)
		return false;
	if (view->functions &&
	    !((is_of_a_call || event->kind == CW_LINE_TRIGGER) && view->functions[event->function]))
		return false;
	return !view->by_duration || (event->call < view->fit_count && view->fits[event->call]);
}

static bool is_selected(struct view *view, const struct event *event)
{
	struct track *track = ELEMENT(view->tracks, view->track_count, event->stack);
	struct cpu_window *window = &view->windows[event->ring->cpu_index];
	bool shows;

	view->events++;
	window->seen++;
	if (event->kind == CW_LINE_STACK)
		return track->selected_last;

	shows = is_chosen(view, track, event) && is_in_time(view, event) &&
		(is_in_thread(view, event) || is_about_a_loss(event)) &&
		(!view->cpus || cpu_list_has(view->cpus, event->ring->cpu));
	if (view->around != CW_LINE_NONE)
		shows &= window->seen + view->context > window->seen_at_centre &&
			 window->seen <= window->seen_at_centre + view->context &&
			 event->kind != CW_LINE_UNFINISHED;
	track->selected_last = shows;
	return shows;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15;
	return (hash ^ hash >> 29) + 1;
}

static uint64_t mix_values(uint64_t hash, const struct cw_extras *extras)
{
	for (enum cw_value which = 0; extras->present && which <= CW_VALUE_RESULT; which++)
		hash = mix(hash, cw_extra(extras, which));
	return hash;
}

static struct level *level_at(struct view *view, const struct event *event, size_t depth)
{
	struct track *track = ELEMENT(view->tracks, view->track_count, event->stack);

	return ELEMENT(track->levels, track->level_count, depth);
}

/*
 * A call repeats the one before it if both did just the same, and the same lines of both are
 * selected. Anything odd is like nothing else.
 */
static void look_for_repeats(const struct event *event, void *context)
{
	struct view *view = context;
	bool shows = is_selected(view, event);
	bool is_call = event->call != NO_CALL;
	bool is_odd = !event_is_timed(event) && event->kind != CW_LINE_CALL;
	struct level *level;

	if (event->kind >= CW_LINE_IRQ_ENTER && event->kind <= CW_LINE_SWITCH)
		return;
	level_at(view, event, event->depth + 1)->last_call_plus_1 *= event->kind != CW_LINE_OPEN;
	level = level_at(view, event, event->depth);
	if (event_begins_call(event)) {
		*ELEMENT(view->repeats, view->repeat_count, event->call) = (struct repeat){ 1, 0 };
		level->hash = mix(event->function, event->kind == CW_LINE_CALL ? event->caller : 0);
	}
	level->hash = mix(mix_values(level->hash, event->extras), shows);
	if (event->kind == CW_LINE_OPEN)
		return;

	if (is_odd)
		level->hash = mix(view->events, UINT32_MAX);
	if (is_call && level->last_call_plus_1 && level->hash == level->last_hash) {
		view->repeats[event->call].count = 0;
		view->repeats[level->last_call_plus_1 - 1].count++;
	} else {
		level->last_hash = level->hash;
		level->last_call_plus_1 = is_call ? event->call + 1 : 0;
	}
	if (is_call)
		view->repeats[level->last_call_plus_1 - 1].ticks += event->duration;
	if (event->depth)
		level[-1].hash = mix(level[-1].hash, level->hash);
}

static void replay_and_rewind(struct view *view, struct dump *dump, event_visitor *visit)
{
	replay_calls(dump, visit, view);
	view->events = 0;
	for (size_t cpu = 0; cpu < dump->cpu_count; cpu++)
		view->windows[cpu].seen = 0;
}

void view_prepare(struct view *view, struct dump *dump)
{
	view->dump = dump;
	view->windows = allocate(dump->cpu_count, sizeof(*view->windows));
	if (view->by_duration || view->around != CW_LINE_NONE || view->from.is_relative ||
	    view->to.is_relative)
		replay_and_rewind(view, dump, look_ahead);
	if (view->fold)
		replay_and_rewind(view, dump, look_for_repeats);
	if (!dump->is_counted)
		dump_count(dump);
}

bool view_shows(struct view *view, const struct event *event)
{
	bool shows = is_selected(view, event);
	bool in_repeat = follow_scope(&view->tracks[event->stack].in_repeat, event,
				      event_begins_call(event) && !view_repeat(view, event).count);

	return shows && (!in_repeat || is_about_a_loss(event));
}
