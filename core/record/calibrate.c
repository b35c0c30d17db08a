/* calibrate.c: measures what each path costs, so that it can be taken out of the times. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/system.h"
#include "hook/return.h"
#include "record/calibrate.h"
#include "record/filtered.h"
#include "record/open_call.h"
#include "record/profile.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "record/rig.h"

#define SEARCHED_FRAMES 4

struct cw_slow_costs cw_slow_costs;

/* The plain recorders whose costs are known. */
static unsigned measured;

/* Of an entry that comes to C and does nothing there. It is known with the cost of `graph`. */
static struct cw_path_cost bare_entry;

static uint32_t difference(uint32_t more, uint32_t less)
{
	return more > less ? more - less : 0;
}

static uint32_t whole(struct cw_rig *rig, unsigned sample)
{
	return cw_rig_measure(rig, sample).whole;
}

/* Of a sample that comes to C: the part of its cost that it did not measure itself. */
static int32_t unmeasured(struct cw_path_cost cost)
{
	return (int32_t)(cost.whole - cost.inside);
}

/* What it adds to an entry in C to hook the return in that way. */
static int32_t cost_of_return(struct cw_rig *rig,
			      void (*hook_return)(struct cw_thread *thread, struct cw_regs *regs))
{
	int32_t cost;

	rig->enter = hook_return;
	cost = unmeasured(cw_rig_measure(rig, CW_TRAMPOLINE_COMMON)) - unmeasured(bare_entry);
	rig->enter = NULL;
	return cost;
}

/* `counted` is what the recorder that owns that kind of frame takes out for it. */
static void set_frame_cost(unsigned kind, int32_t cost, uint32_t counted)
{
	struct cw_return_cost *costs = &cw_slow_costs.frames[kind];
	int32_t own = (int32_t)counted & -CW_FRAME_KINDS;
	bool is_profile = kind == CW_FRAME_PROFILE;

	cw_store(&costs->unknown_to_trace, is_profile ? cost : cost - own);
	cw_store(&costs->more_to_profile, is_profile ? -own : own);
}

static void return_to_graph(struct cw_thread *thread, struct cw_regs *regs)
{
	cw_return_hook(cw_return_reserve(thread, 1), CW_FRAME_GRAPH, regs, regs->pc);
}

static void return_to_c(struct cw_thread *thread, struct cw_regs *regs)
{
	cw_return_hook(cw_return_reserve(thread, CW_PROFILED_FRAMES), CW_FRAME_CUT, regs, regs->pc);
}

static void calibrate_slow_paths(struct cw_rig *rig)
{
	int32_t entry = unmeasured(bare_entry);
	int32_t returned = cost_of_return(rig, return_to_c);
	uint32_t in_a_hook = whole(rig, CW_SAMPLE_SUBSCRIBED);
	int32_t stack;

	rig->options.wants_stacks = true;
	stack = (int32_t)difference(whole(rig, CW_TRAMPOLINE_FILTERED_FUNCTION), bare_entry.whole);
	rig->options.wants_stacks = false;

	/* Outside any hook, the common trampoline first looks for a quick callback. */
	rig->thread.hook_depth = 0;
	entry += (int32_t)difference(whole(rig, CW_SAMPLE_SUBSCRIBED), in_a_hook);
	rig->thread.hook_depth = 1;

	cw_store(&cw_slow_costs.entry, entry);
	cw_store(&cw_slow_costs.returned, returned);
	cw_store(&cw_slow_costs.stack, stack);
}

static void calibrate_graph(struct cw_rig *rig, struct cw_costs *costs)
{
	if (measured & CW_RECORDER_GRAPH)
		return;
	costs->paths[CW_PATH_PLAIN] = cw_rig_measure(rig, CW_TRAMPOLINE_GRAPH);
	costs->paths[CW_PATH_WATCHED] = cw_rig_measure(rig, CW_TRAMPOLINE_WATCHED_GRAPH);
	bare_entry = cw_rig_measure(rig, CW_TRAMPOLINE_COMMON);
	calibrate_slow_paths(rig);
	set_frame_cost(CW_FRAME_GRAPH, cost_of_return(rig, return_to_graph),
		       costs->paths[CW_PATH_PLAIN].whole / 2);
	measured |= CW_RECORDER_GRAPH;
}

static void return_to_filter(struct cw_thread *thread, struct cw_regs *regs)
{
	cw_filtered_hook_return(thread, regs, thread->scope);
}

static struct cw_hidden_costs calibrate_options(struct cw_rig *rig, struct cw_costs *costs,
						const struct cw_filter *filter)
{
	uint64_t scope = cw_filter_next_scope(filter);
	struct cw_path_cost *path = &costs->paths[cw_scope_path(scope)];
	struct cw_hidden_costs hidden = { 0, 0 };

	rig->thread.scope = scope;
	if (filter->min_ns) {
		hidden.too_short = whole(rig, CW_TRAMPOLINE_FILTERED_GRAPH);
		*path = (struct cw_path_cost){ hidden.too_short / 2, hidden.too_short };
		set_frame_cost(CW_FRAME_HELD, cost_of_return(rig, return_to_filter), path->whole);
	} else {
		rig->exit_slot += cw_scope_arguments(scope);
		*path = cw_rig_measure(rig, CW_TRAMPOLINE_FILTERED_GRAPH);
		set_frame_cost(CW_FRAME_FILTERED, cost_of_return(rig, return_to_filter),
			       path->whole / 2);
		rig->unreported = CW_FRAME_KINDS;
		costs->hidden = difference(whole(rig, CW_TRAMPOLINE_FILTERED_GRAPH), path->whole);
	}
	rig->options.floor = UINT64_MAX;
	hidden.left_out = whole(rig, CW_TRAMPOLINE_FILTERED_GRAPH);
	return hidden;
}

struct cw_hidden_costs cw_calibrate(unsigned recorder, const struct cw_filter *filter)
{
	struct cw_costs *costs = &cw_system.header->costs;
	struct cw_hidden_costs none = { 0, 0 };
	struct cw_rig rig;

	cw_assert_locked();
	if (!CW_CORRECTION || (!filter && measured & recorder))
		return none;
	cw_rig_set_up(&rig);
	if (recorder == CW_RECORDER_GRAPH) {
		calibrate_graph(&rig, costs);
		return filter ? calibrate_options(&rig, costs, filter) : none;
	}
	costs->call =
		whole(&rig, filter ? CW_TRAMPOLINE_FILTERED_FUNCTION : CW_TRAMPOLINE_FUNCTION);
	measured = (measured & ~CW_RECORDER_FUNCTION) | (filter ? 0 : CW_RECORDER_FUNCTION);
	return none;
}

static uint32_t profile_beyond(struct cw_rig *rig, uint64_t cost)
{
	return difference(whole(rig, CW_TRAMPOLINE_PROFILE), (uint32_t)cost);
}

static void calibrate_searches(struct cw_rig *rig, struct cw_profile_costs *costs, uintptr_t resume)
{
	struct cw_tally *tallies = rig->table.entries;

	rig->thread.profiled = UINT64_MAX;
	costs->search = profile_beyond(rig, costs->call);
	__builtin_memset(rig->frames, 0, sizeof(rig->frames));
	rig->thread.top += SEARCHED_FRAMES;
	costs->frame = profile_beyond(rig, costs->call + costs->search) / SEARCHED_FRAMES &
		       -CW_FRAME_KINDS;
	*rig->thread.top = (struct cw_frame){ .site = resume, .sp = CW_FRAME_PROFILE };
	costs->nested = profile_beyond(rig, costs->call);

	rig->thread.profiled = 0;
	tallies[1] = tallies[0];
	tallies[0].site = CW_TALLY_DEAD;
	costs->probe = profile_beyond(rig, costs->call);
}

/* For an entry in C that lies in another call of its function. */
static void calibrate_nesting(struct cw_rig *rig, int32_t outermost)
{
	int32_t nested;

	*++rig->thread.top = (struct cw_frame){ .site = rig->resume, .sp = CW_FRAME_PROFILE };
	rig->thread.profiled = UINT64_MAX;
	cw_store(&cw_slow_costs.nested, 0);
	nested = cost_of_return(rig, cw_profile_hook_return) - outermost;
	cw_store(&cw_slow_costs.nested, nested);
	rig->thread.profiled = 0;
	rig->thread.top--;
}

static void calibrate_profile(struct cw_profile_costs *costs)
{
	struct cw_path_cost call;
	struct cw_tally *tally;
	int32_t return_cost;
	uintptr_t resume;
	struct cw_rig rig;

	cw_rig_set_up(&rig);
	/* For the slow paths, and for a budget. */
	calibrate_graph(&rig, &cw_system.header->costs);
	(void)cw_rig_measure(&rig, CW_TRAMPOLINE_COMMON);

	/* With no multiplier, each search begins at the first tally. No call sets its record. */
	rig.table.size = CW_RIG_TALLIES;
	tally = rig.table.entries;
	*tally = (struct cw_tally){ .site = cw_site_word(rig.resume, CW_KIND_CALL),
				    .shortest = INT32_MIN,
				    .longest = INT64_MAX };
	resume = rig.resume + (uintptr_t)CW_TRAMPOLINE_PROFILE * CW_SAMPLE_SIZE;
	return_cost = cost_of_return(&rig, cw_profile_hook_return);
	calibrate_nesting(&rig, return_cost);

	tally->site = cw_site_word(resume, CW_KIND_CALL);
	call = cw_rig_measure(&rig, CW_TRAMPOLINE_PROFILE);
	costs->inside = call.inside;
	costs->call = call.whole;
	set_frame_cost(CW_FRAME_PROFILE, return_cost, call.whole);
	calibrate_searches(&rig, costs, resume);
}

const struct cw_profile_costs *cw_calibrate_profile(void)
{
	static struct cw_profile_costs costs;

	cw_assert_locked();
	if (CW_CORRECTION && !(measured & CW_SOURCE_PROFILE))
		calibrate_profile(&costs);
	measured |= CW_SOURCE_PROFILE;
	return &costs;
}

void cw_calibration_forget(void)
{
	measured = 0;
}
