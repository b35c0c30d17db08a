/* focus.c: picks calls by their length, the lines around an event, and the calls that --fold
 * merges. */
#include <glib.h>
#include <string.h>

#include "base/array.h"
#include "model/merge.h"
#include "view/focus.h"

#define CALLS_PER_STEP 4096

/* One depth of one stack. */
struct level {
	uint64_t hash;	    /* of the open call, and of all that it has done */
	uint64_t last_hash; /* of the last run of calls that ended here */
	uint64_t last_call_plus_1;
};

/* What is followed for each stack. */
struct track {
	GArray *levels;	    /* struct level, by depth; NULL until it is needed */
	unsigned in_repeat; /* a scope whose calls are all hidden */
	bool showed_last;
};

/* These arrays have an element for each call, and growing them one by one would be slow. */
static GArray *with_room(GArray *by_call, uint64_t call)
{
	if (call >= by_call->len)
		g_array_set_size(by_call, (guint)call + CALLS_PER_STEP);
	return by_call;
}

/* This sees every event, since the centre may lie outside the selection. */
static void look_ahead(const struct event *event, void *context)
{
	struct focus *focus = context;
	const struct dump *dump = focus->selection->dump;

	if (focus->by_duration && event_has_duration(event)) {
		uint64_t ns = dump_ns(dump, event->duration);

		*array_at(with_room(focus->fits, event->call), bool, event->call) =
			ns >= focus->min_ns && ns <= focus->max_ns;
	}
	focus->events++;
	focus->serials[event->ring->cpu_index] = event->serial;
	if (event->kind == focus->around) {
		focus->centre = focus->events;
		memcpy(focus->serials_at_centre, focus->serials,
		       dump->cpu_count * sizeof(uint64_t));
	}
}

static bool is_near_centre(const struct focus *focus, const struct event *event)
{
	uint64_t centre = focus->serials_at_centre[event->ring->cpu_index];

	return event->serial + focus->context > centre &&
	       event->serial <= centre + focus->context && event->kind != CW_LINE_UNFINISHED;
}

static bool is_in_focus(struct focus *focus, const struct event *event)
{
	struct track *track = array_at(focus->tracks, struct track, event->stack);
	const bool *cpus = focus->selection->limits.cpus;

	if (event->kind == CW_LINE_STACK)
		return track->showed_last;
	/* A call that was seen on one of the CPUs may end on another. */
	track->showed_last =
		(!cpus || cpus[event->ring->cpu_index]) &&
		(focus->around == CW_LINE_NONE || is_near_centre(focus, event)) &&
		(!focus->by_duration || event_is_a_loss(event) ||
		 (event->call < focus->fits->len && g_array_index(focus->fits, bool, event->call)));
	return track->showed_last;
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

static struct level *level_at(struct focus *focus, const struct event *event, size_t depth)
{
	struct track *track = array_at(focus->tracks, struct track, event->stack);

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
	struct focus *focus = context;
	bool shows = is_in_focus(focus, event);
	bool is_call = event->call != NO_CALL;
	bool is_unique = !event_has_duration(event) && event->kind != CW_LINE_CALL;
	struct repeat *repeats;
	struct level *level;

	if (event_is_an_interrupt(event) || event->kind == CW_LINE_SWITCH)
		return;
	level_at(focus, event, event->depth + 1)->last_call_plus_1 *= event->kind != CW_LINE_OPEN;
	level = level_at(focus, event, event->depth);
	if (event_begins_call(event)) {
		*array_at(with_room(focus->repeats, event->call), struct repeat, event->call) =
			(struct repeat){ 1, 0 };
		level->hash = mix(event->function, event->kind == CW_LINE_CALL ? event->caller : 0);
	}
	level->hash = mix(mix_values(level->hash, event->extras), shows);
	if (event->kind == CW_LINE_OPEN)
		return;

	repeats = (struct repeat *)focus->repeats->data;
	if (is_unique)
		level->hash = mix(++focus->events, UINT32_MAX);
	if (is_call && level->last_call_plus_1 && level->hash == level->last_hash) {
		repeats[event->call].count = 0;
		repeats[level->last_call_plus_1 - 1].count++;
	} else {
		level->last_hash = level->hash;
		level->last_call_plus_1 = is_call ? event->call + 1 : 0;
	}
	if (is_call)
		repeats[level->last_call_plus_1 - 1].ticks +=
			event_has_duration(event) ? event->duration : 0;
	if (event->depth)
		level[-1].hash = mix(level[-1].hash, level->hash);
}

void focus_prepare(struct focus *focus, const struct selection *selection)
{
	struct dump *dump = selection->dump;

	focus->selection = selection;
	focus->fits = array_new(bool);
	focus->repeats = array_new(struct repeat);
	focus->tracks = array_new(struct track);
	focus->serials = g_new0(uint64_t, dump->cpu_count);
	focus->serials_at_centre = g_new0(uint64_t, dump->cpu_count);
	if (focus->by_duration || focus->around != CW_LINE_NONE)
		replay_calls(dump, selection->limits, look_ahead, focus);
	if (focus->fold)
		replay_selected(selection, look_for_repeats, focus);
	if (!dump->is_counted)
		dump_count(dump);
}

bool focus_shows(struct focus *focus, const struct event *event)
{
	bool shows = is_in_focus(focus, event);
	struct track *track = &g_array_index(focus->tracks, struct track, event->stack);
	bool in_repeat =
		follow_scope(&track->in_repeat, event,
			     event_begins_call(event) && !focus_repeat(focus, event).count);

	return shows && (!in_repeat || event_is_a_loss(event));
}
