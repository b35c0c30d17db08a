/*
 * calls.c: replays a dump as events. format/pair.h pairs the entries with their returns, and this
 * adds what each call's time went to.
 *
 * Wherever part of a thread's history may be missing, its open calls end as unfinished. Their
 * returns then come out as orphans. Neither has a duration.
 */
#include <glib.h>

#include "base/array.h"
#include "base/escape.h"
#include "image/definitions.h"
#include "model/calls.h"
#include "model/merge.h"
#include "model/thread.h"

#define CACHE_BITS 14

struct ring_state {
	struct thread *thread; /* of its last record */
	bool is_recording;
};

struct replay {
	struct open_calls open; /* first, for end_as_unfinished() */
	struct dump *dump;
	event_visitor *visit;
	void *context;
	struct merge merge;
	GArray *by_key; /* struct thread *: one for the NMIs of each ring, then one for each id */
	GPtrArray *threads;
	struct ring_state *rings;
	size_t rings_recording;
	uint64_t gaps; /* how often all CPUs have been stopped at once */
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
	const struct dump *dump = replay->dump;
	size_t function;

	if (replay->cache[place].address == address && replay->cache[place].function_plus_1)
		return replay->cache[place].function_plus_1 - 1;
	function = dump_function_at(dump, address, time);
	/* What a module's address means depends on the time, so it is not cached. */
	if (function < dump->image->function_count || !dump->module_functions->len) {
		replay->cache[place].address = address;
		replay->cache[place].function_plus_1 = function + 1;
	}
	return function;
}

/* The calls in a CPU's NMIs nest among themselves, whichever thread they interrupt. */
static struct thread *thread_in(struct replay *replay, const struct ring *ring, uint32_t id)
{
	size_t key = ring->lane == CW_LANE_MAIN
			     ? replay->dump->rings->len + (id & CW_THREAD_ID_MASK)
			     : ring->index;
	struct thread **known = array_at(replay->by_key, struct thread *, key);

	if (!*known) {
		*known = g_new0(struct thread, 1);
		(*known)->stack = replay->threads->len;
		g_ptr_array_add(replay->threads, *known);
	}
	(*known)->id = id & CW_THREAD_ID_MASK;
	(*known)->ring = ring;
	return *known;
}

/* Nearly every record is of the same thread as the one before it in its ring. */
static inline struct thread *thread_of(struct replay *replay, const struct record *record)
{
	const struct ring *ring = record->from->ring;
	struct thread **last = &replay->rings[ring->index].thread;
	uint32_t id = cw_pair_thread_of(&record->slot, record->thread);

	if (!*last || (*last)->id != id || (*last)->ring != ring)
		*last = thread_in(replay, ring, id);
	return *last;
}

static void describe_call(struct event *event, const struct open_calls *open, uint32_t index)
{
	const struct account *call = &open->accounts[index];

	event->function = call->function;
	event->caller = call->caller;
	event->caller_address = call->caller_address;
	event->call = call->number;
	event->entered = open->pairing.pool[index].entered;
}

/* Pairing calls this when it gives up on a thread's open calls. */
static void end_as_unfinished(struct cw_pairing *pairing, struct cw_call_stack *calls)
{
	struct replay *replay = (struct replay *)pairing;
	struct thread *thread = (struct thread *)calls;

	while (calls->top) {
		uint32_t index = cw_pair_pop(pairing, calls);
		struct event event = { .kind = CW_LINE_UNFINISHED,
				       .ring = thread->ring,
				       .thread = thread->id,
				       .stack = thread->stack,
				       .depth = depth_of(thread),
				       .is_final = replay->has_ended,
				       .time = thread->last_seen,
				       .extras = &replay->no_extras };

		if (pairing->pool[index].site == INTERRUPT) {
			thread->interrupts--;
			continue;
		}
		describe_call(&event, &replay->open, index);
		replay->visit(&event, replay->context);
	}
	thread->epoch++;
}

static inline void close_call(struct replay *replay, struct thread *thread, uint32_t site,
			      struct event *event)
{
	struct open_calls *open = &replay->open;
	uint32_t index = cw_pair_leave(&open->pairing, &thread->calls, site, &event->kind);
	const struct account *call = &open->accounts[index];

	event->depth = depth_of(thread);
	if (!index)
		return;

	describe_call(event, open, index);
	if (event->kind != CW_LINE_UNWOUND) {
		event->duration = thread->last_seen - event->entered;
		event->self = call->self;
		event->recursive = call->recursive;
		event->absence = call->absence;
	}
	if (call->outer_sites & site_bit(site))
		add_recursion(open, thread, site, event->duration ?: call->recursive);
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
	struct open_calls *open = &replay->open;
	uint32_t site = cw_slot_site(&entry->slot);
	struct account *call = push(open, thread, site);
	struct record exit;

	call->function = event->function;
	call->caller = event->caller;
	call->caller_address = event->caller_address;
	call->number = event->call;
	if (cw_extras_have(event->extras, CW_VALUE_ELAPSED))
		event->entered = backdate(open, thread, event->extras);
	if (!cw_pair_is_leaf(&entry->slot, merge_peek(entry->from)))
		return;

	merge_take(&replay->merge, entry->from, &exit);
	take_extras(replay, entry->from);
	event->ran += run_until(open, thread, exit.slot.time);
	event->kind = CW_LINE_LEAF;
	close_call(replay, thread, site, event);
}

static struct thread *switch_to(struct replay *replay, const struct record *record)
{
	struct thread *next = thread_in(replay, record->from->ring, record->slot.detail);
	uint64_t time = record->slot.time;
	uint64_t away = time > next->last_seen ? time - next->last_seen : 0;

	/* It may have run while no CPU was recording. */
	if (next->gaps != replay->gaps)
		next->calls.next_run = 0;
	cw_pair_switch_in(&replay->open.pairing, &next->calls, &record->slot);
	innermost(&replay->open, next)->absence.switched_out += away;
	next->gaps = replay->gaps;
	next->last_seen += away;
	next->is_running = true;
	return next;
}

static void count_gaps(struct replay *replay, const struct record *record)
{
	const struct ring *ring = record->from->ring;
	bool *was_recording = &replay->rings[ring->index].is_recording;
	bool recording = !cw_slot_is_note(&record->slot, CW_NOTE_STOP);

	if (recording == *was_recording || ring->lane != CW_LANE_MAIN)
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

	if (event_is_of_a_call(event) || event->kind == CW_LINE_TRIGGER)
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

	/* A hooked function that makes a tail call passes on its hooked return address. */
	if (address == dump->image->return_trampoline) {
		bool is_known = thread->calls.top && !is_in_interrupt_itself(&replay->open, thread);

		event->caller =
			is_known ? innermost(&replay->open, thread)->function : dump_nameless(dump);
		event->caller_address = 0;
	}
	unfold(dump, event);
}

/* Returns the thread that runs after the record. */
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
		begin_interrupt(&replay->open, thread);
		break;
	case CW_LINE_IRQ_EXIT:
		end_interrupt(&replay->open, thread);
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

static void report_hole(struct replay *replay, const struct ring *ring, const struct thread *thread,
			uint64_t time)
{
	struct event event = { .kind = CW_LINE_HOLE,
			       .ring = ring,
			       .thread = thread->id,
			       .stack = thread->stack,
			       .time = time,
			       .call = NO_CALL,
			       .extras = &replay->no_extras };

	replay->visit(&event, replay->context);
}

static void follow(struct replay *replay, const struct record *record)
{
	const struct cw_slot *slot = &record->slot;
	const struct ring *ring = record->from->ring;
	struct thread *thread = thread_of(replay, record);
	struct event event = replay->blank;

	event.kind = cw_line_kind_of(slot);
	event.ring = ring;
	event.number = cw_note_value(slot);
	event.time = slot->time;
	event.thread = thread->id;
	event.stack = thread->stack;
	if (record->after_hole)
		lose_track(thread_in(replay, ring, record->thread));
	/* At a start, `thread` is the one that ran before the gap, and may be elsewhere by now. */
	if (event.kind != CW_LINE_START) {
		if (!thread->is_running)
			cw_pair_forget(&replay->open.pairing, &thread->calls);
		event.ran = run_until(&replay->open, thread, slot->time);
		event.time = thread->last_seen;
	}
	event.depth = depth_of(thread);
	event.epoch = thread->epoch;
	event.in_interrupt = thread->interrupts;
	event.entered = event.time;
	if (event_begins_call(&event))
		event.call = replay->calls++;

	cw_extras_clear(&replay->extras);
	take_extras(replay, record->from);
	count_gaps(replay, record);
	name_functions(replay, thread, slot, &event);
	thread = apply(replay, thread, record, &event);
	if (event.kind != CW_LINE_NONE &&
	    (ring->lane == CW_LANE_MAIN || !cw_line_is_bookkeeping(event.kind)))
		replay->visit(&event, replay->context);

	if (!record->from->after_hole)
		return;
	if (cw_slot_is_note(slot, CW_NOTE_LATE_EXIT))
		lose_track(thread_in(replay, ring, record->thread));
	else
		lose_track(thread);
	if (record->from->left)
		report_hole(replay, ring, thread, event.time);
}

void replay_calls(struct dump *dump, event_visitor *visit, void *context)
{
	struct replay *replay = g_new0(struct replay, 1);
	struct record record;

	replay->open.pairing.max_depth = MAX_DEPTH;
	replay->open.pairing.on_forget = end_as_unfinished;
	enlarge_pool(&replay->open);
	replay->dump = dump;
	replay->visit = visit;
	replay->context = context;
	replay->by_key = array_new(struct thread *);
	replay->threads = g_ptr_array_new_with_free_func(g_free);
	replay->rings = g_new0(struct ring_state, dump->rings->len);
	replay->blank = (struct event){ .function = dump_nameless(dump),
					.caller = dump_nameless(dump),
					.call = NO_CALL,
					.extras = &replay->extras };

	merge_begin(&replay->merge, dump);
	while (merge_next(&replay->merge, &record))
		follow(replay, &record);
	merge_end(&replay->merge);

	replay->has_ended = true;
	for (size_t i = 0; i < replay->threads->len; i++) {
		struct thread *thread = g_ptr_array_index(replay->threads, i);

		cw_pair_forget(&replay->open.pairing, &thread->calls);
	}

	g_ptr_array_unref(replay->threads);
	g_array_unref(replay->by_key);
	g_free(replay->open.pairing.pool);
	g_free(replay->open.accounts);
	g_free(replay->rings);
	g_free(replay);
}
