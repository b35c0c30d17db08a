/*
 * irqsoff.c: times each stretch in which a CPU is masked or in a handler, and keeps the longest.
 *
 * The library's own masks never come here. But a command calls the port, which masks, and has the
 * other CPUs work for it in their handlers. Those stretches are the tracer's, and are kept apart.
 */
#include <callwake/stack.h>

#include "base/assert.h"
#include "base/error.h"
#include "base/overhead.h"
#include "patch/key.h"
#include "record/chain.h"
#include "record/filter.h"
#include "record/irqsoff.h"
#include "record/peak.h"
#include "record/reader.h"
#include "record/recorder.h"
#include "record/recording.h"

#define LINKS	(CW_MICROCONTROLLER ? 8 : 32)
#define SAMPLES 256

/* The stretch that one CPU is in. */
struct stretch {
	uint64_t began;
	uint64_t events;   /* that its ring had by then */
	uint64_t overhead; /* of its thread, likewise */
	uintptr_t served;
	uint32_t thread;
	unsigned handlers;
	bool is_masked;
	bool is_own;
	struct cw_chain_head head;
	struct cw_link links[LINKS];
};

/* The port's code that began or ended a stretch. */
struct place {
	uintptr_t address;
	uintptr_t fp;
};

struct cw_key cw_irqsoff_key;

/* The key's jumps change one by one, so for a time a stretch may be seen to begin and not end. */
static bool is_running;

/* What one end of a stretch costs beyond what it can time itself, in ticks << CW_COST_SHIFT. */
static int32_t unmeasured;
static bool is_calibrating;

static void take_chain(struct cw_chain chain, struct place place)
{
	struct cw_walk walk = { NULL, place.fp, 0, false };

	cw_chain_begin(chain, place.address, 0);
	if (cw_system.port->is_stack) {
		uintptr_t caller = cw_walk_next(&walk);

		cw_chain_add_frames(chain, caller, walk.fp);
	} else {
		cw_chain_add_hooked(chain, 0, UINTPTR_MAX);
	}
}

static void begin(struct cw_cpu *cpu, struct stretch *stretch, struct place place)
{
	const struct cw_thread *thread = cpu->thread;

	take_chain((struct cw_chain){ &stretch->head, stretch->links, LINKS }, place);
	stretch->is_own = !stretch->handlers && !cw_is_in_interrupt(thread) && cw_lock_is_held();
	stretch->served = cw_load(&cpu->served);
	stretch->thread = thread->id;
	stretch->events = cw_ring_events_made(cpu->ring);
	stretch->began = cw_overhead_catch_up(cpu->thread);
	stretch->overhead = thread->overhead;
}

/* What the recorders have cost in the stretch, going by their usual costs. */
static uint64_t recorders_ticks(const struct cw_cpu *cpu, const struct stretch *stretch)
{
	const struct cw_costs *costs = &cw_system.header->costs;
	int64_t events = (int64_t)(cw_ring_events_made(cpu->ring) - stretch->events);
	unsigned sources = cw_peek(&cw_recording.sources);
	uint64_t each = sources & CW_RECORDER_FUNCTION ? costs->call : 0;
	uint64_t hidden = 0;

	if (!CW_CORRECTION || events < 0)
		return 0;
	if (sources & CW_RECORDER_GRAPH) {
		unsigned path = cw_peek(&cw_graph_hook.sites)
					? CW_PATH_PLAIN
					: cw_scope_path(cpu->options.first_scope);

		each = costs->paths[path].whole / 2;
	}
	if (cpu->thread->id == stretch->thread)
		hidden = cpu->thread->overhead - stretch->overhead;
	return ((uint64_t)events * each + hidden) >> CW_COST_SHIFT;
}

static void keep_own(struct cw_peak *peak, int64_t ticks)
{
	if (ticks > (int64_t)cw_load(&peak->own))
		cw_store(&peak->own, (uint64_t)ticks);
}

static void end(struct cw_cpu *cpu, const struct stretch *stretch, struct place place, uint64_t now)
{
	const struct cw_peaks *peaks = cw_findings.peaks[CW_PEAK_IRQSOFF];
	struct cw_peak *peak = cw_peak_at(peaks, cw_cpu_index(cpu));
	int64_t ticks = cw_ticks_between(stretch->began, now);
	int64_t size;

	if (stretch->is_own || stretch->served != cw_load(&cpu->served)) {
		keep_own(peak, cw_peek(&is_calibrating) ? 0 : ticks);
		return;
	}
	if (ticks <= (int64_t)cw_peek(&peak->size) || !cw_peaks_may_change(cpu))
		return;
	size = ticks - (int64_t)recorders_ticks(cpu, stretch);
	if (size <= (int64_t)peak->size)
		return;

	peak->size = (uint64_t)size;
	peak->cause = stretch->thread;
	peak->chains[0] = stretch->head;
	__builtin_memcpy(cw_peak_links(peaks, peak, 0), stretch->links, sizeof(stretch->links));
	take_chain((struct cw_chain){ &peak->chains[1], cw_peak_links(peaks, peak, 1), LINKS },
		   place);
	cw_peak_keep_stretch(CW_PEAK_IRQSOFF, cpu, stretch->began, (uint64_t)ticks);
	keep_own(peak, cw_ticks_between(now, cw_clock()));
}

/* NULL while this CPU is not being watched. */
static struct stretch *stretch_of(const struct cw_cpu *cpu)
{
	/* [irqsoff-found-running] Pairs with the release in cw_irqsoff_start(). */
	if (!cw_load_acquire(&is_running) || !cpu->lanes || (CW_SMP && cw_load(&cpu->nmi_depth)))
		return NULL;
	return (struct stretch *)cw_peaks_scratch(cw_findings.peaks[CW_PEAK_IRQSOFF]) +
	       cw_cpu_index(cpu);
}

static bool is_timed(void)
{
	unsigned timers = cw_peek(&cw_recording.sources) & (CW_RECORDER_GRAPH | CW_SOURCE_PROFILE);

	return CW_CORRECTION && (timers | cw_peek(&is_calibrating));
}

/* Following a stack is dear, and no part of the function that masks. */
static void charge_thread(struct cw_cpu *cpu, struct cw_slow_path *path)
{
	cw_slow_path_end(path);
	cpu->thread->reported -= path->cost;
	/* The plain trampolines would not add what is owed. */
	if (cw_peek(&cw_graph_hook.sites))
		cw_store(&cpu->ring->limit, NULL);
}

static void change(struct cw_cpu *cpu, struct stretch *stretch, bool is_masked, unsigned handlers,
		   struct place place)
{
	bool was_open = stretch->is_masked || stretch->handlers;
	bool is_charged = is_timed();
	struct cw_slow_path path;
	uint64_t now;

	stretch->is_masked = is_masked;
	stretch->handlers = handlers;
	if (was_open == (is_masked || handlers))
		return;
	now = cw_clock();
	if (is_charged) {
		cw_slow_path_begin(&path, cpu->thread);
		cw_slow_path_surround(&path, cw_load(&unmeasured));
	}
	if (was_open)
		end(cpu, stretch, place, now);
	else
		begin(cpu, stretch, place);
	if (is_charged)
		charge_thread(cpu, &path);
}

/* A port's mask may leave the more urgent interrupts on, and those come here too. */
void cw_record_masking(bool is_masked)
{
	uintptr_t irq;
	struct cw_cpu *cpu;
	struct stretch *stretch;

	if (!CW_IRQSOFF || !cw_can_mask())
		return;
	irq = cw_irq_save();
	cpu = cw_this_cpu();
	stretch = stretch_of(cpu);
	if (stretch)
		change(cpu, stretch, is_masked, stretch->handlers,
		       (struct place){ CW_CALLER(), CW_CALLERS_FP() });
	cw_irq_restore(irq);
}

void cw_irqsoff_follow_handler(struct cw_cpu *cpu, bool is_entering, uintptr_t caller, uintptr_t fp)
{
	struct stretch *stretch = stretch_of(cpu);

	/* It may have started in the middle of this handler. */
	if (stretch && (is_entering || stretch->handlers))
		change(cpu, stretch, stretch->is_masked,
		       stretch->handlers + (is_entering ? 1 : -1u), (struct place){ caller, fp });
}

/* The ticks of an empty stretch, or of nothing, that its thread is not charged for. */
static int64_t time_sample(bool has_stretch)
{
	uintptr_t irq = cw_irq_save();
	const struct cw_thread *thread = cw_this_thread();
	uint64_t began = cw_without(thread->overhead, cw_clock());
	int64_t ticks;

	if (has_stretch) {
		cw_record_masking(true);
		cw_record_masking(false);
	}
	ticks = cw_ticks_between(began, cw_without(thread->overhead, cw_clock()));
	cw_irq_restore(irq);
	return ticks;
}

static void calibrate(void)
{
	int64_t ticks = 0;

	cw_store(&is_calibrating, true);
	for (unsigned i = 0; i < SAMPLES; i++)
		ticks += time_sample(true) - time_sample(false);
	cw_store(&is_calibrating, false);
	ticks = ticks * (1 << CW_COST_SHIFT) / (2 * SAMPLES);
	/* An emulated CPU may have been off its host meanwhile. */
	if (ticks > 0 && ticks <= INT32_MAX)
		cw_store(&unmeasured, (int32_t)ticks & -CW_FRAME_KINDS);
}

int cw_irqsoff_start(void)
{
	const struct cw_peak_room room = { .count = cw_cpu_room(),
					   .chains = 2,
					   .links = LINKS,
					   .keeps_records = true,
					   .scratch = sizeof(struct stretch) };
	int error;

	cw_assert_locked();
	cw_store(&is_running, false);
	error = cw_peaks_prepare(CW_PEAK_IRQSOFF, room) ?: cw_peaks_start(CW_SOURCE_IRQSOFF);
	error = error ?: cw_key_change(&cw_irqsoff_key, true);
	/* [irqsoff-running] The empty table first; pairs with the acquire in stretch_of(). */
	cw_store_release(&is_running, !error);
	if (CW_CORRECTION && !error && !unmeasured)
		calibrate();
	return error;
}

int cw_irqsoff_stop(void)
{
	cw_store(&is_running, false);
	return cw_irqsoff_key.value ? cw_key_change(&cw_irqsoff_key, false) : 0;
}
