/* view.h: which events `show` prints. Answers that need the future take a replay of their own. */
#ifndef VIEW_H
#define VIEW_H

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

struct view {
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
	bool *fits; /* by call */
	size_t fit_count;
	struct repeat *repeats; /* by call */
	size_t repeat_count;
	struct track *tracks; /* by stack */
	size_t track_count;
	uint64_t centre; /* the number of the event to show around, from 1 */
	struct cpu_window *windows;
};

bool cpu_list_has(const char *list, unsigned cpu); /* dies if it is none */

void view_prepare(struct view *view, struct dump *dump);
bool view_shows(struct view *view, const struct event *event); /* for each event, in order */

static inline struct repeat view_repeat(const struct view *view, const struct event *event)
{
	return event->call < view->repeat_count ? view->repeats[event->call]
						: (struct repeat){ 1, 0 };
}

#endif
