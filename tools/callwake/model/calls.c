/*
 * calls.c: replays a dump as events. format/pair.h pairs the entries with their returns, and this
 * adds what each call's time went to.
 *
 * Wherever part of a thread's history may be missing, its open calls end as unfinished. Their
 * returns then come out as orphans. Neither has a duration, and nor has a call that was open while
 * the clock was in doubt. The time that such a call was seen to take is still its own.
 */
#include <glib.h>

#include "base/array.h"
#include "base/escape.h"
#include "image/definitions.h"
#include "model/calls.h"
#include "model/merge.h"
#include "model/thread.h"

#define CACHE_BITS   14
#define MAX_SEARCHES 16

struct ring_state {
	struct thread *thread; /* of its last record */
	bool is_recording;
	bool is_after_hole;
	unsigned steps;	      /* back, that its clock has taken */
	uint64_t blind_until; /* so many records are missing before then that `runs` may wrap */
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
	uint64_t *serials; /* by CPU */
	uint64_t now;
	uint64_t whole_since; /* no ring lacks records after this */
	size_t blind_rings;   /* that lack records now */
	struct findings findings;
	unsigned searches; /* for the function that fills a shadow stack */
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
	(*known)->ring = (*known)->ring ?: ring;
	return *known;
}

/* Nearly every record is of the same thread as the one before it in its ring. */
static inline struct thread *thread_of(struct replay *replay, const struct record *record)
{
	const struct ring *ring = record->from->ring;
	struct thread **last = &replay->rings[ring->index].thread;
	uint32_t id = cw_pair_thread_of(&record->slot, record->thread);

	if (!*last || (*last)->id != id)
		*last = thread_in(replay, ring, id);
	return *last;
}

static inline void visit(struct replay *replay, struct thread *thread, struct event *event)
{
	event->serial = ++replay->serials[event->ring->cpu_index];
	event->overhead = thread->overhead;
	event->ran = thread->ran;
	thread->ran = 0;
	replay->visit(event, replay->context);
}

static struct event event_in(struct replay *replay, const struct thread *thread,
			     enum cw_line_kind kind)
{
	struct event event = replay->blank;

	event.kind = kind;
	event.ring = thread->ring;
	event.thread = thread->id;
	event.stack = thread->stack;
	event.time = thread->last_seen;
	event.extras = &replay->no_extras;
	return event;
}

/* For the call at `index`, which has just been popped. */
static inline void end_call(struct open_calls *open, struct thread *thread, uint32_t index,
			    struct event *event)
{
	const struct account *call = &open->accounts[index];

	event->function = call->function;
	event->caller = call->caller;
	event->caller_address = call->caller_address;
	event->call = call->number;
	event->entered = open->pairing.pool[index].entered;
	event->ended = thread->last_seen;
	event->times = &call->times;
	event->is_cut = call->is_cut;
	event->is_nested = add_to_outer(open, thread, index);
}

/* Pairing calls this when it gives up on a thread's open calls. */
static void end_as_unfinished(struct cw_pairing *pairing, struct cw_call_stack *calls)
{
	struct replay *replay = (struct replay *)pairing;
	struct thread *thread = (struct thread *)calls;

	while (calls->top) {
		struct event event = event_in(replay, thread, CW_LINE_UNFINISHED);
		uint32_t index = cw_pair_pop(pairing, calls);

		if (pairing->pool[index].site == INTERRUPT) {
			add_to_outer(&replay->open, thread, index);
			continue;
		}
		end_call(&replay->open, thread, index, &event);
		event.depth = depth_of(thread);
		event.interrupts = thread->interrupts;
		event.is_final = replay->has_ended;
		replay->findings.cut_calls += !replay->has_ended;
		visit(replay, thread, &event);
	}
	thread->epoch++;
}

/* The tracer's costs that came with one record, in ticks << CW_COST_SHIFT. */
struct reported {
	uint64_t hidden;
	uint64_t measured;
	bool is_measured;
};

static inline struct reported take_extras(struct replay *replay, struct cursor *cursor)
{
	struct reported costs = { 0, 0, false };
	const struct cw_slot *next;
	struct record extra;

	while ((next = merge_peek(cursor)) && cw_slot_is_extra(next)) {
		merge_take(&replay->merge, cursor, &extra);
		if (extra.slot.what == CW_WORD_HIDDEN) {
			costs.hidden += extra.slot.time;
		} else if (!cw_slot_has_time(&extra.slot) &&
			   cw_note_value(&extra.slot) == CW_VALUE_MEASURED) {
			costs.measured += extra.slot.time;
			costs.is_measured = true;
		} else {
			cw_extras_add(&replay->extras, &extra.slot);
		}
	}
	if (costs.is_measured) {
		replay->findings.self_timed++;
		replay->findings.self_timed_cost += costs.measured;
	}
	if (replay->extras.length)
		mend_utf8(replay->extras.text);
	return costs;
}

static inline void discount_usual(struct replay *replay, struct thread *thread, uint64_t cost)
{
	if (replay->merge.clock.stretches->len)
		cost = clock_rescale(&replay->merge.clock, thread->last_seen, cost);
	discount_here(&replay->open, thread, cost);
}

/* Runs the thread up to a record, and takes out what the tracer cost on the way. */
static inline void reach(struct replay *replay, struct thread *thread, const struct record *record,
			 struct reported costs)
{
	struct open_calls *open = &replay->open;
	uint64_t start = thread->last_seen;
	bool was_running = thread->is_running;

	if (record->doubt != NO_DOUBT) {
		thread->epoch++;
		thread->last_seen = MAX(start, record->slot.time);
		thread->is_running = true;
		return;
	}
	run_until(open, thread, record->slot.time);
	if (costs.hidden && was_running && ticks_within(open, thread, start - 1, thread->last_seen))
		discount(open, thread, share_since(open, thread, start, costs.hidden));
	if (costs.is_measured)
		discount_here(open, thread, costs.measured / 2);
}

/* The same for what it cost after the record's time. Only a trampoline adds a word uncounted. */
static inline void pass(struct replay *replay, struct thread *thread, const struct record *record,
			struct reported costs)
{
	unsigned kind = cw_slot_kind(&record->slot);

	if (record->doubt != NO_DOUBT)
		return;
	if (costs.is_measured)
		discount_here(&replay->open, thread, costs.measured - costs.measured / 2);
	else if (kind == CW_KIND_CALL)
		discount_usual(replay, thread, replay->dump->costs.call);
	else if (costs.hidden && kind != CW_KIND_NOTE)
		discount_usual(replay, thread, replay->dump->costs.hidden);
}

/* Only an exit tells which path a call took, so the cost of its entry is taken out here too. */
static inline void close_call(struct replay *replay, struct thread *thread,
			      const struct record *record, struct reported costs,
			      struct event *event)
{
	struct open_calls *open = &replay->open;
	bool is_exit = cw_slot_kind(&record->slot) == CW_KIND_EXIT;
	struct cw_path_cost cost =
		replay->dump->costs.paths[is_exit ? record->slot.detail % CW_PATHS : CW_PATH_PLAIN];
	uint32_t site = cw_slot_site(&record->slot);
	unsigned halves = 0;
	uint32_t index;

	if (thread->calls.top && open->pairing.pool[thread->calls.top].site == site &&
	    record->doubt == NO_DOUBT)
		halves = !innermost(open, thread)->has_own_cost + (is_exit && !costs.is_measured);
	discount_usual(replay, thread, (uint64_t)cost.inside * halves / 2);
	index = cw_pair_leave(&open->pairing, &thread->calls, site, &event->kind);
	event->depth = depth_of(thread);
	if (!index)
		return;

	end_call(open, thread, index, event);
	discount_usual(replay, thread, (uint64_t)(cost.whole - cost.inside) * halves / 2);
	if (event->kind != CW_LINE_UNWOUND && open->accounts[index].epoch == thread->epoch)
		event->duration = event->ended - event->entered;
}

/* A call that reaches across a limit comes as two events, of which a selection may take one. */
static bool is_leaf(const struct replay *replay, const struct record *entry, uint64_t entered)
{
	const struct cw_slot *next = merge_peek(entry->from);
	const struct limits *limits = &replay->open.limits;

	return cw_pair_is_leaf(&entry->slot, next) &&
	       entry->from->doubts[entry->from->left - 1] != STEPPED_BACK &&
	       (entered >= limits->from || next->time < limits->from) &&
	       (next->time <= limits->to || entered > limits->to);
}

static void open_call(struct replay *replay, struct thread *thread, const struct record *entry,
		      struct reported costs, struct event *event)
{
	struct open_calls *open = &replay->open;
	struct account *call = push(open, thread, cw_slot_site(&entry->slot));
	struct record exit;

	call->function = event->function;
	call->caller = event->caller;
	call->caller_address = event->caller_address;
	call->number = event->call;
	call->has_own_cost = costs.is_measured;
	if (cw_extras_have(event->extras, CW_VALUE_ELAPSED)) {
		/* Its entry's cost is among the hidden ones only if a slow path made it. */
		if (entry->doubt)
			thread->epoch++;
		else
			event->entered = backdate(open, thread, event->extras);
		call->has_own_cost = false;
		costs.hidden = 0;
	}
	pass(replay, thread, entry, costs);
	if (!is_leaf(replay, entry, event->entered))
		return;

	merge_take(&replay->merge, entry->from, &exit);
	costs = take_extras(replay, entry->from);
	reach(replay, thread, &exit, costs);
	event->kind = CW_LINE_LEAF;
	close_call(replay, thread, &exit, costs, event);
	pass(replay, thread, &exit, costs);
}

/* The count of runs may have wrapped in what its last ring lacks, or it ran while none recorded. */
static bool may_have_run_unseen(const struct replay *replay, const struct thread *thread)
{
	return thread->gaps != replay->gaps ||
	       replay->rings[thread->ring->index].blind_until > thread->last_seen;
}

/* Whether the time at which it was last seen and this one are from the same clock. */
static bool has_same_clock(struct replay *replay, const struct thread *thread,
			   const struct record *record)
{
	const struct ring *ring = record->from->ring;

	if (record->doubt != NO_DOUBT || thread->steps != replay->rings[ring->index].steps ||
	    thread->ring->skew != ring->skew ||
	    clock_is_unknown_at(&replay->merge.clock, thread->last_seen))
		return false;
	if (record->slot.time + replay->merge.clock.slack >= thread->last_seen)
		return true;
	dump_note_clock_fault(replay->dump, CLOCKS_DIFFER);
	return false;
}

static struct thread *switch_to(struct replay *replay, const struct record *record)
{
	const struct ring *ring = record->from->ring;
	struct thread *next = thread_in(replay, ring, record->slot.detail);
	/* Version 1 does not say where a thread comes from. */
	uint32_t last_cpu = replay->dump->version == 1
				    ? next->calls.cpu
				    : cw_pair_last_cpu(&replay->extras, ring->cpu);

	if (may_have_run_unseen(replay, next))
		next->calls.next_run = 0;
	cw_pair_switch_in(&replay->open.pairing, &next->calls, &record->slot, last_cpu, ring->cpu);
	if (has_same_clock(replay, next, record))
		stay_away_until(&replay->open, next, record->slot.time);
	else
		next->epoch++;
	next->last_seen = MAX(next->last_seen, record->slot.time);
	next->ring = ring;
	next->steps = replay->rings[ring->index].steps;
	next->gaps = replay->gaps;
	next->is_running = true;
	next->is_away = false;
	return next;
}

/* Where the recording ends, a thread that has not been seen to come back is still switched out. */
static void wait_until_now(struct replay *replay)
{
	for (size_t i = 0; i < replay->threads->len; i++) {
		struct thread *thread = g_ptr_array_index(replay->threads, i);

		if (thread->is_away && thread->last_seen >= replay->whole_since &&
		    !replay->blind_rings && !may_have_run_unseen(replay, thread) &&
		    !replay->dump->clock_faults)
			stay_away_until(&replay->open, thread, replay->now);
		thread->is_away = false;
	}
}

static void count_gaps(struct replay *replay, const struct record *record)
{
	const struct ring *ring = record->from->ring;
	bool *was_recording = &replay->rings[ring->index].is_recording;
	bool recording = !cw_slot_is_note(&record->slot, CW_NOTE_STOP);

	if (recording == *was_recording || ring->lane != CW_LANE_MAIN)
		return;
	*was_recording = recording;
	if (recording) {
		replay->rings_recording++;
	} else if (!--replay->rings_recording) {
		wait_until_now(replay);
		replay->gaps++;
	}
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
	if (event->kind == CW_LINE_CRASH || event->kind == CW_LINE_PROBE)
		event->function = function_at(replay, address, slot->time);
	if (event->kind == CW_LINE_PROBE)
		event->probed = address;
	if (event->kind != CW_LINE_CALL && event->kind != CW_LINE_OPEN &&
	    event->kind != CW_LINE_STACK)
		return;

	/* A return address lies just past its call, which may be the caller's last instruction. */
	event->caller_address = address;
	event->caller = function_at(replay, address - 1, slot->time);

	/*
	 * A hooked function that makes a tail call passes on its hooked return address. Where no
	 * caller is recorded, the innermost open call has to stand for it too.
	 */
	if (address == dump->image->return_trampoline ||
	    (dump->flags & CW_DUMP_LACKS_CALLERS && event->kind != CW_LINE_STACK)) {
		bool is_known = thread->calls.top && !is_in_interrupt_itself(&replay->open, thread);

		event->caller =
			is_known ? innermost(&replay->open, thread)->function : dump_nameless(dump);
		event->caller_address = 0;
	}
	unfold(dump, event);
}

/* The function that is open most often, or in a stack without recursion, the one that is called. */
static void find_deepest(struct replay *replay, const struct thread *thread, size_t called)
{
	g_autofree unsigned *counts = NULL;
	unsigned most = 1;

	if (replay->searches++ >= MAX_SEARCHES)
		return;
	counts = g_new0(unsigned, dump_nameless(replay->dump) + 1);
	if (replay->findings.deepest == dump_nameless(replay->dump))
		replay->findings.deepest = called;
	for (uint32_t i = thread->calls.top; i; i = replay->open.pairing.pool[i].outer) {
		size_t function = replay->open.accounts[i].function;

		if (replay->open.pairing.pool[i].site != INTERRUPT && ++counts[function] > most) {
			most = counts[function];
			replay->findings.deepest = function;
		}
	}
}

/* Returns the thread that runs after the record. */
static struct thread *apply(struct replay *replay, struct thread *thread,
			    const struct record *record, struct reported costs, struct event *event)
{
	switch (event->kind) {
	case CW_LINE_OPEN:
		open_call(replay, thread, record, costs, event);
		return thread;
	case CW_LINE_CLOSE:
	case CW_LINE_UNWOUND:
		close_call(replay, thread, record, costs, event);
		break;
	case CW_LINE_UNHOOKED:
		find_deepest(replay, thread, event->function);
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
		return thread;
	case CW_LINE_SWITCH:
		event->number = record->slot.detail & CW_THREAD_ID_MASK;
		thread->is_away = record->from->ring->lane == CW_LANE_MAIN;
		return switch_to(replay, record);
	case CW_LINE_OVERRUN:
	case CW_LINE_STOP:
		lose_track(thread);
		break;
	default:
		break;
	}
	pass(replay, thread, record, costs);
	return thread;
}

static void report_loss(struct replay *replay, const struct ring *ring, struct thread *thread,
			enum cw_line_kind kind)
{
	struct event event = event_in(replay, thread, kind);

	event.ring = ring;
	event.depth = kind == CW_LINE_STEP ? depth_of(thread) : 0;
	visit(replay, thread, &event);
}

/* Notes what came between a ring's last record and this one. */
static void follow_ring(struct replay *replay, const struct record *record)
{
	const struct ring *ring = record->from->ring;
	struct ring_state *state = &replay->rings[ring->index];

	replay->now = MAX(replay->now, record->slot.time);
	if (state->blind_until == UINT64_MAX)
		state->blind_until = record->slot.time;
	if (!state->is_after_hole)
		return;
	state->is_after_hole = false;
	replay->blind_rings--;
	replay->whole_since = record->slot.time;
	lose_track(thread_in(replay, ring, record->thread));
}

/* The ring lacks records from here to its next one, if it has any. */
static void note_hole(struct replay *replay, const struct ring *ring, bool may_be_long)
{
	struct ring_state *state = &replay->rings[ring->index];

	replay->blind_rings += !state->is_after_hole;
	state->is_after_hole = true;
	if (may_be_long)
		state->blind_until = UINT64_MAX;
}

static void follow(struct replay *replay, const struct record *record)
{
	const struct cw_slot *slot = &record->slot;
	const struct ring *ring = record->from->ring;
	struct thread *thread = thread_of(replay, record);
	struct event event = replay->blank;
	struct reported costs;
	struct thread *next;

	follow_ring(replay, record);
	cw_extras_clear(&replay->extras);
	costs = take_extras(replay, record->from);
	event.kind = cw_line_kind_of(slot);
	event.ring = ring;
	event.number = cw_note_value(slot);
	event.time = slot->time;
	event.thread = thread->id;
	event.stack = thread->stack;
	replay->rings[ring->index].steps += record->doubt == STEPPED_BACK;
	/* At a start, `thread` is the one that ran before the gap, and may be elsewhere by now. */
	if (event.kind != CW_LINE_START) {
		if (!thread->is_running)
			cw_pair_forget(&replay->open.pairing, &thread->calls);
		thread->ring = ring;
		thread->steps = replay->rings[ring->index].steps;
		reach(replay, thread, record, costs);
		event.time = thread->last_seen;
	}
	if (record->doubt == STEPPED_BACK)
		report_loss(replay, ring, thread, CW_LINE_STEP);
	event.depth = depth_of(thread);
	event.epoch = thread->epoch;
	event.interrupts = thread->interrupts;
	event.entered = event.time;
	if (event_begins_call(&event))
		event.call = replay->calls++;

	count_gaps(replay, record);
	name_functions(replay, thread, slot, &event);
	next = apply(replay, thread, record, costs, &event);
	if (event.kind != CW_LINE_NONE &&
	    (ring->lane == CW_LANE_MAIN || !cw_line_is_bookkeeping(event.kind)))
		visit(replay, event.kind == CW_LINE_START ? next : thread, &event);

	if (event.kind == CW_LINE_OVERRUN)
		replay->rings[ring->index].blind_until = UINT64_MAX;
	if (!record->from->after_hole)
		return;
	note_hole(replay, ring, !record->from->left || record->from->missing > CW_RUNS_MASK);
	if (cw_slot_is_note(slot, CW_NOTE_LATE_EXIT))
		lose_track(thread_in(replay, ring, record->thread));
	else
		lose_track(next);
	if (record->from->left)
		report_loss(replay, ring, next, CW_LINE_HOLE);
}

static void follow_all(struct replay *replay)
{
	struct record record;

	merge_begin(&replay->merge, replay->dump);
	while (merge_next(&replay->merge, &record)) {
		if (record.after_hole)
			note_hole(replay, record.from->ring, false);
		/* An extra comes by itself only if its record is gone. */
		if (!cw_slot_is_extra(&record.slot))
			follow(replay, &record);
	}
	wait_until_now(replay);
	merge_end(&replay->merge);

	replay->has_ended = true;
	for (size_t i = 0; i < replay->threads->len; i++) {
		struct thread *thread = g_ptr_array_index(replay->threads, i);

		cw_pair_forget(&replay->open.pairing, &thread->calls);
	}
}

struct findings replay_calls(struct dump *dump, struct limits limits, event_visitor *visitor,
			     void *context)
{
	g_autofree struct replay *replay = g_new0(struct replay, 1);

	replay->open.pairing.max_depth = MAX_DEPTH;
	replay->open.pairing.on_forget = end_as_unfinished;
	replay->open.limits = limits;
	enlarge_pool(&replay->open);
	replay->dump = dump;
	replay->visit = visitor;
	replay->context = context;
	replay->by_key = array_new(struct thread *);
	replay->threads = g_ptr_array_new_with_free_func(g_free);
	replay->rings = g_new0(struct ring_state, dump->rings->len);
	replay->serials = g_new0(uint64_t, dump->cpu_count);
	replay->findings.deepest = dump_nameless(dump);
	replay->blank = (struct event){ .function = dump_nameless(dump),
					.caller = dump_nameless(dump),
					.call = NO_CALL,
					.duration = CW_NO_DURATION,
					.extras = &replay->extras };
	follow_all(replay);
	replay->findings.overhead = replay->open.overhead;

	g_ptr_array_unref(replay->threads);
	g_array_unref(replay->by_key);
	g_free(replay->open.pairing.pool);
	g_free(replay->open.accounts);
	g_free(replay->rings);
	g_free(replay->serials);
	return replay->findings;
}
