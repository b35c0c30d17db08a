/* calls.h: the call model. Every view and export reads a dump through this. */
#ifndef CALLS_H
#define CALLS_H

#include "capture/dump.h"
#include "model/times.h"

/* In its `stack`, each OPEN is followed by a CLOSE, UNWOUND or UNFINISHED that has its `call`. */
#define NO_CALL UINT64_MAX

struct event {
	enum cw_line_kind kind;
	const struct ring *ring;
	uint32_t thread;
	uint32_t number; /* the interrupt, the trigger, the probe, the kind of mark, or the next
			    thread */
	size_t stack;	 /* from 0: one for each thread, and for each CPU's NMIs */
	unsigned depth;
	unsigned interrupts; /* that it lies in */
	bool is_final;	     /* an UNFINISHED after which its stack has no more events */
	bool is_reopened;    /* an OPEN of a call that began before the selection */
	uint64_t time;	     /* of its first record, in ticks like the rest */
	uint64_t serial;     /* counts its CPU's events, from 1 */
	uint64_t epoch;	     /* changes wherever the stack's history or its clock is in doubt */
	fine_ticks ran;	     /* by the thread, since its last event */
	fine_ticks overhead; /* that has been taken out of the stack's times so far */

	size_t function; /* both for dump_function() */
	size_t caller;
	uint64_t caller_address; /* in the image */
	uint64_t probed;	 /* likewise */
	uint64_t call;		 /* counts calls from 0, or is NO_CALL */
	uint64_t entered;	 /* before `time`, if --min held the entry back */
	struct cw_extras *extras;

	/* Of a call that ends here. */
	uint64_t ended;
	uint64_t duration; /* as it was measured, or CW_NO_DURATION */
	bool is_cut;	   /* only a part of it lies within the limits */
	bool is_nested;	   /* in another call of the same function */
	const struct times
		*times; /* within the limits, as far as it was seen; NULL for an orphan */
};

static inline bool event_has_duration(const struct event *event)
{
	return event->duration != CW_NO_DURATION;
}

/* Whether `times` are those of a whole call. */
static inline bool event_is_timed(const struct event *event)
{
	return event_has_duration(event) && !event->is_cut;
}

static inline bool event_begins_call(const struct event *event)
{
	return event->kind == CW_LINE_CALL || event->kind == CW_LINE_OPEN ||
	       event->kind == CW_LINE_LEAF || event->kind == CW_LINE_UNHOOKED;
}

/* A return that is in the trace, or a call that was left without one. */
static inline bool event_is_a_return(const struct event *event)
{
	return event->kind == CW_LINE_LEAF || event->kind == CW_LINE_CLOSE ||
	       event->kind == CW_LINE_ORPHAN || event->kind == CW_LINE_UNWOUND;
}

static inline bool event_is_of_a_call(const struct event *event)
{
	return event_begins_call(event) || event_is_a_return(event) ||
	       event->kind == CW_LINE_UNFINISHED;
}

static inline bool event_is_an_interrupt(const struct event *event)
{
	return event->kind == CW_LINE_IRQ_ENTER || event->kind == CW_LINE_IRQ_EXIT;
}

/* Of records, or of the clock. */
static inline bool event_is_a_loss(const struct event *event)
{
	return event->kind == CW_LINE_HOLE || event->kind == CW_LINE_OVERRUN ||
	       event->kind == CW_LINE_STEP;
}

/* Whether it ends a call that an OPEN began. */
static inline bool event_closes(const struct event *event)
{
	return event->call != NO_CALL && !event_begins_call(event);
}

typedef void event_visitor(const struct event *event, void *context);

/* Which time is charged to the calls. */
struct limits {
	uint64_t from;
	uint64_t to;
	const bool *cpus; /* by cpu_index; NULL: all */
	bool is_raw;	  /* the tracer's cost is left in */
};

#define NO_LIMITS ((struct limits){ .to = UINT64_MAX })

/* What a replay finds of the trace as a whole. */
struct findings {
	fine_ticks overhead;	  /* within the limits, whether or not it is taken out */
	uint64_t cut_calls;	  /* whose rest is missing, although their threads went on */
	uint64_t self_timed;	  /* records that a path in C made, and timed itself for */
	uint64_t self_timed_cost; /* what those measured, in ticks << CW_COST_SHIFT */
	size_t deepest;		  /* the function that filled a shadow stack, or the nameless one */
};

/* Visits every event, oldest first. Like any merge, this also counts the dump. */
struct findings replay_calls(struct dump *dump, struct limits limits, event_visitor *visit,
			     void *context);

#endif
