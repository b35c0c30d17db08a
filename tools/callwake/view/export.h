/* export.h: the formats of other viewers. */
#ifndef EXPORT_H
#define EXPORT_H

#include <stdio.h>

#include "model/selection.h"

/* The dump has been counted. */
void export_perfetto(const struct selection *selection, FILE *out);
void export_trace_dat(const struct selection *selection, FILE *out);
void export_folded(const struct selection *selection, FILE *out);

/* The dump holds coverage. */
void export_lcov(const struct selection *selection, FILE *out);

/* The text of an event that a format has no record for, as `show` words it. */
void describe_event(const struct dump *dump, const struct event *event, char *text, size_t size);

/* Viewers want small CPU numbers. If any id is 64 or more, the CPUs are counted from 0 instead. */
unsigned export_cpu(const struct dump *dump, const struct ring *ring);
unsigned export_cpu_count(const struct dump *dump);

#endif
