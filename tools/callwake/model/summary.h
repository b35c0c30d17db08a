/* summary.h: calls and times per function, thread and mark, for `report` and `diff`. */
#ifndef SUMMARY_H
#define SUMMARY_H

#include <glib.h>

#include "model/percentiles.h"
#include "model/selection.h"

enum column {
	CALLS,
	TIMED, /* calls that were seen whole */
	TOTAL, /* from here on, times */
	SELF,
	INTERRUPTED,
	SWITCHED_OUT,
	SHORTEST,
	LONGEST,
	MEAN,
	P50,
	P90,
	P99,
	OPEN, /* the part of TOTAL that is from calls that were not timed */
	COLUMNS
};

/* A counter's values, or the ticks from one interrupt to the next. */
struct range {
	uint64_t count;
	int64_t least;
	int64_t most;
	__int128 sum;
};

static inline void range_add(struct range *range, int64_t value)
{
	range->least = range->count ? MIN(range->least, value) : value;
	range->most = range->count ? MAX(range->most, value) : value;
	range->sum += value;
	range->count++;
}

struct row {
	const char *name;
	const char
		*detail; /* a function's file, a thread's id, a CPU, or a kind of mark or object */
	const struct function *function;
	uint64_t values[COLUMNS]; /* counts, and nanoseconds */
	unsigned known;		  /* a bit for each column */
	bool is_profiled;
	struct range range;

	/* While it is being added up. MEAN has the sum of the timed calls, recursive ones too. */
	fine_ticks sums[COLUMNS];
	struct histogram durations;
};

/* The calls from one function to another. One inside another of the callee adds no time. */
struct edge {
	size_t caller;
	size_t callee;
	uint64_t calls;
	bool has_time;
	fine_ticks ticks;
};

enum source {
	EITHER_SOURCE, /* the profile, for a function that is in it */
	TRACE_ONLY,
};

struct summary {
	/* These six hold struct row. */
	GArray *functions; /* by their numbers, with those never called */
	GArray *threads;   /* by stack */
	GArray *marks;
	GArray *interrupts;
	GArray *objects; /* that threads have blocked on */
	GArray *probes;	 /* in the order of the dump's, with hits as calls */
	GArray *edges;	 /* struct edge, in no order */
	struct findings findings;
	uint64_t overhead_ns;	   /* what the tracer cost */
	bool overhead_may_be_more; /* a profile keeps no sum of what its dearer calls cost */
	uint64_t unhooked;
};

/* These cost time and memory. */
enum extra {
	WITH_EDGES = 1,
	WITH_PERCENTILES = 2,
	WITHOUT_WARNINGS = 4, /* for a second summary of one dump */
};

/* Every function gets a row, whichever are selected, so that callers and callees are complete. */
void summarise(struct summary *summary, const struct selection *selection, enum source source,
	       unsigned extras);
void summary_free(struct summary *summary); /* but for its names */

/* `wanted`, unless the question needs the trace. Dies if there is only a profile. */
enum source source_for(const struct question *question, const struct dump *dump,
		       enum source wanted);

void row_add_duration(struct row *row, fine_ticks ticks, unsigned extras);
bool has_times(const struct summary *summary);
void warn_of_unhooked(const struct dump *dump, uint64_t calls, const struct findings *findings);
void warn_of_coarse_clock(const struct selection *selection, const struct findings *findings);

/* The profile's tallies and open calls, added up by function. The caller frees them. */
struct cw_tally *sum_profile(const struct dump *dump);

static inline bool row_knows(const struct row *row, enum column column)
{
	return row->known >> column & 1;
}

#endif
