/*
 * filtered.c: `function` and `graph` with options, in C.
 *
 * The trampolines of <callwake/options.inc> do the usual cases. This code takes over for stacks,
 * roots, floats, functions whose callees are left out, calls that --min finds long enough, and
 * wherever a plain recorder would leave its fast path.
 */
#include "base/atomic.h"
#include "base/overhead.h"
#include "base/system.h"
#include "hook/return.h"
#include "record/calibrate.h"
#include "record/counter.h"
#include "record/filter.h"
#include "record/filtered.h"
#include "record/floats.h"
#include "record/reader.h"
#include "record/recorder.h"
#include "record/ring.h"
#include "site/site.h"

/* What a held call keeps. Its arguments lie below these. A recorded call keeps only its scope. */
enum held_value {
	ENTERED,
	INTERRUPTED,
	SWITCHED_OUT,
	SCOPE,
	OVERHEAD,
	HELD_VALUES,
};

#define HELD_FRAMES CW_VALUE_FRAMES(HELD_VALUES)

__attribute__((noinline)) static void add_stack(struct cw_cpu *cpu, const struct cw_regs *regs)
{
	struct cw_stack stack;

	cw_stack_at_entry(&stack, regs);
	cw_ring_add_stack(cpu, &stack);
	/* The measured cost goes with the last frame, so the call itself counts as a usual one. */
	cw_slow_path_adjust(cpu->thread,
			    (int64_t)cw_load(&cw_slow_costs.stack) - cw_system.header->costs.call);
}

static void filter_call(struct cw_hook *hook, struct cw_regs *regs)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();

	(void)hook;
	if (!(cpu->options.left_out & CW_LEFT_OUT_OF_FUNCTION) &&
	    cw_record_entry(cpu, CW_KIND_CALL, regs) && cpu->options.wants_stacks)
		add_stack(cpu, regs);
	cw_irq_restore(irq);
}

static void hold_call(struct cw_thread *thread, struct cw_frame *frame, const struct cw_regs *regs,
		      uint64_t scope)
{
	uint64_t now = cw_overhead_catch_up(thread);
	const uint64_t values[] = { now, thread->absence.interrupted, thread->absence.switched_out,
				    scope, thread->overhead };
	uintptr_t arguments[CW_MAX_ARGUMENTS + CW_SAVED_WORDS] = { 0 };

	for (size_t i = 0; i < cw_scope_arguments(scope); i++)
		arguments[i] = regs->arg[i];
	for (size_t i = 0; i + HELD_FRAMES < cw_scope_frames(scope); i++)
		cw_return_keep_words(frame - HELD_FRAMES - i, &arguments[i * CW_SAVED_WORDS], 0);
	cw_return_keep_values(frame, values, HELD_VALUES);
}

void cw_filtered_hook_return(struct cw_thread *thread, struct cw_regs *regs, uint64_t scope)
{
	struct cw_frame *frame = cw_return_reserve(thread, cw_scope_frames(scope));

	if (cw_scope_holds_calls(scope))
		hold_call(thread, frame, regs, scope);
	else
		cw_return_keep_values(frame, &scope, 1);
	cw_return_hook(frame, cw_scope_holds_calls(scope) ? CW_FRAME_HELD : CW_FRAME_FILTERED, regs,
		       regs->pc);
}

static bool wants_floats(const struct cw_site *site, uint64_t scope)
{
	return CW_FLOATS && site && site->has_floats &&
	       (cw_scope_arguments(scope) || cw_scope_wants_result(scope));
}

static void enter(struct cw_cpu *cpu, struct cw_regs *regs)
{
	const struct cw_site *site = cw_site_of(cw_regs_function(regs));
	struct cw_thread *thread = cpu->thread;
	unsigned marks = site ? cw_peek(&site->marks) : 0;
	bool is_recording = cw_ring_is_recording(cpu);
	bool has_floats;
	uint64_t scope;
	unsigned level;

	/* No call that the present options recorded is open, or the scope would be theirs. */
	if (thread->scope < cpu->options.stale)
		thread->scope = cpu->options.first_scope;
	scope = thread->scope;
	level = cw_scope_level(scope);
	if (level == CW_LEVEL_OUTSIDE_ROOTS && marks & CW_SITE_ROOT)
		level = cpu->options.root_level;
	/* A marked function is followed through a pause, for what it calls afterwards. */
	if (level <= CW_LEVEL_DEEPEST ||
	    (!is_recording && !(marks & (CW_SITE_ROOT | CW_SITE_NO_CALLEES))))
		return;
	has_floats = wants_floats(site, scope);
	if (!cw_return_has_room(thread, cw_scope_frames(scope) +
						(has_floats ? cw_floats_frames(scope) : 0))) {
		cw_record_unhooked(cpu, regs);
		return;
	}

	if (!cw_scope_holds_calls(scope) && cw_record_entry(cpu, CW_KIND_ENTRY, regs)) {
		for (size_t i = 0; i < cw_scope_arguments(scope); i++)
			cw_ring_add_value(cpu, CW_VALUE_ARGUMENT, regs->arg[i]);
		if (has_floats)
			cw_floats_add_arguments(cpu, scope);
	}
	cw_filtered_hook_return(thread, regs, scope);
	if (has_floats)
		cw_floats_hook_return(thread, regs, scope);
	thread->scope =
		cw_scope_at(scope, marks & CW_SITE_NO_CALLEES ? CW_LEVEL_DEEPEST : level - 1);
}

static void filter_entry(struct cw_hook *hook, struct cw_regs *regs)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();

	(void)hook;
	if (!(cpu->options.left_out & CW_LEFT_OUT_OF_GRAPH))
		enter(cpu, regs);
	cw_irq_restore(irq);
}

static uint64_t newest_time(const struct cw_ring *ring)
{
	return cw_clock_at(cw_ring_time_at(ring, cw_ring_newest_end(ring) - 1));
}

/* Records a held call's entry, and makes its frames those of a recorded call. */
static void record_late(struct cw_cpu *cpu, struct cw_frame *frame)
{
	const struct cw_thread *thread = cpu->thread;
	uint64_t scope = cw_call_value(frame, SCOPE);
	uintptr_t caller = cw_real_return(frame->caller, cw_frame_sp(frame) - 1);

	if (cw_ring_put(cpu, cw_site_word(frame->site, CW_KIND_ENTRY), (uint32_t)caller)) {
		/* The reader subtracts this from the entry's own time, to learn when it began. */
		cw_ring_add_value(cpu, CW_VALUE_ELAPSED,
				  (uint64_t)cw_ticks_between(cw_call_value(frame, ENTERED),
							     newest_time(cpu->ring)));
		cw_ring_add_value(cpu, CW_VALUE_INTERRUPTED,
				  thread->absence.interrupted - cw_call_value(frame, INTERRUPTED));
		cw_ring_add_value(cpu, CW_VALUE_SWITCHED_OUT,
				  thread->absence.switched_out -
					  cw_call_value(frame, SWITCHED_OUT));
		cw_ring_add_value(cpu, CW_VALUE_OVERHEAD,
				  thread->overhead - cw_call_value(frame, OVERHEAD));
		for (size_t i = 0; i < cw_scope_arguments(scope); i++)
			cw_ring_add_value(cpu, CW_VALUE_ARGUMENT,
					  cw_frame_word(frame - HELD_FRAMES - i / CW_SAVED_WORDS,
							i % CW_SAVED_WORDS));
		if (CW_FLOATS)
			cw_floats_add_held(cpu, frame, scope);
	}
	cw_return_keep_values(frame, &scope, 1);
	frame->sp = cw_frame_sp(frame) | CW_FRAME_FILTERED;
}

/* The call that a held one lies in, if that is held too. An interrupt's lie in none of these. */
static struct cw_frame *held_around(const struct cw_cpu *cpu, struct cw_frame *frame)
{
	if (cw_call_value(frame, SCOPE) == cpu->options.first_scope)
		return NULL;
	for (frame--; frame > cpu->thread->bottom; frame--) {
		if (cw_frame_kind(frame) == CW_FRAME_FILTERED)
			break;
		if (cw_frame_kind(frame) == CW_FRAME_HELD)
			return frame;
	}
	return NULL;
}

/* A call that was long enough makes all those around it so. Their entries go first. */
static void record_held_entries(struct cw_cpu *cpu, struct cw_frame *newest)
{
	struct cw_frame *oldest = newest;

	for (struct cw_frame *outer; (outer = held_around(cpu, oldest));)
		oldest = outer;
	for (struct cw_frame *frame = oldest; frame <= newest; frame++) {
		if (cw_frame_kind(frame) == CW_FRAME_HELD)
			record_late(cpu, frame);
	}
}

static bool is_long_enough(const struct cw_cpu *cpu, const struct cw_frame *frame)
{
	uint64_t generations = cw_call_value(frame, SCOPE) ^ cpu->options.first_scope;
	int64_t ticks = cw_ticks_between(cw_call_value(frame, ENTERED), cw_clock());

	if (generations >> CW_SCOPE_GENERATION_SHIFT || !cw_filtered_hook(CW_RECORDER_GRAPH)->sites)
		return false;
	if (ticks < -CW_ROUNDING_TICKS)
		cw_set_bits(&cw_system.flags, CW_DUMP_CLOCK_STEPPED);
	return ticks >= (int64_t)cpu->options.min_ticks;
}

/* Ends a recorded call, or a held one. */
static size_t leave(struct cw_thread *thread, struct cw_frame *frame, struct cw_exit exit,
		    bool has_floats)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();
	bool is_held = cw_frame_kind(frame) == CW_FRAME_HELD;
	uint64_t scope = cw_call_value(frame, is_held ? SCOPE : 0);
	bool is_kept = !is_held || (thread == cpu->thread && is_long_enough(cpu, frame));

	if (is_held && is_kept)
		record_held_entries(cpu, frame);
	if (is_kept && cw_record_exit(cpu, thread, frame, exit.result) && exit.result &&
	    cw_scope_wants_result(scope)) {
		cw_ring_add_value(cpu, CW_VALUE_RESULT, *exit.result);
		if (CW_FLOATS && has_floats)
			cw_floats_add_result(cpu, exit.result);
	}
	thread->scope = scope;
	cw_irq_restore(irq);
	return cw_scope_frames(scope);
}

size_t cw_filtered_returned(struct cw_thread *thread, struct cw_frame *frame, struct cw_exit exit)
{
	return leave(thread, frame, exit, false);
}

/* It ends the call below too, and so goes on to that one's caller. */
size_t cw_floats_returned(struct cw_thread *thread, struct cw_frame *frame, struct cw_exit exit)
{
	struct cw_frame *call = frame - 1;
	size_t frames;

	while (cw_frame_kind(call) == CW_FRAME_WORDS)
		call--;
	frames = (size_t)(frame - call) + leave(thread, call, exit, true);
	frame->caller = call->caller;
	call->sp = 0;
	return frames;
}

struct cw_hook *cw_filtered_hook(enum cw_recorder recorder)
{
	static struct cw_hook hooks[] = {
		{ .entry = filter_call,
		  .built_in = true,
		  .trampoline = CW_TRAMPOLINE_FILTERED_FUNCTION,
		  .recorder = CW_RECORDER_FUNCTION },
		{ .entry = filter_entry,
		  .built_in = true,
		  .trampoline = CW_TRAMPOLINE_FILTERED_GRAPH,
		  .recorder = CW_RECORDER_GRAPH },
	};

	return &hooks[recorder == CW_RECORDER_GRAPH];
}
