/*
 * tracepoints.c: the trace points of interrupts and thread switches. They also count the time that
 * these take from a thread, which the profile and --min leave out of its calls.
 */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/system.h"
#include "hook/return.h"
#include "record/handover.h"
#include "record/profile.h"
#include "record/recording.h"
#include "record/ring.h"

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
		if (cw_frame_kind(frame) == CW_FRAME_GRAPH ||
		    cw_frame_kind(frame) == CW_FRAME_FILTERED)
			return true;
	}
	return false;
}

static void charge(struct cw_thread *thread, struct cw_absence absence)
{
	thread->absence.interrupted += absence.interrupted;
	thread->absence.switched_out += absence.switched_out;
	cw_profile_charge(thread, absence);
}

static void begin_irq(struct cw_thread *thread)
{
	if (thread->irq_depth < CW_TIMED_IRQ_DEPTH) {
		thread->irqs[thread->irq_depth].began = cw_clock();
		thread->irqs[thread->irq_depth].accounted = thread->accounted;
		thread->irqs[thread->irq_depth].interrupted = thread->absence.interrupted;
	}
	thread->irq_depth++;
}

/*
 * Calls and nested interrupts inside this one have added their time to the thread's counts. The
 * interrupt's own time includes theirs, so it is added to the counts as they were when it began.
 */
static void end_irq(struct cw_thread *thread)
{
	uint64_t ticks;

	/* Recording may have started in the middle of this interrupt. */
	if (!thread->irq_depth)
		return;
	if (--thread->irq_depth >= CW_TIMED_IRQ_DEPTH)
		return;
	ticks = cw_clock() - thread->irqs[thread->irq_depth].began;
	thread->accounted = thread->irqs[thread->irq_depth].accounted + ticks;
	thread->absence.interrupted = thread->irqs[thread->irq_depth].interrupted;
	charge(thread, (struct cw_absence){ .interrupted = ticks });
}

void cw_record_irq(bool entering, unsigned number)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();

	if (CW_CONSOLE && entering)
		begin_irq(cpu->thread);
	if (!wants_only_stacks())
		cw_ring_note(cpu, entering ? CW_NOTE_IRQ_ENTER : CW_NOTE_IRQ_EXIT, number, 0);
	if (CW_CONSOLE && !entering)
		end_irq(cpu->thread);
	cw_irq_restore(irq);
}

static void time_switch(struct cw_thread *previous, struct cw_thread *next)
{
	uint64_t now = cw_clock();
	uint64_t ticks = next->left_at ? now - next->left_at : 0;

	previous->left_at = now;
	next->accounted += ticks;
	charge(next, (struct cw_absence){ .switched_out = ticks });
}

void cw_thread_switch(struct cw_thread *next)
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
		time_switch(previous, next);
	cpu->previous_thread = previous;
	cw_store(&cpu->thread, next);
	if (cpu->lanes && (next->silent || previous->silent || cw_is_streaming()))
		cw_ring_set_limit(cpu, cpu->ring);
}
