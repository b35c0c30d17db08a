/* selection.h: which part of a trace is asked about. It is the same for every verb. */
#ifndef SELECTION_H
#define SELECTION_H

#include <glib.h>

#include "model/calls.h"

/* For getopt_long(). */
enum selection_option {
	OPTION_FROM = 256,
	OPTION_TO,
	OPTION_CPU,
	OPTION_THREAD,
	OPTION_ROOT,
	OPTION_FUNCTION,
	OPTION_WORST,
	OPTION_RAW,
};

/* clang-format off */
#define SELECTION_OPTIONS                                   \
	{ "from", required_argument, NULL, OPTION_FROM },     \
	{ "to", required_argument, NULL, OPTION_TO },         \
	{ "cpu", required_argument, NULL, OPTION_CPU },       \
	{ "thread", required_argument, NULL, OPTION_THREAD }, \
	{ "root", required_argument, NULL, OPTION_ROOT },     \
	{ "worst", required_argument, NULL, OPTION_WORST },   \
	{ "function", required_argument, NULL, OPTION_FUNCTION }
#define RAW_OPTION { "raw", no_argument, NULL, OPTION_RAW }
/* clang-format on */

struct time_limit {
	bool is_set;
	bool is_relative; /* to the trace's first event */
	uint64_t ns;
};

/* What was asked for. Zeroed, it is everything. */
struct question {
	struct time_limit from;
	struct time_limit to;
	GString *cpus; /* these two are lists with commas */
	GString *threads;
	GPtrArray *roots; /* these two hold patterns */
	GPtrArray *functions;
	bool has_worst;
	enum cw_peak_kind worst;
	bool is_raw;
};

/* Does nothing for another option. */
void question_take_option(struct question *question, int option, char *argument);

/* A profile has no events, so it can answer only for functions. */
bool question_needs_trace(const struct question *question);

/* The same, for one dump. */
struct selection {
	struct dump *dump;
	struct limits limits;
	const char *threads;
	bool *roots; /* these two by function, or NULL */
	bool *functions;

	/* A verb may set these. */
	bool keeps_schedule; /* switches and gaps come, whichever calls are chosen */
	bool keeps_run_time; /* an event that is left out comes as CW_LINE_NONE, for its `ran` */
};

/* worst.c: the time and the CPU of the longest stretch. False if its records are gone. */
bool find_worst(struct dump *dump, enum cw_peak_kind kind, struct limits *limits);

/* Dies if a pattern matches nothing. */
struct selection select_in(struct dump *dump, const struct question *question);
void selection_free(struct selection *selection);

/* Each OPEN that is visited is followed by its end, even if only a part of the call is selected. */
struct findings replay_selected(const struct selection *selection, event_visitor *visit,
				void *context);

/*
 * A scope runs from the entry of a call for which `begins` was set to that call's return, and
 * holds its depth plus 1. Says whether the event is in one, counting both ends.
 */
bool follow_scope(unsigned *scope, const struct event *event, bool begins);

#endif
