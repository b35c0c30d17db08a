/* selection.c: decides which events `show` prints, and which calls --fold merges. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/message.h"
#include "model/merge.h"
#include "model/selection.h"

#define CALLS_PER_STEP 4096

/* One depth of one stack. */
struct level {
	uint64_t hash;	    /* of the open call, and of all that it has done */
	uint64_t last_hash; /* of the last run of calls that ended here */
	uint64_t last_call_plus_1;
};

/* What is followed for each stack. */
struct track {
	GArray *levels; /* struct level, by depth; NULL until it is needed */
	/* The depth plus 1 of a call whose callees are all shown, or all hidden; or 0. */
	unsigned in_root;
	unsigned in_repeat;
	bool selected_last;
};

/* Counts one CPU's events, for --around. */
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

/* These arrays have an element for each call, and growing them one by one would be slow. */
static GArray *with_room(GArray *by_call, uint64_t call)
{
	if (call >= by_call->len)
		g_array_set_size(by_call, (guint)call + CALLS_PER_STEP);
	return by_call;
}

static void look_ahead(const struct event *event, void *context)
{
	struct selection *selection = context;
	uint64_t ns = dump_ns(selection->dump, event->duration);

	if (!selection->events++)
		selection->start_ns = dump_ns(selection->dump, event->time);
	if (selection->by_duration && event_is_timed(event))
		*array_at(with_room(selection->fits, event->call), bool, event->call) =
			ns >= selection->min_ns && ns <= selection->max_ns;

	selection->windows[event->ring->cpu_index].seen++;
	if (event->kind == selection->around) {
		selection->centre = selection->events;
		for (size_t cpu = 0; cpu < selection->dump->cpu_count; cpu++)
			selection->windows[cpu].seen_at_centre = selection->windows[cpu].seen;
	}
}

static bool is_in_time(const struct selection *selection, const struct event *event)
{
	uint64_t ns = selection->from.is_set || selection->to.is_set
			      ? dump_ns(selection->dump, event->time)
			      : 0;

	return (!selection->from.is_set ||
		ns >= selection->from.ns + selection->from.is_relative * selection->start_ns) &&
	       (!selection->to.is_set ||
		ns <= selection->to.ns + selection->to.is_relative * selection->start_ns);
}

static bool is_in_thread(const struct selection *selection, const struct event *event)
{
	char id[16];

	if (!selection->thread)
		return true;
	snprintf(id, sizeof(id), "%u", event->thread);
	return !strcmp(id, selection->thread) ||
	       cw_glob_matches(cw_span_of(selection->thread),
			       dump_thread_name(selection->dump, event->thread));
}

/*
 * A scope runs from the entry of a call for which `begins` was set to that call's return. Says
 * whether the event is in one, counting both ends.
 */
static bool follow_scope(unsigned *scope, const struct event *event, bool begins)
{
	bool is_inside = *scope || begins;

	if (!*scope && begins && event->kind == CW_LINE_OPEN)
		*scope = event->depth + 1;
	else if (event_closes(event) && *scope == event->depth + 1)
		*scope = 0;
	return is_inside;
}

static bool is_chosen(const struct selection *selection, struct track *track,
		      const struct event *event)
{
	bool is_of_a_call = event_is_of_a_call(event);
	bool in_root =
		follow_scope(&track->in_root, event,
			     selection->roots && is_of_a_call && selection->roots[event->function]);

	if (event_is_a_loss(event))
		return true;
	if (selection->roots && !in_root)
		return false;
	if (selection->functions && !((is_of_a_call || event->kind == CW_LINE_TRIGGER) &&
				      selection->functions[event->function]))
		return false;
	return !selection->by_duration || (event->call < selection->fits->len &&
					   g_array_index(selection->fits, bool, event->call));
}

static bool is_selected(struct selection *selection, const struct event *event)
{
	struct track *track = array_at(selection->tracks, struct track, event->stack);
	struct cpu_window *window = &selection->windows[event->ring->cpu_index];
	bool shows;

	selection->events++;
	window->seen++;
	if (event->kind == CW_LINE_STACK)
		return track->selected_last;

	shows = is_chosen(selection, track, event) && is_in_time(selection, event) &&
		(is_in_thread(selection, event) || event_is_a_loss(event)) &&
		(!selection->cpus || cpu_list_has(selection->cpus, event->ring->cpu));
	if (selection->around != CW_LINE_NONE)
		shows &= window->seen + selection->context > window->seen_at_centre &&
			 window->seen <= window->seen_at_centre + selection->context &&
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

static struct level *level_at(struct selection *selection, const struct event *event, size_t depth)
{
	struct track *track = array_at(selection->tracks, struct track, event->stack);

	if (!track->levels)
		track->levels = array_new(struct level);
	return array_at(track->levels, struct level, depth);
}

/*
 * A call repeats the one before it if both did just the same, and the same lines of both are
 * selected. Any other line, such as a mark, gets a hash that matches nothing.
 */
static void look_for_repeats(const struct event *event, void *context)
{
	struct selection *selection = context;
	bool shows = is_selected(selection, event);
	bool is_call = event->call != NO_CALL;
	bool is_unique = !event_is_timed(event) && event->kind != CW_LINE_CALL;
	struct repeat *repeats;
	struct level *level;

	if (event_is_an_interrupt(event) || event->kind == CW_LINE_SWITCH)
		return;
	level_at(selection, event, event->depth + 1)->last_call_plus_1 *=
		event->kind != CW_LINE_OPEN;
	level = level_at(selection, event, event->depth);
	if (event_begins_call(event)) {
		*array_at(with_room(selection->repeats, event->call), struct repeat, event->call) =
			(struct repeat){ 1, 0 };
		level->hash = mix(event->function, event->kind == CW_LINE_CALL ? event->caller : 0);
	}
	level->hash = mix(mix_values(level->hash, event->extras), shows);
	if (event->kind == CW_LINE_OPEN)
		return;

	repeats = (struct repeat *)selection->repeats->data;
	if (is_unique)
		level->hash = mix(selection->events, UINT32_MAX);
	if (is_call && level->last_call_plus_1 && level->hash == level->last_hash) {
		repeats[event->call].count = 0;
		repeats[level->last_call_plus_1 - 1].count++;
	} else {
		level->last_hash = level->hash;
		level->last_call_plus_1 = is_call ? event->call + 1 : 0;
	}
	if (is_call)
		repeats[level->last_call_plus_1 - 1].ticks += event->duration;
	if (event->depth)
		level[-1].hash = mix(level[-1].hash, level->hash);
}

static void replay_and_rewind(struct selection *selection, struct dump *dump, event_visitor *visit)
{
	replay_calls(dump, visit, selection);
	selection->events = 0;
	for (size_t cpu = 0; cpu < dump->cpu_count; cpu++)
		selection->windows[cpu].seen = 0;
}

void selection_prepare(struct selection *selection, struct dump *dump)
{
	selection->dump = dump;
	selection->fits = array_new(bool);
	selection->repeats = array_new(struct repeat);
	selection->tracks = array_new(struct track);
	selection->windows = g_new0(struct cpu_window, dump->cpu_count);
	if (selection->by_duration || selection->around != CW_LINE_NONE ||
	    selection->from.is_relative || selection->to.is_relative)
		replay_and_rewind(selection, dump, look_ahead);
	if (selection->fold)
		replay_and_rewind(selection, dump, look_for_repeats);
	if (!dump->is_counted)
		dump_count(dump);
}

bool selection_shows(struct selection *selection, const struct event *event)
{
	bool shows = is_selected(selection, event);
	struct track *track = &g_array_index(selection->tracks, struct track, event->stack);
	bool in_repeat =
		follow_scope(&track->in_repeat, event,
			     event_begins_call(event) && !selection_repeat(selection, event).count);

	return shows && (!in_repeat || event_is_a_loss(event));
}
