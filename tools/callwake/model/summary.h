/* summary.h: calls and times per function, thread and mark, for `report` and `diff`. */
#ifndef SUMMARY_H
#define SUMMARY_H

#include <glib.h>

#include "model/calls.h"

enum column {
	CALLS,
	TIMED, /* calls that were seen whole */
	TOTAL, /* from here on, ticks */
	SELF,
	INTERRUPTED,
	SWITCHED_OUT,
	SHORTEST,
	LONGEST,
	MEAN,
	P50,
	P90,
	P99,
	COLUMNS
};

struct row {
	const char *name;
	const char *detail; /* a function's file, a thread's id, or a kind of mark */
	const struct function *function;
	uint64_t values[COLUMNS];
	unsigned known; /* a bit for each column */
	bool is_profiled;
	uint64_t sum;	   /* of the durations; TOTAL counts a recursion only once */
	GArray *durations; /* uint64_t; only while percentiles are being gathered */
};

/* The calls from one function to another. */
struct edge {
	size_t caller;
	size_t callee;
	uint64_t calls;
	uint64_t timed;
	uint64_t ticks;
};

enum source {
	EITHER_SOURCE, /* the profile, for a function that is in it */
	TRACE_ONLY,
};

struct summary {
	/* These three hold struct row. */
	GArray *functions; /* by their numbers, with those never called */
	GArray *threads;   /* by stack */
	GArray *marks;
	GArray *edges; /* struct edge, in no order */
};

/* These cost time and memory. */
enum extra {
	WITH_EDGES = 1,
	WITH_PERCENTILES = 2,
};

void summarise(struct summary *summary, struct dump *dump, enum source source, unsigned extras);

static inline bool row_knows(const struct row *row, enum column column)
{
	return row->known >> column & 1;
}

/* Counts as they are, and times in nanoseconds. */
static inline uint64_t row_value(const struct dump *dump, const struct row *row, enum column column)
{
	return column < TOTAL ? row->values[column] : dump_ns(dump, row->values[column]);
}

#endif
