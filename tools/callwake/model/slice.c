/* slice.c: holds each entry back until something within the limits happens in its call. */
#include <glib.h>

#include "base/array.h"
#include "model/slice.h"

struct entry {
	struct event event;
	struct cw_extras extras;
};

/* The open calls of one stack, outermost first. */
struct stack {
	GArray *entries; /* struct entry */
	size_t visited;	 /* how many of them */
	const struct ring *ring;
	uint64_t serial;
};

struct slice {
	struct limits limits;
	GArray *stacks; /* struct stack */
	bool has_begun;
	event_visitor *visit;
	void *context;
};

void visit_run_time(const struct event *event, event_visitor *visit, void *context)
{
	struct event rest = *event;

	rest.kind = CW_LINE_NONE;
	rest.call = NO_CALL;
	rest.duration = CW_NO_DURATION;
	rest.times = NULL;
	if (event->ran)
		visit(&rest, context);
}

static bool has_cpu(const struct slice *slice, const struct ring *ring)
{
	return !slice->limits.cpus || slice->limits.cpus[ring->cpu_index];
}

static void reopen(struct slice *slice, struct stack *stack, uint64_t time)
{
	for (; stack->visited < stack->entries->len; stack->visited++) {
		struct entry *entry = &g_array_index(stack->entries, struct entry, stack->visited);
		struct event event = entry->event;

		event.is_reopened = true;
		event.ring = stack->ring;
		event.serial = stack->serial;
		event.time = MAX(time, MIN(event.entered, slice->limits.to));
		event.entered = event.time;
		event.ran = 0;
		event.extras = &entry->extras;
		slice->visit(&event, slice->context);
	}
}

static void begin(struct slice *slice)
{
	slice->has_begun = true;
	array_for_each(struct stack, stack, slice->stacks) {
		if (stack->entries && has_cpu(slice, stack->ring))
			reopen(slice, stack, slice->limits.from);
	}
}

static void follow_entry(struct slice *slice, struct stack *stack, const struct event *event,
			 bool is_inside)
{
	struct entry *entry = array_add(stack->entries, struct entry);
	struct event inside = *event;

	*entry = (struct entry){ *event, *event->extras };
	if (!is_inside) {
		visit_run_time(event, slice->visit, slice->context);
		return;
	}
	/* --min may have held it back since before the slice. */
	inside.is_reopened = event->entered < slice->limits.from;
	inside.entered = MAX(event->entered, slice->limits.from);
	stack->visited++;
	slice->visit(&inside, slice->context);
}

static void follow_end(struct slice *slice, struct stack *stack, const struct event *event)
{
	struct event end = *event;

	/* Only a call that --min held back can have had time inside without being seen there. */
	if (times_total(event->times))
		reopen(slice, stack, slice->limits.from);
	if (event->time > slice->limits.to) {
		end.kind = CW_LINE_UNFINISHED;
		end.time = slice->limits.to;
		end.ended = slice->limits.to;
		end.duration = CW_NO_DURATION;
	}
	if (stack->visited == stack->entries->len) {
		stack->visited--;
		slice->visit(&end, slice->context);
	} else {
		visit_run_time(event, slice->visit, slice->context);
	}
	g_array_set_size(stack->entries, stack->entries->len - 1);
}

static void follow(const struct event *event, void *context)
{
	struct slice *slice = context;
	struct stack *stack = array_at(slice->stacks, struct stack, event->stack);
	bool is_inside = event->time >= slice->limits.from && event->time <= slice->limits.to &&
			 has_cpu(slice, event->ring);

	stack->entries = stack->entries ?: g_array_new(FALSE, FALSE, sizeof(struct entry));
	if (event->kind != CW_LINE_UNFINISHED || !stack->ring) {
		stack->ring = event->ring;
		stack->serial = event->serial;
	}
	if (!slice->has_begun && event->time >= slice->limits.from)
		begin(slice);
	if (is_inside && event->kind != CW_LINE_UNFINISHED)
		reopen(slice, stack, MAX(event->entered, slice->limits.from));

	if (event->kind == CW_LINE_OPEN)
		follow_entry(slice, stack, event, is_inside);
	else if (event_closes(event))
		follow_end(slice, stack, event);
	else if (is_inside)
		slice->visit(event, slice->context);
	else
		visit_run_time(event, slice->visit, slice->context);
}

struct findings replay_slice(struct dump *dump, struct limits limits, event_visitor *visit,
			     void *context)
{
	g_autoptr(GArray) stacks = array_new(struct stack);
	struct slice slice = { limits, stacks, false, visit, context };
	struct findings findings = replay_calls(dump, limits, follow, &slice);

	array_for_each(struct stack, stack, stacks)
		g_clear_pointer(&stack->entries, g_array_unref);
	return findings;
}
