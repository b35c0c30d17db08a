/*
 * calls.c: pairs entries with returns, thread by thread.
 *
 * Wherever part of a thread's history may be missing, its open calls end as unfinished. Their
 * returns then come out as orphans. Neither has a duration.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "image/definitions.h"
#include "model/calls.h"
#include "model/merge.h"
#include "model/thread.h"

#define CACHE_BITS 14

struct replay {
	struct dump *dump;
	event_visitor *visit;
	void *context;
	struct merge merge;
	struct thread **by_id; /* after one by ring, as an NMI's calls nest among themselves */
	size_t id_count;
	struct thread **threads;
	size_t thread_count;
	bool *recording; /* by ring */
	size_t rings_recording;
	uint64_t gaps;
	uint64_t calls;
	bool has_ended;
	struct event blank; /* copying it is quicker than filling one in */
	struct cw_extras extras;
	struct cw_extras no_extras;
	struct {
		uint64_t address;
		size_t function_plus_1;
	} cache[1 << CACHE_BITS];
};

static inline size_t function_at(struct replay *replay, uint64_t address, uint64_t time)
{
	size_t place = address * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS);
	size_t function;

	if (replay->cache[place].address == address && replay->cache[place].function_plus_1)
		return replay->cache[place].function_plus_1 - 1;
	function = dump_function_at(replay->dump, address, time);
	/* What a module's address means depends on the time. */
	if (function < replay->dump->image->function_count || !replay->dump->tenant_count) {
		replay->cache[place].address = address;
		replay->cache[place].function_plus_1 = function + 1;
	}
	return function;
}

static inline struct thread *thread_in(struct replay *replay, const struct ring *ring, uint32_t id)
{
	size_t key = ring->lane == CW_LANE_MAIN
			     ? replay->dump->ring_count + (id & CW_THREAD_ID_MASK)
			     : (size_t)(ring - replay->dump->rings);
	struct thread *thread = *ELEMENT(replay->by_id, replay->id_count, key);

	if (!thread) {
		thread = replay->by_id[key] = allocate(1, sizeof(*thread));
		thread->stack = replay->thread_count;
		thread->runs = UNKNOWN_RUNS;
		*APPEND(replay->threads, replay->thread_count) = thread;
	}
	thread->id = id & CW_THREAD_ID_MASK;
	thread->ring = ring;
	return thread;
}

static void describe_call(struct event *event, const struct open_call *call)
{
	event->function = call->function;
	event->caller = call->caller;
	event->caller_address = call->caller_address;
	event->call = call->number;
	event->entered = call->entered;
}

static void forget_calls(struct replay *replay, struct thread *thread)
{
	while (thread->count) {
		const struct open_call *call = pop(thread);
		struct event event = { .kind = CW_LINE_UNFINISHED,
				       .ring = thread->ring,
				       .thread = thread->id,
				       .stack = thread->stack,
				       .depth = thread->depth,
				       .is_final = replay->has_ended,
				       .time = thread->seen,
				       .extras = &replay->no_extras };

		describe_call(&event, call);
		if (call->site != INTERRUPT)
			replay->visit(&event, replay->context);
	}
	thread->runs = UNKNOWN_RUNS;
	thread->era++;
}

static void close_call(struct replay *replay, struct thread *thread, uint32_t site,
		       struct event *event)
{
	const struct open_call *call = top_of(thread);

	if (!call || call->site != site) {
		if (call)
			forget_calls(replay, thread);
		if (event->kind != CW_LINE_UNWOUND)
			event->kind = CW_LINE_ORPHAN;
		event->depth = 0;
		return;
	}

	describe_call(event, pop(thread));
	event->depth = thread->depth;
	if (event->kind != CW_LINE_UNWOUND) {
		event->duration = thread->seen - call->entered;
		event->self = call->self;
		event->recursive = call->recursive;
		event->absence = call->absence;
	}
	tell_outer_call(thread, call, event->duration ?: call->recursive);
}

static inline void take_extras(struct replay *replay, struct cursor *cursor)
{
	const struct cw_slot *next;
	struct record extra;

	while ((next = merge_peek(cursor)) && cw_slot_is_extra(next)) {
		merge_take(&replay->merge, cursor, &extra);
		cw_extras_add(&replay->extras, &extra.slot);
	}
	if (replay->extras.length)
		mend_utf8(replay->extras.text);
}

static void open_call(struct replay *replay, struct thread *thread, const struct record *entry,
		      struct event *event)
{
	const struct cw_slot *next = merge_peek(entry->from);
	uint32_t site = cw_slot_site(&entry->slot);
	struct open_call *call = push(thread, site);
	struct record exit;

	call->function = event->function;
	call->caller = event->caller;
	call->caller_address = event->caller_address;
	call->number = event->call;
	if (cw_extras_have(event->extras, CW_VALUE_ELAPSED))
		backdate(thread, event->extras);
	event->entered = call->entered;
	if (!next || next->what != (site | CW_KIND_EXIT))
		return;

	merge_take(&replay->merge, entry->from, &exit);
	take_extras(replay, entry->from);
	event->ran += run_until(thread, exit.slot.time);
	event->kind = CW_LINE_LEAF;
	close_call(replay, thread, site, event);
}

static struct thread *switch_to(struct replay *replay, const struct record *record)
{
	struct thread *next = thread_in(replay, record->from->ring, record->slot.detail);
	uint32_t runs = record->slot.detail >> CW_THREAD_ID_BITS;
	uint64_t away = record->slot.time > next->seen ? record->slot.time - next->seen : 0;

	if (next->runs == UNKNOWN_RUNS || runs != ((next->runs + 1) & CW_RUNS_MASK) ||
	    next->gaps != replay->gaps || cw_slot_is_note(&record->slot, CW_NOTE_START))
		forget_calls(replay, next);
	if (next->count)
		top_of(next)->absence.switched_out += away;
	next->runs = runs;
	next->gaps = replay->gaps;
	next->seen += away;
	next->is_running = true;
	return next;
}

static void track_gaps(struct replay *replay, const struct record *record)
{
	const struct ring *ring = record->from->ring;
	bool *was_recording = &replay->recording[ring - replay->dump->rings];
	bool recording = !cw_slot_is_note(&record->slot, CW_NOTE_STOP);

	if (ring->lane != CW_LANE_MAIN || recording == *was_recording)
		return;
	*was_recording = recording;
	if (recording)
		replay->rings_recording++;
	else if (!--replay->rings_recording)
		replay->gaps++;
}

/* Folded functions share a site, but the call may tell which of them was meant. */
static void unfold(const struct dump *dump, struct event *event)
{
	const struct function *all = dump->image->functions;

	if (event->function < dump->image->function_count && all[event->function].is_folded)
		event->function = (size_t)(function_called(dump->image, &all[event->function],
							   event->caller_address) -
					   all);
}

static void name_functions(struct replay *replay, const struct thread *thread,
			   const struct cw_slot *slot, struct event *event)
{
	const struct dump *dump = replay->dump;
	uint64_t address = dump_address(dump, slot->detail, 0);

	if (event->kind <= CW_LINE_UNHOOKED || event->kind == CW_LINE_TRIGGER)
		event->function = function_at(
			replay,
			dump_address(dump, cw_slot_site(slot), dump->image->isa->site_shift) - 1,
			slot->time);
	if (event->kind == CW_LINE_CRASH)
		event->function = function_at(replay, address, slot->time);
	if (event->kind != CW_LINE_CALL && event->kind != CW_LINE_OPEN &&
	    event->kind != CW_LINE_STACK)
		return;

	/* A return address lies just past its call, which may be the caller's last instruction. */
	event->caller_address = address;
	event->caller = function_at(replay, address - 1, slot->time);
	if (address == dump->image->return_trampoline) {
		bool is_known = thread->count && top_of(thread)->site != INTERRUPT;

		event->caller = is_known ? top_of(thread)->function : dump_nameless(dump);
		event->caller_address = 0;
	}
	unfold(dump, event);
}

/* Returns the thread that runs after it. */
static struct thread *apply(struct replay *replay, struct thread *thread,
			    const struct record *record, struct event *event)
{
	switch (event->kind) {
	case CW_LINE_OPEN:
		open_call(replay, thread, record, event);
		break;
	case CW_LINE_CLOSE:
	case CW_LINE_UNWOUND:
		close_call(replay, thread, cw_slot_site(&record->slot), event);
		break;
	case CW_LINE_IRQ_ENTER:
		push(thread, INTERRUPT);
		break;
	case CW_LINE_IRQ_EXIT:
		end_interrupt(thread);
		break;
	case CW_LINE_START:
		thread = switch_to(replay, record);
		event->thread = thread->id;
		event->stack = thread->stack;
		event->depth = 0;
		event->ran = 0;
		break;
	case CW_LINE_SWITCH:
		event->number = record->slot.detail & CW_THREAD_ID_MASK;
		thread = switch_to(replay, record);
		break;
	case CW_LINE_STOP:
	case CW_LINE_OVERRUN:
		lose_track(thread);
		break;
	default:
		break;
	}
	return thread;
}

static void follow(struct replay *replay, const struct record *record)
{
	const struct cw_slot *slot = &record->slot;
	const struct ring *ring = record->from->ring;
	bool is_late = cw_slot_is_note(slot, CW_NOTE_LATE_EXIT);
	struct thread *thread =
		thread_in(replay, ring, is_late ? cw_note_value(slot) : record->thread);
	struct event event = replay->blank;

	event.kind = cw_line_kind_of(slot);
	event.ring = ring;
	event.number = cw_note_value(slot);
	event.time = slot->time;
	event.thread = thread->id;
	event.stack = thread->stack;
	if (record->after_hole)
		lose_track(thread_in(replay, ring, record->thread));
	/* The thread named before a start ran before the gap, and may be elsewhere by now. */
	if (event.kind != CW_LINE_START) {
		if (!thread->is_running)
			forget_calls(replay, thread);
		event.ran = run_until(thread, slot->time);
		event.time = thread->seen;
	}
	event.depth = thread->depth;
	event.era = thread->era;
	event.in_interrupt = thread->count != thread->depth;
	event.entered = event.time;
	if (event_begins_call(&event))
		event.call = replay->calls++;

	cw_extras_clear(&replay->extras);
	take_extras(replay, record->from);
	track_gaps(replay, record);
	name_functions(replay, thread, slot, &event);
	thread = apply(replay, thread, record, &event);
	if (event.kind != CW_LINE_NONE &&
	    (ring->lane == CW_LANE_MAIN || !cw_line_is_bookkeeping(event.kind)))
		replay->visit(&event, replay->context);

	if (!record->from->after_hole)
		return;
	lose_track(is_late ? thread_in(replay, ring, record->thread) : thread);
	if (record->from->left) {
		event = (struct event){ .kind = CW_LINE_HOLE,
					.ring = ring,
					.thread = thread->id,
					.stack = thread->stack,
					.time = event.time,
					.call = NO_CALL,
					.extras = &replay->no_extras };
		replay->visit(&event, replay->context);
	}
}

void replay_calls(struct dump *dump, event_visitor *visit, void *context)
{
	struct replay *replay = allocate(1, sizeof(*replay));
	struct record record;

	replay->dump = dump;
	replay->visit = visit;
	replay->context = context;
	replay->blank = (struct event){ .function = dump_nameless(dump),
					.caller = dump_nameless(dump),
					.call = NO_CALL,
					.extras = &replay->extras };
	replay->recording = allocate(dump->ring_count, sizeof(bool));

	merge_begin(&replay->merge, dump);
	while (merge_next(&replay->merge, &record))
		follow(replay, &record);
	merge_end(&replay->merge);
	replay->has_ended = true;

	for (size_t i = 0; i < replay->thread_count; i++) {
		forget_calls(replay, replay->threads[i]);
		free(replay->threads[i]->calls);
		free(replay->threads[i]);
	}
	free(replay->threads);
	free(replay->by_id);
	free(replay->recording);
	free(replay);
}
