/* perfetto.c: track events for calls, interrupts and marks, and ftrace events for scheduling. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "model/values.h"
#include "view/export.h"
#include "view/overhead.h"
#include "view/protobuf.h"

/* Field numbers of perfetto_trace.proto, each after its message. */
enum {
	TRACE_PACKET = 1,
	PACKET_FTRACE_EVENTS = 1,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_TRACK_DESCRIPTOR = 60,
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PROCESS = 3,
	TRACK_THREAD = 4,
	TRACK_PARENT = 5,
	TRACK_COUNTER = 8,
	PROCESS_PID = 1,
	PROCESS_NAME = 6,
	PROCESS_LABEL = 8,
	THREAD_PID = 1,
	THREAD_TID = 2,
	THREAD_NAME = 5,
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_NAME_IID = 10,
	EVENT_TRACK = 11,
	EVENT_NAME = 23,
	EVENT_COUNTER_VALUE = 30,
	ANNOTATION_INT = 4,
	ANNOTATION_STRING = 6,
	ANNOTATION_NAME = 10,
	INTERNED_EVENT_NAME = 2,
	NAME_IID = 1,
	NAME_TEXT = 2,
	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,
	FTRACE_TIMESTAMP = 1,
	FTRACE_PID = 2,
	FTRACE_SWITCH = 4,
	FTRACE_WAKING = 20,
	WAKING_COMM = 1,
	WAKING_PID = 2,
	WAKING_PRIO = 3,
	WAKING_SUCCESS = 4,
	WAKING_CPU = 5,
	SWITCH_PREV_COMM = 1,
	SWITCH_PREV_PID = 2,
	SWITCH_PREV_PRIO = 3,
	SWITCH_PREV_STATE = 4,
	SWITCH_NEXT_COMM = 5,
	SWITCH_NEXT_PID = 6,
	SWITCH_NEXT_PRIO = 7,
};

enum event_type {
	BEGIN = 1,
	END,
	INSTANT,
	COUNTER,
};

enum track_kind {
	PROCESS,
	THREAD,
	INTERRUPTS,
	NMIS,
	LOSSES,
	SPANS,
	COUNTERS,
};

#define STATE_CLEARED 1
#define NEEDS_STATE   2
#define FIRMWARE_PID  (CW_THREAD_ID_MASK + 1) /* no thread's id */
#define PRIORITY      120
#define SLEEPING      1
#define TEXT_SIZE     1024

struct cpu {
	bool has_begun;
	uint32_t running; /* 0 while that is unknown */
	unsigned open_interrupts;
};

struct track {
	enum track_kind kind;
	uint32_t id; /* of a thread or a CPU */
	char *name;  /* of a mark, or NULL */
	uint64_t uuid;

	/* Only for spans. */
	unsigned depth;
	uint64_t epoch;
	uint64_t last_seen;
};

struct perfetto {
	const struct dump *dump;
	FILE *out;
	struct message message;
	GHashTable *tracks;    /* a set of struct track */
	GArray *uuid_by_stack; /* uint64_t; 0 until known. It saves a look-up for each event */
	bool *is_interned;     /* by function */
	struct cpu *cpus;
	uint64_t end_time;

	/* A stack comes after its call, so the call's packet stays open until the next event. */
	bool is_open;
	GString *stack;
	const char *label; /* of the process; may be NULL */
};

static guint hash_track(const void *key)
{
	const struct track *track = key;

	return (track->name ? g_str_hash(track->name) : 0) + track->id * 8 + track->kind;
}

static gboolean tracks_equal(const void *left, const void *right)
{
	const struct track *a = left;
	const struct track *b = right;

	return a->kind == b->kind && a->id == b->id && !g_strcmp0(a->name, b->name);
}

static void free_track(void *track)
{
	g_free(((struct track *)track)->name);
	g_free(track);
}

static void end_open_packet(struct perfetto *trace)
{
	struct message *message = &trace->message;

	if (trace->is_open && trace->stack->len) {
		message_open(message, EVENT_ANNOTATION);
		message_string(message, ANNOTATION_NAME, "stack");
		message_string(message, ANNOTATION_STRING, mend_utf8(trace->stack->str));
	}
	if (trace->is_open)
		message_write(message, trace->out);
	g_string_truncate(trace->stack, 0);
	trace->is_open = false;
}

/* Innermost first, with a line for each frame. */
static void add_to_stack(struct perfetto *trace, const struct event *event)
{
	char text[TEXT_SIZE];

	describe_event(trace->dump, event, text, sizeof(text));
	if (trace->stack->len + strlen(text) < PROTOBUF_MAX_STRING)
		g_string_append_printf(trace->stack, "%s%s", trace->stack->len ? "\n" : "",
				       text + strlen(" => "));
}

static struct message *begin_packet(struct perfetto *trace, unsigned flags)
{
	end_open_packet(trace);
	message_open(&trace->message, TRACE_PACKET);
	message_number(&trace->message, PACKET_SEQUENCE_ID, 1);
	if (flags)
		message_number(&trace->message, PACKET_SEQUENCE_FLAGS, flags);
	return &trace->message;
}

static void describe_track(struct perfetto *trace, enum track_kind kind, uint32_t id,
			   const char *name)
{
	static const char *const formats[] = { [INTERRUPTS] = "CPU %u interrupts",
					       [NMIS] = "CPU %u NMIs",
					       [LOSSES] = "CPU %u losses" };
	struct message *message = begin_packet(trace, kind == PROCESS ? STATE_CLEARED : 0);
	char text[TEXT_SIZE];

	message_open(message, PACKET_TRACK_DESCRIPTOR);
	message_number(message, TRACK_UUID, g_hash_table_size(trace->tracks));
	if (kind == PROCESS) {
		message_open(message, TRACK_PROCESS);
		message_number(message, PROCESS_PID, FIRMWARE_PID);
		message_string(message, PROCESS_NAME, name);
		if (trace->label)
			message_string(message, PROCESS_LABEL, trace->label);
	} else if (kind == THREAD) {
		message_open(message, TRACK_THREAD);
		message_number(message, THREAD_PID, FIRMWARE_PID);
		message_number(message, THREAD_TID, id);
		message_string(message, THREAD_NAME, dump_thread_name(trace->dump, id));
	} else {
		if (kind == SPANS)
			snprintf(text, sizeof(text), "%s in %s-%u", name,
				 dump_thread_name(trace->dump, id), id);
		else if (kind != COUNTERS)
			snprintf(text, sizeof(text), formats[kind], id);
		message_string(message, TRACK_NAME, kind == COUNTERS ? name : text);
		message_number(message, TRACK_PARENT, 1);
		if (kind == COUNTERS)
			message_open(message, TRACK_COUNTER);
	}
	message_write(message, trace->out);
}

/* A track is described to Perfetto when it is first used. */
static struct track *find_track(struct perfetto *trace, enum track_kind kind, uint32_t id,
				const char *name)
{
	struct track key = { .kind = kind, .id = id, .name = (char *)name };
	struct track *found = g_hash_table_lookup(trace->tracks, &key);

	if (!found) {
		key.name = g_strdup(name);
		key.uuid = g_hash_table_size(trace->tracks) + 1;
		found = g_memdup2(&key, sizeof(key));
		g_hash_table_add(trace->tracks, found);
		describe_track(trace, kind, id, name);
	}
	return found;
}

static uint64_t track(struct perfetto *trace, enum track_kind kind, uint32_t id, const char *name)
{
	return find_track(trace, kind, id, name)->uuid;
}

static uint64_t track_of(struct perfetto *trace, const struct event *event)
{
	uint64_t *uuid = array_at(trace->uuid_by_stack, uint64_t, event->stack);

	if (!*uuid && event->ring->lane == CW_LANE_MAIN)
		*uuid = track(trace, THREAD, event->thread, NULL);
	else if (!*uuid)
		*uuid = track(trace, NMIS, event->ring->cpu, NULL);
	return *uuid;
}

static struct message *begin_event(struct perfetto *trace, enum event_type type, uint64_t uuid,
				   uint64_t ticks, bool needs_state)
{
	struct message *message = begin_packet(trace, needs_state ? NEEDS_STATE : 0);

	message_number(message, PACKET_TIMESTAMP, dump_ns(trace->dump, ticks));
	message_open(message, PACKET_TRACK_EVENT);
	message_number(message, EVENT_TYPE, type);
	message_number(message, EVENT_TRACK, uuid);
	return message;
}

static void put_event(struct perfetto *trace, enum event_type type, uint64_t uuid, uint64_t ticks,
		      const char *name)
{
	struct message *message = begin_event(trace, type, uuid, ticks, false);

	if (name)
		message_string(message, EVENT_NAME, name);
	message_write(message, trace->out);
}

static void annotate(const char *name, const char *text, void *message)
{
	char mended[VALUE_SIZE];

	snprintf(mended, sizeof(mended), "%s", text);
	message_open(message, EVENT_ANNOTATION);
	message_string(message, ANNOTATION_NAME, name ?: "note");
	message_string(message, ANNOTATION_STRING, mend_utf8(mended));
	message_close(message);
}

static void intern(struct perfetto *trace, size_t function)
{
	struct message *message = begin_packet(trace, NEEDS_STATE);

	message_open(message, PACKET_INTERNED_DATA);
	message_open(message, INTERNED_EVENT_NAME);
	message_number(message, NAME_IID, function + 1);
	message_string(message, NAME_TEXT, dump_function(trace->dump, function)->full_name);
	message_write(message, trace->out);
	trace->is_interned[function] = true;
}

static void put_entry(struct perfetto *trace, const struct event *event)
{
	bool is_instant = event->kind == CW_LINE_CALL || event->kind == CW_LINE_UNHOOKED;
	const struct function *function = dump_function(trace->dump, event->function);
	uint64_t uuid = track_of(trace, event);
	struct message *message;

	if (!trace->is_interned[event->function])
		intern(trace, event->function);
	message = begin_event(trace, is_instant ? INSTANT : BEGIN, uuid, event->entered, true);
	message_number(message, EVENT_NAME_IID, event->function + 1);
	describe_arguments(trace->dump, event, annotate, message);
	if (function->shares_its_name)
		annotate("file", function->file, message);
	if (event->kind == CW_LINE_CALL)
		annotate("caller", dump_function(trace->dump, event->caller)->name, message);
	if (event->kind == CW_LINE_UNHOOKED)
		annotate("untimed", "the shadow stack was full", message);
	if (event->is_reopened)
		annotate("began", "before this slice", message);
	trace->is_open = true;
}

static void put_exit(struct perfetto *trace, const struct event *event)
{
	struct message *message =
		begin_event(trace, END, track_of(trace, event), event->ended, false);
	char result[VALUE_SIZE];

	format_result(trace->dump, event, result);
	if (*result)
		annotate("result", result, message);
	if (event->kind == CW_LINE_UNFINISHED)
		annotate("untimed", "its return is not in the trace", message);
	else if (event->kind == CW_LINE_UNWOUND)
		annotate("untimed", "left without returning", message);
	else if (!event_has_duration(event))
		annotate("untimed", "its clock is in doubt", message);
	message_write(message, trace->out);
}

/* A span whose end may be among lost records is cut off where it was last seen. */
static void put_span(struct perfetto *trace, const struct event *event)
{
	struct track *span = find_track(trace, SPANS, event->thread, event->extras->text);
	uint64_t uuid = span->uuid;

	for (; span->depth && span->epoch != event->epoch; span->depth--) {
		struct message *message = begin_event(trace, END, uuid, span->last_seen, false);

		annotate("untimed", "its end is not in the trace", message);
		message_write(message, trace->out);
	}
	span->epoch = event->epoch;
	span->last_seen = event->time;
	if (event->number == CW_MARK_BEGIN) {
		put_event(trace, BEGIN, uuid, event->time, event->extras->text);
		span->depth++;
	} else if (span->depth) {
		put_event(trace, END, uuid, event->time, NULL);
		span->depth--;
	}
}

static void put_mark(struct perfetto *trace, const struct event *event)
{
	const char *name = event->extras->text;
	uint64_t value = cw_extra(event->extras, CW_VALUE_USER);
	bool has_value = cw_extras_have(event->extras, CW_VALUE_USER);
	struct message *message;

	if (event->number == CW_MARK_COUNTER && has_value) {
		message = begin_event(trace, COUNTER, track(trace, COUNTERS, 0, name), event->time,
				      false);
		message_number(message, EVENT_COUNTER_VALUE, value);
	} else {
		message = begin_event(trace, INSTANT, track_of(trace, event), event->time, false);
		message_string(message, EVENT_NAME, name);
		if (has_value) {
			message_open(message, EVENT_ANNOTATION);
			message_string(message, ANNOTATION_NAME, "value");
			message_number(message, ANNOTATION_INT, value);
		}
	}
	message_write(message, trace->out);
}

static struct message *begin_ftrace(struct perfetto *trace, const struct event *event,
				    unsigned field)
{
	struct message *message = begin_packet(trace, 0);

	message_open(message, PACKET_FTRACE_EVENTS);
	message_number(message, BUNDLE_CPU, export_cpu(trace->dump, event->ring));
	message_open(message, BUNDLE_EVENT);
	message_number(message, FTRACE_TIMESTAMP, dump_ns(trace->dump, event->time));
	message_number(message, FTRACE_PID, trace->cpus[event->ring->cpu_index].running);
	message_open(message, field);
	return message;
}

/* Perfetto then shows the thread as runnable, and an arrow from its waker. */
static void put_wake(struct perfetto *trace, const struct event *event)
{
	struct message *message;

	track(trace, THREAD, event->number, NULL);
	message = begin_ftrace(trace, event, FTRACE_WAKING);
	message_string(message, WAKING_COMM, dump_thread_name(trace->dump, event->number));
	message_number(message, WAKING_PID, event->number);
	message_number(message, WAKING_PRIO, PRIORITY);
	message_number(message, WAKING_SUCCESS, true);
	message_number(message, WAKING_CPU, export_cpu(trace->dump, event->ring));
	message_write(message, trace->out);
}

/* Thread 0 is Perfetto's idle task, and stands here for a stretch that was not recorded. */
static void put_switch(struct perfetto *trace, const struct event *event, uint32_t next)
{
	struct cpu *cpu = &trace->cpus[event->ring->cpu_index];
	struct message *message;

	if (next == cpu->running)
		return;
	message = begin_ftrace(trace, event, FTRACE_SWITCH);
	message_string(message, SWITCH_PREV_COMM,
		       cpu->running ? dump_thread_name(trace->dump, cpu->running) : "swapper");
	message_number(message, SWITCH_PREV_PID, cpu->running);
	message_number(message, SWITCH_PREV_PRIO, PRIORITY);
	message_number(message, SWITCH_PREV_STATE, SLEEPING);
	message_string(message, SWITCH_NEXT_COMM,
		       next ? dump_thread_name(trace->dump, next) : "swapper");
	message_number(message, SWITCH_NEXT_PID, next);
	message_number(message, SWITCH_NEXT_PRIO, PRIORITY);
	message_write(message, trace->out);
	cpu->running = next;
}

static void put_interrupt(struct perfetto *trace, const struct event *event, bool begins)
{
	struct cpu *cpu = &trace->cpus[event->ring->cpu_index];
	char name[32];

	if (!begins && !cpu->open_interrupts)
		return;
	snprintf(name, sizeof(name), "irq %u", event->number);
	put_event(trace, begins ? BEGIN : END, track(trace, INTERRUPTS, event->ring->cpu, NULL),
		  event->time, begins ? name : NULL);
	cpu->open_interrupts += begins ? 1 : -1u;
}

static void put_losses(struct perfetto *trace, const struct ring *ring, uint64_t time)
{
	uint64_t lost = dump_counts(trace->dump, ring->cpu_index).lost;
	char text[64];

	trace->cpus[ring->cpu_index].has_begun = true;
	snprintf(text, sizeof(text), "%lu events lost", lost);
	if (lost)
		put_event(trace, INSTANT, track(trace, LOSSES, ring->cpu, NULL), time, text);
}

static void follow_cpu(struct perfetto *trace, const struct event *event)
{
	struct cpu *cpu = &trace->cpus[event->ring->cpu_index];
	bool is_gap = cw_line_is_stop(event->kind) || event->kind == CW_LINE_HOLE;

	if (!cpu->has_begun)
		put_losses(trace, event->ring, event->time);
	if (event->ring->lane != CW_LANE_MAIN || event_closes(event) || event->is_reopened)
		return;
	if (!cpu->running || event->kind == CW_LINE_START) {
		track(trace, THREAD, event->thread, NULL);
		put_switch(trace, event, event->thread);
	}
	if (event->kind == CW_LINE_SWITCH)
		track(trace, THREAD, event->number, NULL);
	if (event->kind == CW_LINE_SWITCH || is_gap)
		put_switch(trace, event, is_gap ? 0 : event->number);
	while (is_gap && cpu->open_interrupts)
		put_interrupt(trace, event, false);
}

static void export_event(const struct event *event, void *context)
{
	struct perfetto *trace = context;
	char text[TEXT_SIZE];

	if (event->kind == CW_LINE_STACK) {
		add_to_stack(trace, event);
		return;
	}
	follow_cpu(trace, event);
	if (event->time > trace->end_time)
		trace->end_time = event->time;
	if (event_begins_call(event))
		put_entry(trace, event);

	/* Perfetto has its own way to show a call that the trace ends in. */
	if (event->kind == CW_LINE_LEAF || (event_closes(event) && !event->is_final)) {
		put_exit(trace, event);
	} else if (event->kind == CW_LINE_MARK) {
		if (event->number == CW_MARK_BEGIN || event->number == CW_MARK_END)
			put_span(trace, event);
		else
			put_mark(trace, event);
	} else if (event->kind == CW_LINE_WAKE) {
		put_wake(trace, event);
	} else if (event_is_an_interrupt(event)) {
		put_interrupt(trace, event, event->kind == CW_LINE_IRQ_ENTER);
	} else if (event->call == NO_CALL && !cw_line_is_bookkeeping(event->kind)) {
		uint64_t uuid = event_is_a_loss(event)
					? track(trace, LOSSES, event->ring->cpu, NULL)
					: track_of(trace, event);

		describe_event(trace->dump, event, text, sizeof(text));
		message_string(begin_event(trace, INSTANT, uuid, event->time, false), EVENT_NAME,
			       mend_utf8(text));
		trace->is_open = true;
	}
}

void export_perfetto(const struct selection *selection, FILE *out)
{
	const struct dump *dump = selection->dump;
	g_autofree char *cost = describe_cost_per_call(dump);
	struct perfetto *trace = g_new0(struct perfetto, 1);
	g_autofree char *process = mend_utf8(g_strdup(base_name(dump->image->path)));

	trace->dump = dump;
	trace->out = out;
	trace->tracks = g_hash_table_new_full(hash_track, tracks_equal, free_track, NULL);
	trace->uuid_by_stack = array_new(uint64_t);
	trace->is_interned = g_new0(bool, dump_nameless(dump) + 1);
	trace->cpus = g_new0(struct cpu, dump->cpu_count);
	trace->stack = g_string_new("");
	trace->label = cost;
	track(trace, PROCESS, 0, process);
	replay_selected(selection, export_event, trace);
	end_open_packet(trace);
	array_for_each(struct ring, ring, dump->rings) {
		if (!trace->cpus[ring->cpu_index].has_begun)
			put_losses(trace, ring, trace->end_time);
	}

	g_hash_table_unref(trace->tracks);
	g_array_unref(trace->uuid_by_stack);
	g_free(trace->is_interned);
	g_string_free(trace->stack, TRUE);
	g_free(trace->cpus);
	g_free(trace);
}
