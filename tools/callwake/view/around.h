/* around.h: the heading of `show --around`. */
#ifndef VIEW_AROUND_H
#define VIEW_AROUND_H

#include "model/calls.h"

/* Prints the thread and the open calls of each CPU, as they were after so many events. */
void print_cpus_at(struct dump *dump, struct limits limits, uint64_t events);

#endif
