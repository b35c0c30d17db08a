/*
 * selection.h: which events `show` prints. Some options need to know what comes later, such as a
 * call's length at its entry, so preparing replays the dump once or twice beforehand.
 */
#ifndef SELECTION_H
#define SELECTION_H

#include <glib.h>

#include "model/calls.h"

struct time_limit {
	bool is_set;
	bool is_relative; /* to the trace's first event */
	uint64_t ns;
};

struct repeat {
	uint64_t count; /* 0 for a call that repeats an earlier one */
	uint64_t ticks; /* of them all */
};

struct selection {
	/* What was asked for. */
	const char *cpus;
	const char *thread;
	bool *functions;
	bool *roots;
	struct time_limit from;
	struct time_limit to;
	uint64_t min_ns;
	uint64_t max_ns;
	bool by_duration;
	bool fold;
	enum cw_line_kind around; /* CW_LINE_NONE unless asked for */
	uint64_t context;

	/* What looking ahead found. */
	const struct dump *dump;
	uint64_t start_ns;
	uint64_t events;
	GArray *fits;		    /* bool, by call: its length is within the limits */
	GArray *repeats;	    /* struct repeat, by call */
	GArray *tracks;		    /* struct track, by stack */
	uint64_t centre;	    /* the number of the event to show around, from 1 */
	struct cpu_window *windows; /* by CPU */
};

bool cpu_list_has(const char *list, unsigned cpu); /* dies if the list is malformed */

void selection_prepare(struct selection *selection, struct dump *dump);
bool selection_shows(struct selection *selection,
		     const struct event *event); /* for each event, in order */

static inline struct repeat selection_repeat(const struct selection *selection,
					     const struct event *event)
{
	if (event->call < selection->repeats->len)
		return g_array_index(selection->repeats, struct repeat, event->call);
	return (struct repeat){ 1, 0 };
}

#endif
