/* calls.h: the call model. Every view and export reads a dump through this. */
#ifndef CALLS_H
#define CALLS_H

#include "capture/dump.h"

/* In its `stack`, each OPEN is followed by a CLOSE, UNWOUND or UNFINISHED that has its `call`. */
#define NO_CALL UINT64_MAX

struct event {
	enum cw_line_kind kind;
	const struct ring *ring;
	uint32_t thread;
	uint32_t number; /* the interrupt, the trigger, the kind of mark, or the next thread */
	size_t stack;	 /* from 0: one for each thread, and for each CPU's NMIs */
	unsigned depth;
	bool in_interrupt;
	bool is_final;	/* an UNFINISHED after which its stack has no more events */
	uint64_t time;	/* of its first record, in ticks like the rest */
	uint64_t ran;	/* by the thread, since its last event */
	uint64_t epoch; /* changes wherever part of the stack's history may be missing */

	size_t function; /* both for dump_function() */
	size_t caller;
	uint64_t caller_address; /* in the image */
	uint64_t call;		 /* counts calls from 0, or is NO_CALL */
	uint64_t entered;	 /* before `time`, if --min held the entry back */
	struct cw_extras *extras;

	/* Of a call that was seen whole. */
	uint64_t duration;
	uint64_t self;		   /* without callees, interrupts and time switched out */
	uint64_t recursive;	   /* the part spent in inner calls of the same function */
	struct cw_absence absence; /* while it was the innermost call */
};

static inline bool event_is_timed(const struct event *event)
{
	return event->kind == CW_LINE_LEAF || event->kind == CW_LINE_CLOSE;
}

static inline bool event_begins_call(const struct event *event)
{
	return event->kind == CW_LINE_CALL || event->kind == CW_LINE_OPEN ||
	       event->kind == CW_LINE_LEAF || event->kind == CW_LINE_UNHOOKED;
}

/* A return that is in the trace, or a call that was left without one. */
static inline bool event_is_a_return(const struct event *event)
{
	return event_is_timed(event) || event->kind == CW_LINE_ORPHAN ||
	       event->kind == CW_LINE_UNWOUND;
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

static inline bool event_is_a_loss(const struct event *event)
{
	return event->kind == CW_LINE_HOLE || event->kind == CW_LINE_OVERRUN;
}

/* Whether it ends a call that an OPEN began. */
static inline bool event_closes(const struct event *event)
{
	return event->call != NO_CALL && !event_begins_call(event);
}

typedef void event_visitor(const struct event *event, void *context);

/* Visits every event, oldest first. Like any merge, this also counts the dump. */
void replay_calls(struct dump *dump, event_visitor *visit, void *context);

#endif
