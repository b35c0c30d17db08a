/* scheduling.h: the summary's rows for interrupts, and for the objects that threads block on. */
#ifndef MODEL_SCHEDULING_H
#define MODEL_SCHEDULING_H

#include "model/summary.h"

struct scheduling *scheduling_begin(const struct selection *selection, struct summary *summary,
				    unsigned extras);
void scheduling_follow(struct scheduling *scheduling, const struct event *event);
void scheduling_end(struct scheduling *scheduling);

#endif
