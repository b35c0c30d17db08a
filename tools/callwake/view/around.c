/* around.c: tells what each CPU was doing at one event. */
#include <glib.h>
#include <stdio.h>

#include "base/array.h"
#include "base/escape.h"
#include "model/calls.h"
#include "view/around.h"

struct running {
	bool is_known;
	uint32_t thread;
};

struct instant {
	uint64_t events_left;
	struct running *cpus;
	GHashTable *calls; /* by thread id: a GArray of its open functions, outermost first */
};

static GArray *calls_of(struct instant *instant, uint32_t thread)
{
	GArray *calls = g_hash_table_lookup(instant->calls, GUINT_TO_POINTER(thread));

	if (!calls) {
		calls = array_new(size_t);
		g_hash_table_insert(instant->calls, GUINT_TO_POINTER(thread), calls);
	}
	return calls;
}

static void follow_event(const struct event *event, void *context)
{
	struct instant *instant = context;
	GArray *calls;

	if (!instant->events_left)
		return;
	instant->events_left--;
	if (event->ring->lane != CW_LANE_MAIN)
		return;

	calls = calls_of(instant, event->thread);
	g_array_set_size(calls, event->depth);
	if (event->kind == CW_LINE_OPEN)
		g_array_append_val(calls, event->function);
	if (event->kind != CW_LINE_UNFINISHED)
		instant->cpus[event->ring->cpu_index] =
			(struct running){ true, event->kind == CW_LINE_SWITCH ? event->number
									      : event->thread };
}

static void print_thread(const struct dump *dump, uint32_t thread, const GArray *calls)
{
	const char *separator = " in ";

	put_terminal_text(stdout, dump_thread_name(dump, thread));
	printf("-%u", thread);
	array_for_each(size_t, function, calls) {
		fputs(separator, stdout);
		put_terminal_text(stdout, dump_function(dump, *function)->name);
		separator = " > ";
	}
	putchar('\n');
}

void print_cpus_at(struct dump *dump, struct limits limits, uint64_t events)
{
	struct instant instant = {
		.events_left = events,
		.cpus = g_new0(struct running, dump->cpu_count),
		.calls = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
	};

	replay_calls(dump, limits, follow_event, &instant);
	array_for_each(struct ring, ring, dump->rings) {
		struct running running = instant.cpus[ring->cpu_index];

		if (!ring->is_first_of_cpu)
			continue;
		printf("#   CPU %u: ", ring->cpu);
		if (running.is_known)
			print_thread(dump, running.thread, calls_of(&instant, running.thread));
		else
			puts("no records");
	}
	g_hash_table_unref(instant.calls);
	g_free(instant.cpus);
}
