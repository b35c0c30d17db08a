/*
 * tracepoints.c: the trace points of interrupts and of the scheduler. They also count the time that
 * these take from a thread, which the profile and --min leave out of its calls.
 */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/inline.h"
#include "base/overhead.h"
#include "base/system.h"
#include "hook/return.h"
#include "port/unwind.h"
#include "record/chain.h"
#include "record/filter.h"
#include "record/handover.h"
#include "record/irqsoff.h"
#include "record/lock_free.h"
#include "record/profile.h"
#include "record/recording.h"
#include "record/ring.h"
#include "record/wakeup.h"

/*
 * A trigger that only records stacks may fire once in hours. Interrupts and switches are then left
 * out, or they would overwrite what it recorded.
 */
static bool wants_only_stacks(void)
{
	return CW_CONSOLE &&
	       (cw_peek(&cw_recording.sources) & ~CW_SOURCE_PROFILE) == CW_SOURCE_STACKS;
}

/* Calls that were open at `off` still record their returns. */
static bool will_record_returns(const struct cw_thread *thread)
{
	for (const struct cw_frame *frame = thread->top; frame > thread->bottom; frame--) {
		unsigned kind = cw_frame_kind(frame);

		if (kind == CW_FRAME_GRAPH || kind == CW_FRAME_FILTERED || kind == CW_FRAME_HELD ||
		    kind == CW_FRAME_WATCHED)
			return true;
	}
	return false;
}

static void follow_thread(struct cw_cpu *cpu)
{
	cw_filter_follow_thread(cpu);
	cw_profile_follow(cpu);
}

/* A port that makes no call of cw_trap_enter() relies on this for the handler's own scope. */
static void begin_irq(struct cw_cpu *cpu)
{
	struct cw_thread *thread = cpu->thread;
	uint64_t now = cw_clock();

	cw_profile_settle(cpu, thread);
	if (cpu->irq_depth < CW_TIMED_IRQ_DEPTH) {
		cpu->irqs[cpu->irq_depth] = (struct cw_timed_irq){
			.began_in_trace = cw_without(thread->overhead, now),
			.began_in_profile = cw_without(thread->profile_overhead, now),
			.interrupted = thread->absence.interrupted,
			.accounted = thread->accounted,
			.scope = thread->scope,
		};
		thread->scope = cpu->options.first_scope;
	}
	cw_store(&cpu->irq_depth, cpu->irq_depth + 1);
	if (cpu->options.left_out_of_interrupts)
		follow_thread(cpu);
}

/*
 * Calls and nested interrupts inside this one have added their time to the thread's counts. The
 * interrupt's own time includes theirs, so it is added to the counts as they were when it began.
 */
static void time_irq(struct cw_cpu *cpu, const struct cw_timed_irq *irq)
{
	struct cw_thread *thread = cpu->thread;
	uint64_t now = cw_clock();
	int64_t in_trace = cw_ticks_between(irq->began_in_trace, cw_without(thread->overhead, now));
	int64_t in_profile =
		cw_ticks_between(irq->began_in_profile, cw_without(thread->profile_overhead, now));

	cw_profile_settle(cpu, thread);
	thread->scope = irq->scope;
	thread->absence.interrupted = irq->interrupted + (uint64_t)in_trace;
	thread->accounted = irq->accounted + (uint64_t)in_profile;
	cw_profile_charge(thread, (struct cw_absence){ .interrupted = (uint64_t)in_profile });
}

static void end_irq(struct cw_cpu *cpu)
{
	/* Recording may have started in the middle of this interrupt. */
	if (!cpu->irq_depth)
		return;
	cw_store(&cpu->irq_depth, cpu->irq_depth - 1);
	if (cpu->irq_depth < CW_TIMED_IRQ_DEPTH)
		time_irq(cpu, &cpu->irqs[cpu->irq_depth]);
	if (cpu->options.left_out_of_interrupts)
		follow_thread(cpu);
}

void cw_record_irq(bool entering, unsigned number)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();

	if (CW_IRQSOFF && entering && cw_load(&cw_irqsoff_key.value))
		cw_irqsoff_follow_handler(cpu, true, CW_CALLER(), CW_CALLERS_FP());
	if (CW_CONSOLE && entering)
		begin_irq(cpu);
	if (!wants_only_stacks())
		cw_ring_note(cpu, entering ? CW_NOTE_IRQ_ENTER : CW_NOTE_IRQ_EXIT, number, 0);
	if (CW_CONSOLE && !entering)
		end_irq(cpu);
	if (CW_IRQSOFF && !entering && cw_load(&cw_irqsoff_key.value))
		cw_irqsoff_follow_handler(cpu, false, CW_CALLER(), CW_CALLERS_FP());
	cw_irq_restore(irq);
}

/* It is set only once each CPU has answered an IPI, and so has seen the table. */
static bool times_wakeups(void)
{
	return CW_WAKEUP && cw_peek(&cw_recording.sources) & CW_SOURCE_WAKEUP;
}

static bool note_scheduling(struct cw_cpu *cpu, enum cw_note type, uint32_t value)
{
	if (wants_only_stacks())
		return false;
	cw_ring_catch_up(cpu);
	return cw_ring_note(cpu, type, value, 0);
}

void cw_record_wake(const struct cw_thread *thread)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();

	if (CW_WAKEUP && cpu->lanes && cw_can_mask()) {
		if (times_wakeups())
			cw_wakeup_follow_wake(cpu, thread);
		note_scheduling(cpu, CW_NOTE_WAKE, thread->id);
	}
	cw_irq_restore(irq);
}

void cw_record_block(const void *object, const char *kind)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();

	if (CW_WAKEUP && cpu->lanes && note_scheduling(cpu, CW_NOTE_BLOCK, 0)) {
		cw_ring_add_text(cpu, kind);
		cw_ring_add_value(cpu, CW_VALUE_USER, (uintptr_t)object);
	}
	cw_irq_restore(irq);
}

/* A thread that comes from a CPU with another clock cannot tell how long it has been away. */
static bool has_other_clock(const struct cw_cpu *cpu, const struct cw_thread *thread)
{
	if (!CW_SMP || thread->last_cpu == cpu->id)
		return false;
	cw_for_each_cpu(other) {
		if (other->id == thread->last_cpu)
			return cw_load(&other->skew) != cw_load(&cpu->skew);
	}
	return false;
}

static void time_switch(struct cw_cpu *cpu, struct cw_thread *next)
{
	uint64_t now = cw_clock();
	int64_t ticks = next->left_at ? cw_ticks_between(next->left_at, now) : 0;
	bool is_known = !has_other_clock(cpu, next) && cw_profile_check_ticks(ticks);

	cw_profile_settle(cpu, cpu->thread);
	cpu->thread->left_at = now;
	if (!is_known) {
		cw_profile_give_up(cpu, next);
		return;
	}
	cw_profile_settle(cpu, next);
	next->accounted += (uint64_t)ticks;
	next->absence.switched_out += (uint64_t)ticks;
	cw_profile_charge(next, (struct cw_absence){ .switched_out = (uint64_t)ticks });
}

static CW_FOLDS void switch_threads(struct cw_thread *next)
{
	struct cw_cpu *cpu = cw_this_cpu();
	struct cw_thread *previous = cpu->thread;

	cw_assert_masked();
	if (next == previous)
		return;
	next->runs++;
	if (cpu->lanes && (!wants_only_stacks() || will_record_returns(next)))
		cw_ring_note_switch(cpu, next);
	if (CW_CONSOLE && cpu->lanes && cw_load(&cw_recorder_key.value))
		time_switch(cpu, next);
	cw_disown_dead_calls(next, previous);
	cpu->previous_thread = previous;
	cw_store(&cpu->thread, next);
	if (CW_SMP)
		next->last_cpu = cpu->id;
	if (!cpu->lanes)
		return;
	if (CW_CONSOLE) {
		follow_thread(cpu);
		next->left_at = 0;
	}
	if (times_wakeups())
		cw_wakeup_follow_switch(cpu, previous);
	if (next->silent || previous->silent || cw_is_streaming())
		cw_ring_set_limit(cpu, cpu->ring);
}

/* A microcontroller's scheduler commonly leaves the more urgent interrupts unmasked. */
void cw_thread_switch(struct cw_thread *next)
{
	uintptr_t irq = CW_MICROCONTROLLER ? cw_irq_save() : 0;

	if (CW_LOCK_FREE)
		cw_isa_finish_record();
	switch_threads(next);
	if (CW_MICROCONTROLLER)
		cw_irq_restore(irq);
}

struct cw_thread *cw_current_thread(void)
{
	return cw_this_cpu()->thread;
}
