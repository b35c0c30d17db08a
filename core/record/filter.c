/*
 * filter.c: `function` and `graph` with options.
 *
 * All that a thread remembers is in its shadow stack, so a longjmp leaves nothing out of step.
 * Under a call's top frame lie its `times`; and under those its arguments, while --min holds its
 * entry back.
 */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/system.h"
#include "format/span.h"
#include "hook/return.h"
#include "record/filter.h"
#include "record/recorder.h"
#include "record/ring.h"
#include "site/site.h"

enum time_word {
	ENTERED,
	INTERRUPTED,
	SWITCHED_OUT,
};

#if UINTPTR_MAX > UINT32_MAX
typedef uint32_t half_word;
#else
typedef uint16_t half_word;
#endif

/* A top frame's `data`. */
union call {
	uintptr_t word;
	struct {
		half_word depth;
		uint8_t level; /* of interrupts */
		uint8_t frames : 7;
		bool is_recorded : 1;
	};
};

_Static_assert(sizeof(union call) == sizeof(uintptr_t), "a call must fit in its frame");

#define CALL_FRAMES (1 + CW_WIDE_FRAMES)
#define REGISTERS   CW_COUNT(((struct cw_regs *)0)->arg)

/*
 * Calls go on consulting a filter while the rings are held, so each recorder takes turns with two.
 * They do so with interrupts masked, and the IPI round of the next hold outlasts them.
 */
static struct {
	struct cw_filter versions[2];
	uint32_t generation;
} filters[CW_RECORDER_GRAPH];

static const struct cw_filter *filter_of(enum cw_recorder recorder)
{
	/* [filter-found] Pairs with the release in cw_filter_set(). */
	uint32_t generation = cw_load_acquire(&filters[recorder - 1].generation);

	cw_assert_masked();
	return &filters[recorder - 1].versions[generation % 2];
}

bool cw_filter_has_cpu(const struct cw_filter *filter, unsigned id)
{
	bool found = !filter->cpu_ranges;

	for (size_t i = 0; i < filter->cpu_ranges; i++)
		found |= id >= filter->cpus[i].first && id <= filter->cpus[i].last;
	return found;
}

static bool selects(const struct cw_filter *filter, const struct cw_cpu *cpu)
{
	return cw_filter_has_cpu(filter, cpu->id) &&
	       (!filter->thread[0] || filter->thread_id == cpu->thread->id ||
		cw_glob_matches(cw_span_of(filter->thread), cpu->thread->name));
}

__attribute__((noinline)) static void add_stack(struct cw_cpu *cpu, const struct cw_regs *regs)
{
	struct cw_stack stack;

	cw_stack_at_entry(&stack, regs);
	cw_ring_add_stack(cpu, &stack);
}

static void filter_call(struct cw_hook *hook, struct cw_regs *regs)
{
	uintptr_t irq = cw_irq_save();
	const struct cw_filter *filter = filter_of(hook->recorder);
	struct cw_cpu *cpu = cw_this_cpu();

	if (selects(filter, cpu) && cw_record_entry(cpu, CW_KIND_CALL, regs) && filter->stack)
		add_stack(cpu, regs);
	cw_irq_restore(irq);
}

static union call call_in(const struct cw_frame *frame)
{
	return (union call){ .word = frame->data };
}

static bool is_current(const struct cw_filter *filter, const struct cw_frame *frame, unsigned level)
{
	return cw_frame_kind(frame) == CW_FRAME_FILTERED &&
	       cw_frame_serial(frame - 1) == filter->generation && call_in(frame).level == level;
}

/* The innermost call at or below `frame`. An interrupt's calls are not inside the thread's. */
static struct cw_frame *find_call(const struct cw_filter *filter, const struct cw_thread *thread,
				  struct cw_frame *frame, unsigned level)
{
	while (frame > thread->bottom && cw_frame_kind(frame) != CW_FRAME_FILTERED)
		frame--;
	return is_current(filter, frame, level) ? frame : NULL;
}

static bool is_root(const struct cw_regs *regs)
{
	const struct cw_site *site = cw_site_of(cw_regs_function(regs));

	return site && site->marks & CW_SITE_KEPT;
}

static void add_arguments(struct cw_cpu *cpu, const uintptr_t *arguments, unsigned wanted)
{
	if (wanted)
		cw_ring_add_value(cpu, CW_VALUE_WANTED, wanted);
	for (unsigned i = 0; i < wanted && i < REGISTERS; i++)
		cw_ring_add_value(cpu, CW_VALUE_ARGUMENT + i, arguments[i]);
}

static void push_call(struct cw_thread *thread, struct cw_regs *regs, union call call,
		      uint32_t generation)
{
	const uint64_t times[] = { cw_clock(), thread->absence.interrupted,
				   thread->absence.switched_out };
	struct cw_frame *frame = cw_return_reserve(thread, call.frames);
	uintptr_t arguments[CW_MAX_ARGUMENTS + CW_SAVED_WORDS] = { 0 };

	for (size_t i = 0; i < REGISTERS; i++)
		arguments[i] = regs->arg[i];
	cw_return_keep_wide(frame - 1, times, generation);
	for (size_t i = 0; i + CALL_FRAMES < call.frames; i++)
		cw_return_keep_words(frame - CALL_FRAMES - i, &arguments[i * CW_SAVED_WORDS], 0);
	frame->data = call.word;
	cw_return_hook(frame, CW_FRAME_FILTERED, regs, regs->pc);
}

static void enter(struct cw_cpu *cpu, const struct cw_filter *filter, struct cw_regs *regs)
{
	struct cw_thread *thread = cpu->thread;
	union call call = { .depth = 1, .frames = CALL_FRAMES, .is_recorded = !filter->min_ticks };
	const struct cw_frame *parent;

	call.level = (uint8_t)(thread->trap_depth + thread->irq_depth);
	parent = find_call(filter, thread, thread->top, call.level);
	if (parent)
		call.depth += call_in(parent).depth;
	if ((!parent && filter->has_roots && !is_root(regs)) ||
	    (filter->depth && call.depth > filter->depth))
		return;

	if (filter->min_ticks)
		call.frames += (filter->arguments + CW_SAVED_WORDS - 1) / CW_SAVED_WORDS;
	if (!cw_return_has_room(thread, call.frames)) {
		cw_record_unhooked(cpu, regs);
		return;
	}
	if (call.is_recorded && cw_record_entry(cpu, CW_KIND_ENTRY, regs))
		add_arguments(cpu, regs->arg, filter->arguments);
	push_call(thread, regs, call, filter->generation);
}

static void filter_entry(struct cw_hook *hook, struct cw_regs *regs)
{
	uintptr_t irq = cw_irq_save();
	const struct cw_filter *filter = filter_of(hook->recorder);

	if (selects(filter, cw_this_cpu()))
		enter(cw_this_cpu(), filter, regs);
	cw_irq_restore(irq);
}

static void record_late(struct cw_cpu *cpu, struct cw_frame *frame, unsigned wanted)
{
	const struct cw_thread *thread = cpu->thread;
	uintptr_t arguments[CW_MAX_ARGUMENTS + CW_SAVED_WORDS] = { 0 };
	union call call = call_in(frame);
	const struct cw_frame *times = frame - 1;

	call.is_recorded = true;
	frame->data = call.word;
	if (!cw_ring_put(cpu, cw_site_word(frame->site, CW_KIND_ENTRY),
			 (uint32_t)cw_real_return(frame->caller, cw_frame_sp(frame) - 1)))
		return;
	/* The reader subtracts this from the entry's own time, to learn when the call began. */
	cw_ring_add_value(cpu, CW_VALUE_ELAPSED,
			  cpu->ring->next[-1].time - cw_frame_wide(times, ENTERED));
	cw_ring_add_value(cpu, CW_VALUE_INTERRUPTED,
			  thread->absence.interrupted - cw_frame_wide(times, INTERRUPTED));
	cw_ring_add_value(cpu, CW_VALUE_SWITCHED_OUT,
			  thread->absence.switched_out - cw_frame_wide(times, SWITCHED_OUT));

	for (size_t i = 0; i < (call.frames - CALL_FRAMES) * (size_t)CW_SAVED_WORDS; i++)
		arguments[i] =
			cw_frame_word(frame - CALL_FRAMES - i / CW_SAVED_WORDS, i % CW_SAVED_WORDS);
	add_arguments(cpu, arguments, wanted);
}

/* A call that was long enough makes all those around it so. Their entries go first. */
static void record_held_entries(struct cw_cpu *cpu, const struct cw_filter *filter,
				struct cw_frame *newest)
{
	unsigned level = call_in(newest).level;
	struct cw_frame *oldest = newest;

	for (struct cw_frame *outer = newest; outer && !call_in(outer).is_recorded;
	     outer = find_call(filter, cpu->thread, outer - 1, level))
		oldest = outer;
	for (struct cw_frame *frame = oldest; frame <= newest; frame++) {
		if (is_current(filter, frame, level))
			record_late(cpu, frame, filter->arguments);
	}
}

size_t cw_filter_returned(struct cw_thread *thread, struct cw_frame *frame, struct cw_exit exit)
{
	uintptr_t irq = cw_irq_save();
	const struct cw_filter *filter = filter_of(CW_RECORDER_GRAPH);
	struct cw_cpu *cpu = cw_this_cpu();

	if (!call_in(frame).is_recorded && thread == cpu->thread &&
	    is_current(filter, frame, call_in(frame).level) &&
	    cw_filter_hook(CW_RECORDER_GRAPH)->sites &&
	    cw_clock() - cw_frame_wide(frame - 1, ENTERED) >= filter->min_ticks)
		record_held_entries(cpu, filter, frame);

	if (call_in(frame).is_recorded && cw_record_exit(cpu, thread, frame, exit.result) &&
	    exit.result && filter->result)
		cw_ring_add_value(cpu, CW_VALUE_RESULT, *exit.result);
	cw_irq_restore(irq);
	return call_in(frame).frames;
}

struct cw_hook *cw_filter_hook(enum cw_recorder recorder)
{
	static struct cw_hook hooks[] = {
		{ .entry = filter_call, .built_in = true, .recorder = CW_RECORDER_FUNCTION },
		{ .entry = filter_entry, .built_in = true, .recorder = CW_RECORDER_GRAPH },
	};

	return &hooks[recorder == CW_RECORDER_GRAPH];
}

void cw_filter_set(enum cw_recorder recorder, const struct cw_filter *filter,
		   const struct cw_selection *roots)
{
	uint32_t generation = filters[recorder - 1].generation + 1;
	/* [filter-takes-turns] */
	struct cw_filter *next = &filters[recorder - 1].versions[generation % 2];

	cw_assert_locked();
	*next = *filter;
	next->generation = generation;
	if (recorder == CW_RECORDER_GRAPH) {
		cw_for_each_site(site)
			cw_site_set_mark(site, CW_SITE_KEPT, cw_selection_has(roots, site));
	}
	/* [filter-published] Pairs with the acquire in filter_of(). */
	cw_store_release(&filters[recorder - 1].generation, generation);
}
