/* rig.c: calls a sample many times, and then one that is off. */
#include "base/atomic.h"
#include "base/overhead.h"
#include "base/system.h"
#include "record/filter.h"
#include "record/recorder.h"
#include "record/rig.h"

/* A run is good to a tick, so it goes on until that is little for each call. */
#define ENOUGH_TICKS 1024
#define FEWEST_CALLS 32
#define MOST_CALLS   2048
#define RUNS	     3
#define ALIKE	     256 /* a run counts if it is within one part in this many of the quickest */

/* Shifts that leave a pause of up to 1 round of a loop, or 31. */
#define FAINT_NOISE 31
#define LOUD_NOISE  27

/* From the architecture. */
extern const char cw_isa_samples[];

bool cw_rig_is_running;

/* Text that may be moved can hold no pointer, so this stands in for a site that has one. */
static const struct {
	_Alignas(CW_POINTER_SIZE) const struct cw_hook *subscriber;
	_Alignas(CW_POINTER_SIZE) char code[CW_POINTER_SIZE + 1];
} stand_in = { .subscriber = &cw_function_hook };

static uintptr_t stand_in_resume(void)
{
	return (uintptr_t)stand_in.code + cw_isa.saver_size + cw_isa.insn_size;
}

static uintptr_t address_of(unsigned sample)
{
	return (uintptr_t)cw_isa_samples + (size_t)sample * CW_SAMPLE_SIZE;
}

bool cw_is_sample(uintptr_t resume)
{
	return resume == stand_in_resume() ||
	       resume - address_of(0) < (size_t)CW_TRAMPOLINES * CW_SAMPLE_SIZE;
}

void cw_enter_sample(struct cw_regs *regs)
{
	struct cw_rig *rig =
		(struct cw_rig *)((char *)cw_this_thread() - offsetof(struct cw_rig, thread));

	rig->resume = regs->pc;
	if (regs->pc == stand_in_resume())
		regs->pc = address_of(CW_SAMPLE_OFF);
	else if (rig->enter)
		rig->enter(&rig->thread, regs);
}

void cw_rig_set_up(struct cw_rig *rig)
{
	__builtin_memset(rig, 0, sizeof(*rig));
	rig->ring.is_open = true;
	rig->thread.top = rig->frames;
	rig->thread.bottom = rig->frames;
	rig->thread.last = rig->frames + CW_RIG_FRAMES - 1;
#if CW_REAPING
	rig->thread.capacity = CW_RIG_FRAMES - 1;
#endif
	/* Or the common trampoline would look for a subscriber. */
	rig->thread.hook_depth = 1;
	cw_overhead_init(&rig->thread);
	rig->options.min_ticks = UINT64_MAX;
	rig->options.watch_ticks = UINT64_MAX;
	rig->exit_slot = 1;
}

static uint64_t call_sample(struct cw_rig *rig, struct cw_cpu *cpu, unsigned which, unsigned calls)
{
	void (*sample)(uintptr_t resume) = (void (*)(uintptr_t))address_of(which);
	uintptr_t resume = stand_in_resume();
	uint64_t began = cw_clock();
	uint32_t noise = 0;

	for (rig->inside = 0; calls; calls--) {
		rig->ring.next = rig->slots;
		rig->ring.limit = rig->slots + CW_COUNT(rig->slots);
		rig->thread.reported = rig->thread.overhead - rig->unreported;
		cw_store(&cpu->tallies, &rig->table);
		/* Or each call could meet the clock's ticks at the same place. */
		noise = noise * 1664525 + 1013904223;
		for (uint32_t pause = noise >> rig->noise_shift; pause; pause--)
			__asm__ volatile("nop");
		sample(resume);
		rig->inside += rig->slots[rig->exit_slot].time - rig->slots[0].time;
	}
	return (uint64_t)cw_ticks_between(began, cw_clock());
}

/* The firmware's interrupts wait for no more than one run. */
static uint64_t run(struct cw_rig *rig, unsigned which, unsigned calls)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();
	struct cw_thread *thread = cpu->thread;
	struct cw_ring *ring = cpu->ring;
	uint64_t ticks;

	/* An NMI records under these. */
	rig->thread.id = thread->id;
	rig->thread.runs = thread->runs;
	rig->thread.last_cpu = cpu->id;
	cw_store(&cpu->ring, &rig->ring);
	cw_store(&cpu->thread, &rig->thread);
	cpu->options = rig->options;

	cw_store(&cw_rig_is_running, true);
	ticks = call_sample(rig, cpu, which, calls);
	cw_store(&cw_rig_is_running, false);

	cw_store(&cpu->tallies, NULL);
	cw_store(&cpu->thread, thread);
	cw_store(&cpu->ring, ring);
	cw_filter_follow_all(cpu);
	cw_irq_restore(irq);
	return ticks;
}

static uint32_t per_call(uint64_t cost, unsigned calls)
{
	uint64_t each = calls ? cost / calls : 0;

	return each > UINT32_MAX ? 0 : (uint32_t)each & -CW_FRAME_KINDS;
}

/* For a profile, `inside` comes from its tally, and for C, from what that measured itself. */
static uint64_t inside_of_last_run(const struct cw_rig *rig, unsigned which)
{
	if (which == CW_TRAMPOLINE_PROFILE)
		return (uint64_t)rig->table.entries[0].total << CW_COST_SHIFT;
	if (rig->resume)
		return rig->thread.profile_overhead;
	return rig->inside << CW_COST_SHIFT;
}

struct cw_path_cost cw_rig_measure(struct cw_rig *rig, unsigned which)
{
	uint64_t quickest = UINT64_MAX;
	uint64_t off = UINT64_MAX;
	uint64_t inside = 0;
	uint64_t all = 0;
	unsigned runs = 0;
	unsigned calls = FEWEST_CALLS;
	struct cw_path_cost cost = { 0, 0 };

	rig->resume = 0;
	rig->noise_shift = FAINT_NOISE;
	while (calls < MOST_CALLS && run(rig, which, calls) < ENOUGH_TICKS / 2)
		calls *= 2;
	/* In one that times itself, each call is good only to a tick. */
	if (rig->resume)
		rig->noise_shift = LOUD_NOISE;
	calls *= rig->resume ? 8 : 2;
	calls = calls < MOST_CALLS ? calls : MOST_CALLS;
	for (int i = 0; i < RUNS; i++) {
		uint64_t ticks = run(rig, CW_SAMPLE_OFF, calls);

		off = ticks < off ? ticks : off;
		rig->table.entries[0].total = 0;
		cw_overhead_init(&rig->thread);
		ticks = run(rig, which, calls);
		/* Runs that nothing disturbed differ by rounding alone, so they are averaged. */
		if (ticks + ticks / ALIKE < quickest) {
			inside = 0;
			all = 0;
			runs = 0;
		}
		quickest = ticks < quickest ? ticks : quickest;
		if (ticks <= quickest + quickest / ALIKE) {
			inside += inside_of_last_run(rig, which);
			all += ticks;
			runs++;
		}
	}
	cost.inside = per_call(inside, runs * calls);
	if (all > runs * off)
		cost.whole = per_call((all - runs * off) << CW_COST_SHIFT, runs * calls);
	if (cost.inside > cost.whole)
		cost.inside = cost.whole;
	return cost;
}
