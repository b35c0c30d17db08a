/* slice.h: the events within limits of time and CPU, with the calls that are in progress there. */
#ifndef MODEL_SLICE_H
#define MODEL_SLICE_H

#include "model/calls.h"

/*
 * As replay_calls(). A call that began outside is reopened, and one that ends outside is closed.
 * Run time that lies inside, and would come with an event outside, comes with a CW_LINE_NONE.
 */
struct findings replay_slice(struct dump *dump, struct limits limits, event_visitor *visit,
			     void *context);

/* Visits a CW_LINE_NONE that has only the event's `ran`, if that is not 0. */
void visit_run_time(const struct event *event, event_visitor *visit, void *context);

#endif
