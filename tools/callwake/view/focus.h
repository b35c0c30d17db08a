/*
 * focus.h: which of the selected events `show` prints. Some options need to know what comes later,
 * such as a call's length at its entry, so preparing replays the dump once or twice beforehand.
 */
#ifndef VIEW_FOCUS_H
#define VIEW_FOCUS_H

#include <glib.h>

#include "model/selection.h"

struct repeat {
	uint64_t count; /* 0 for a call that repeats an earlier one */
	uint64_t ticks; /* of them all */
};

struct focus {
	/* What was asked for. */
	uint64_t min_ns;
	uint64_t max_ns;
	bool by_duration;
	bool fold;
	enum cw_line_kind around; /* CW_LINE_NONE unless asked for */
	uint64_t context;

	/* What looking ahead found. */
	const struct selection *selection;
	uint64_t events;
	GArray *fits;	   /* bool, by call: its length is within the limits */
	GArray *repeats;   /* struct repeat, by call */
	GArray *tracks;	   /* struct track, by stack */
	uint64_t centre;   /* the number of the event to show around, from 1 */
	uint64_t *serials; /* by CPU: of its last event so far, */
	uint64_t *serials_at_centre;
};

void focus_prepare(struct focus *focus, const struct selection *selection);
bool focus_shows(struct focus *focus, const struct event *event); /* for each selected one */

static inline struct repeat focus_repeat(const struct focus *focus, const struct event *event)
{
	if (event->call < focus->repeats->len)
		return g_array_index(focus->repeats, struct repeat, event->call);
	return (struct repeat){ 1, 0 };
}

#endif
