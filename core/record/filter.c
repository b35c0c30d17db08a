/*
 * filter.c: the recorders' options, and what they mean for each CPU and thread.
 *
 * Names are matched and lists searched here, when a filter or a thread changes. A call then only
 * looks at its CPU's struct cw_options and at its thread's scope.
 */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/spinlock.h"
#include "base/system.h"
#include "base/thread.h"
#include "base/wait.h"
#include "format/pattern.h"
#include "hook/return.h"
#include "record/filter.h"
#include "record/profile.h"
#include "record/recording.h"

#define RECORDERS	 3
#define UNLIMITED_LEVELS (CW_SCOPE_LEVELS / CW_SCOPE_LEVEL / 2)
#define GENERATION	 (UINT64_C(1) << CW_SCOPE_GENERATION_SHIFT)

_Static_assert(CW_LEFT_OUT_OF_FUNCTION == CW_RECORDER_FUNCTION &&
		       CW_LEFT_OUT_OF_GRAPH == CW_RECORDER_GRAPH &&
		       CW_LEFT_OUT_OF_PROFILE == CW_SOURCE_PROFILE,
	       "a recorder has one bit everywhere");

static struct cw_spinlock lock;

/* Written under that lock and the command lock. */
static struct cw_filter filters[RECORDERS]; /* by the number of the recorder's bit */
static struct cw_hidden_costs hidden_costs;
static uint64_t graph_scope;
static uint64_t watch_ticks;
static uint32_t generation;

static struct cw_filter *filter_of(unsigned recorder)
{
	return &filters[recorder / 2];
}

bool cw_filter_has_cpu(const struct cw_filter *filter, unsigned id)
{
	bool found = !filter->cpu_ranges;

	for (size_t i = 0; i < filter->cpu_ranges; i++)
		found |= id >= filter->cpus[i].first && id <= filter->cpus[i].last;
	return found;
}

uint64_t cw_filter_next_scope(const struct cw_filter *filter)
{
	const unsigned registers = CW_COUNT(((struct cw_regs *)0)->arg);
	uint64_t arguments = filter->arguments < registers ? filter->arguments : registers;
	uint64_t scope = (graph_scope & -GENERATION) + GENERATION;
	bool holds = filter->min_ns;
	size_t frames = CW_VALUE_FRAMES(1);

	if (holds)
		frames = CW_VALUE_FRAMES(CW_MAX_FRAME_VALUES) +
			 ((size_t)arguments + CW_SAVED_WORDS - 1) / CW_SAVED_WORDS;
	scope |= (CW_PATH_FILTERED + scope / GENERATION % 2) << CW_SCOPE_PATH_SHIFT;
	scope |= (uint64_t)filter->result << CW_SCOPE_RESULT_BIT;
	scope |= (uint64_t)holds << CW_SCOPE_HOLDS_BIT;
	scope |= (uint64_t)(holds && !arguments) << CW_SCOPE_BARE_BIT;
	scope |= arguments << CW_SCOPE_ARGUMENTS_SHIFT;
	scope |= frames * CW_FRAME_SIZE;
	return cw_scope_at(scope, CW_LEVEL_DEEPEST + (filter->depth ?: UNLIMITED_LEVELS));
}

void cw_filter_set(unsigned recorder, const struct cw_filter *filter, struct cw_hidden_costs costs)
{
	/* [filter-written] */
	uintptr_t irq = cw_spin_lock(&lock);

	cw_assert_locked();
	*filter_of(recorder) = *filter;
	generation++;
	if (recorder == CW_RECORDER_GRAPH) {
		graph_scope = cw_filter_next_scope(filter);
		hidden_costs = costs;
		/* For good, since a call that begins now may return under any later recorder. */
		cw_for_each_ring(cw_system.header, ring)
			cw_store(&ring->has_words, !CW_MICROCONTROLLER);
	}
	cw_spin_unlock(&lock, irq);
}

void cw_filter_watch(uint64_t ticks)
{
	uintptr_t irq = cw_spin_lock(&lock);

	cw_assert_locked();
	watch_ticks = ticks;
	cw_spin_unlock(&lock, irq);
}

static void follow_with_profile(struct cw_cpu *cpu)
{
	cw_filter_follow_all(cpu);
	cw_profile_follow(cpu);
}

int cw_filters_publish(void)
{
	return cw_cpus_run(follow_with_profile);
}

void cw_filter_follow_all(struct cw_cpu *cpu)
{
	const struct cw_filter *graph = filter_of(CW_RECORDER_GRAPH);
	struct cw_options *options = &cpu->options;
	uintptr_t irq = cw_spin_lock(&lock);
	unsigned left_out_of_cpu = 0;
	unsigned left_out_of_interrupts = 0;

	for (unsigned recorder = 1; recorder < 1 << RECORDERS; recorder *= 2) {
		if (!cw_filter_has_cpu(filter_of(recorder), cpu->id))
			left_out_of_cpu |= recorder;
		if (filter_of(recorder)->no_interrupts)
			left_out_of_interrupts |= recorder;
	}
	options->left_out_of_cpu = (uint8_t)left_out_of_cpu;
	options->left_out_of_interrupts = (uint8_t)left_out_of_interrupts;
	options->wants_stacks = filter_of(CW_RECORDER_FUNCTION)->stack;
	options->min_ticks = cw_ns_to_ticks(graph->min_ns);
	options->watch_ticks = watch_ticks;
	options->short_cost = hidden_costs.too_short;
	options->left_out_cost = hidden_costs.left_out;
	options->root_level = cw_scope_level(graph_scope);
	options->first_scope =
		graph->has_roots ? cw_scope_at(graph_scope, CW_LEVEL_OUTSIDE_ROOTS) : graph_scope;
	options->generation = generation;
	cw_spin_unlock(&lock, irq);
	cw_filter_follow_thread(cpu);
}

/* Another CPU may be renaming the thread. That one then has it judged again. */
static void judge(struct cw_thread *thread)
{
	uintptr_t irq = cw_spin_lock(&lock);
	unsigned left_out = 0;

	for (unsigned recorder = 1; recorder < 1 << RECORDERS; recorder *= 2) {
		struct cw_span list = cw_span_of(filter_of(recorder)->threads);

		if (cw_span_size(list) && !cw_list_has_thread(list, thread->id, thread->name))
			left_out |= recorder;
	}
	thread->left_out = (uint8_t)left_out;
	cw_store(&thread->judged_by, generation);
	cw_spin_unlock(&lock, irq);
}

void cw_filter_follow_thread(struct cw_cpu *cpu)
{
	struct cw_options *options = &cpu->options;
	struct cw_thread *thread = cpu->thread;
	unsigned left_out = options->left_out_of_cpu;

	cw_assert_masked();
	if (cw_load(&thread->judged_by) != options->generation)
		judge(thread);
	left_out |= thread->left_out;
	if (thread->trap_depth || cpu->irq_depth)
		left_out |= options->left_out_of_interrupts;

	options->left_out = (uint8_t)left_out;
	if (left_out & CW_LEFT_OUT_OF_GRAPH) {
		options->floor = UINT64_MAX;
		options->stale = 0;
	} else {
		options->floor = cw_scope_at(options->first_scope, CW_LEVEL_DEEPEST);
		options->stale = options->first_scope & -GENERATION;
	}
}

/* A thread that is running on another CPU keeps its old verdict until it is next switched in. */
void cw_thread_rename(struct cw_thread *thread, const char *name)
{
	uintptr_t irq;

	cw_thread_set_name(thread, name);
	if (!CW_CONSOLE || !cw_system.port)
		return;
	irq = cw_spin_lock(&lock);
	cw_store(&thread->judged_by, generation - 1);
	cw_spin_unlock(&lock, irq);

	irq = cw_irq_save();
	if (cw_this_cpu()->lanes)
		follow_with_profile(cw_this_cpu());
	cw_irq_restore(irq);
}
