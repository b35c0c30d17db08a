/*
 * profile.c: times calls for the profile, where the trampolines of <callwake/profile.inc> cannot.
 *
 * A call is tallied as it ends; whoever reads the profile adds those that are still open. Its own
 * time is its duration, less what its thread's `accounted` has grown by. All times are on a clock
 * that stands still while the tracer runs.
 */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/overhead.h"
#include "base/system.h"
#include "format/isa.h"
#include "record/calibrate.h"
#include "record/open_call.h"
#include "record/profile.h"
#include "record/recording.h"
#include "record/stops.h"
#include "record/tallies.h"

/*
 * NULL if there is none, in which case the call counts as lost. A command may take the table from
 * its ring at any moment, so each caller reads it from there only once.
 */
static struct cw_tally *count_in(struct cw_tallies *table, uintptr_t resume)
{
	struct cw_tally *tally = table ? cw_tally_of(table, resume) : NULL;

	if (tally && tally->untimed < UINT32_MAX)
		return tally;
	if (table)
		cw_add(&table->lost, 1);
	return NULL;
}

static void count_open_call(struct cw_cpu *cpu, const struct cw_thread *thread,
			    const struct cw_frame *frame)
{
	struct cw_tally *tally;
	struct cw_tally open;

	if (!cw_tally_open_call(&cw_system, thread, frame, 0, &open))
		return;
	tally = count_in(cw_ring_tallies(cpu->ring), frame->site);
	if (tally)
		cw_tally_add(tally, &open);
}

/* Outermost first, since a call's own time ends where the next one in it begins. */
static void cut_open_calls(struct cw_cpu *cpu, struct cw_thread *thread)
{
	/* A return that was interrupted goes on to read this, and so comes to C. */
	const uint64_t never = cw_clock() + (UINT64_C(3) << (CW_NESTED_BIT - 1));

	for (struct cw_frame *frame = thread->bottom + 1; frame <= thread->top; frame++) {
		if (cw_frame_kind(frame) != CW_FRAME_PROFILE)
			continue;
		count_open_call(cpu, thread, frame);
		cw_return_keep_values(frame, &never, 1);
		frame->sp = cw_frame_sp(frame) | CW_FRAME_CUT;
	}
}

void cw_profile_settle(struct cw_cpu *cpu, struct cw_thread *thread)
{
	/* [epoch-found] Pairs with the add in cw_profile_cut(). */
	uint32_t epoch = cw_load_acquire(&cw_system.profile_epoch);

	cw_assert_masked();
	/* An NMI may have come in the middle of a return. */
	if (thread->profile_epoch == epoch || cpu->ring != cpu->lanes)
		return;
	cut_open_calls(cpu, thread);
	thread->profile_epoch = epoch;
}

void cw_profile_give_up(struct cw_cpu *cpu, struct cw_thread *thread)
{
	cw_profile_settle(cpu, thread);
	cut_open_calls(cpu, thread);
}

static bool is_counting(const struct cw_cpu *cpu)
{
	return !(cw_load(&cw_stops) & CW_STOPS_BY_USER) &&
	       !(cpu->options.left_out & CW_LEFT_OUT_OF_PROFILE);
}

/* NMIs have a table of their own, which only C uses. */
void cw_profile_follow(struct cw_cpu *cpu)
{
	struct cw_tallies *table = NULL;

	cw_profile_settle(cpu, cpu->thread);
	if (is_counting(cpu) && cpu->ring == cpu->lanes)
		table = cw_ring_tallies(cpu->ring);
	if (table == cw_load(&cpu->tallies))
		return;
	cw_store(&cpu->tallies, table);
	/*
	 * [tallies-before-epoch] Pairs with the fence in cw_profile_cut(): we see its epoch, or it
	 * takes this table away.
	 */
	cw_fence();
	if (!is_counting(cpu) || cpu->thread->profile_epoch != cw_load(&cw_system.profile_epoch))
		cw_store(&cpu->tallies, NULL);
}

bool cw_profile_check_ticks(int64_t ticks)
{
	if (ticks >= -CW_ROUNDING_TICKS)
		return true;
	cw_set_bits(&cw_system.flags, CW_DUMP_CLOCK_STEPPED);
	cw_profile_cut(0);
	return false;
}

static bool is_in_call_of(const struct cw_thread *thread, uintptr_t resume)
{
	for (const struct cw_frame *frame = thread->top; frame > thread->bottom; frame--) {
		if (frame->site == resume && cw_frame_kind(frame) == CW_FRAME_PROFILE)
			return true;
	}
	return false;
}

void cw_profile_hook_return(struct cw_thread *thread, struct cw_regs *regs)
{
	uint64_t bit = UINT64_C(1) << (regs->pc >> CW_PROFILED_SHIFT) % 64;
	uint64_t is_nested = thread->profiled & bit && is_in_call_of(thread, regs->pc);
	uint64_t now = cw_overhead_catch_up(thread);
	const uint64_t values[] = { cw_without(thread->profile_overhead, now) +
					    (is_nested << CW_NESTED_BIT),
				    thread->accounted, thread->profiled, is_nested,
				    thread->profile_overhead };
	struct cw_frame *frame = cw_return_reserve(thread, CW_PROFILED_FRAMES);

	cw_return_keep_values(frame, values, CW_PROFILED_VALUES);
	cw_return_hook(frame, CW_FRAME_PROFILE, regs, regs->pc);
	thread->profiled |= bit;
	if (is_nested)
		cw_slow_path_adjust(thread, cw_load(&cw_slow_costs.nested));
}

static void count_unhooked(struct cw_cpu *cpu, uintptr_t resume)
{
	struct cw_tallies *table = cw_ring_tallies(cpu->ring);
	struct cw_tally *tally = count_in(table, resume);

	if (!tally)
		return;
	tally->untimed++;
	table->unhooked++;
}

static void enter(struct cw_hook *hook, struct cw_regs *regs)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();

	(void)hook;
	cw_profile_follow(cpu);
	if (is_counting(cpu)) {
		if (cw_return_has_room(cpu->thread, CW_PROFILED_FRAMES))
			cw_profile_hook_return(cpu->thread, regs);
		else
			count_unhooked(cpu, regs->pc);
	}
	cw_irq_restore(irq);
}

static void add_call(struct cw_cpu *cpu, const struct cw_frame *frame, struct cw_tally *call)
{
	struct cw_tallies *table = cw_ring_tallies(cpu->ring);
	struct cw_tally *tally = count_in(table, frame->site);

	if (!tally)
		return;
	if (cw_call_value(frame, CW_PROFILED_IS_NESTED)) {
		call->nested = call->timed ? call->total : 0;
		call->total = 0;
		call->open = 0;
		call->overhead = 0;
	}
	/* As the trampolines do; see cw_tally_finished(). */
	call->overhead += call->timed * (table->costs.call - table->costs.inside);
	cw_tally_add(tally, call);
}

/* One that is left without returning is not timed, but the time that it took is still its own. */
static void end_call(struct cw_cpu *cpu, struct cw_thread *thread, const struct cw_frame *frame,
		     bool returned)
{
	uint64_t now = cw_overhead_catch_up(thread);
	uint64_t overhead = thread->profile_overhead - cw_call_value(frame, CW_PROFILED_OVERHEAD);
	int64_t ticks = cw_ticks_between(cw_profiled_entered(frame),
					 cw_without(thread->profile_overhead, now));
	uint64_t accounted = cw_call_value(frame, CW_PROFILED_ACCOUNTED) + (uint64_t)ticks;
	struct cw_tally call = { .untimed = 1 };

	if (cw_profile_check_ticks(ticks + (int64_t)(overhead >> CW_COST_SHIFT))) {
		call = (struct cw_tally){ .untimed = !returned,
					  .timed = returned,
					  .self = (int64_t)(accounted - thread->accounted),
					  .shortest = ticks,
					  .longest = ticks,
					  .total = ticks,
					  .overhead = overhead,
					  .open = returned ? 0 : ticks };
		thread->accounted = accounted;
	}
	add_call(cpu, frame, &call);
}

size_t cw_profile_returned(struct cw_thread *thread, struct cw_frame *frame, struct cw_exit exit)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();

	cw_profile_follow(cpu);
	cw_profile_settle(cpu, thread);
	if (cw_frame_kind(frame) == CW_FRAME_PROFILE)
		end_call(cpu, thread, frame, exit.result);
	/* It has ended, so no interrupt may be charged to it before it is popped. */
	frame->sp = cw_frame_sp(frame) | CW_FRAME_CUT;
	cw_irq_restore(irq);
	return cw_cut_returned(thread, frame, exit);
}

size_t cw_cut_returned(struct cw_thread *thread, struct cw_frame *frame, struct cw_exit exit)
{
	(void)exit;
	thread->profiled = cw_call_value(frame, CW_PROFILED_FILTER);
	return CW_PROFILED_FRAMES;
}

void cw_profile_charge(struct cw_thread *thread, struct cw_absence absence)
{
	struct cw_tallies *table = cw_ring_tallies(cw_this_cpu()->ring);
	const struct cw_frame *frame = thread->top;
	struct cw_tally *tally;

	if (!table)
		return;
	while (frame > thread->bottom && cw_frame_kind(frame) != CW_FRAME_PROFILE)
		frame--;
	tally = frame > thread->bottom ? cw_tally_of(table, frame->site) : NULL;
	if (tally) {
		tally->absence.interrupted += absence.interrupted;
		tally->absence.switched_out += absence.switched_out;
	}
}

struct cw_hook cw_profile_hook = {
	.entry = enter,
	.built_in = true,
	.trampoline = CW_TRAMPOLINE_PROFILE,
	.recorder = CW_SOURCE_PROFILE,
};
