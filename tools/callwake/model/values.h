/* values.h: recorded arguments and results, as text, by their types. */
#ifndef VALUES_H
#define VALUES_H

#include "model/calls.h"

#define VALUE_SIZE 120

typedef void value_taker(const char *name, const char *text, void *context);

/* Each argument in turn, if any were recorded. A remark has no name. */
void describe_arguments(const struct dump *dump, const struct event *event, value_taker *take,
			void *context);

/* What a thread blocks on. */
void format_object(const struct dump *dump, const struct event *event, char text[VALUE_SIZE]);

/* A probe's, as it was typed. */
void format_place(const struct dump *dump, const struct event *event, char text[VALUE_SIZE]);

/* Both give "" if none was recorded. */
void format_arguments(const struct dump *dump, const struct event *event, char *text, size_t size);
void format_result(const struct dump *dump, const struct event *event, char text[VALUE_SIZE]);

#endif
