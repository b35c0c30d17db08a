/* wakeup.c: times each thread from its wake-up to its running, and keeps the longest wait. */
#include "base/assert.h"
#include "base/error.h"
#include "base/spinlock.h"
#include "record/peak.h"
#include "record/recording.h"
#include "record/stops.h"
#include "record/wakeup.h"

#define TURNS (CW_MICROCONTROLLER ? 8 : 64)
#define WAKES (CW_MICROCONTROLLER ? 16 : 256)
#define LINKS (CW_MICROCONTROLLER ? 4 : 16)

struct wake {
	uint64_t time;
	uint32_t thread;
	uint32_t waker;
};

/* A thread ran from the turn before up to this time. */
struct turn {
	uint64_t until;
	uint32_t thread;
};

/* One for each CPU. But any CPU may run a woken thread, so all use the first one's `wakes`. */
struct history {
	struct turn turns[TURNS];
	size_t turn_count;
	size_t wake_count;
	struct wake wakes[WAKES];
};

static struct cw_spinlock wakes_lock;

static struct history *histories(void)
{
	return cw_peaks_scratch(cw_findings.peaks[CW_PEAK_WAKEUP]);
}

static struct wake *find_wake(struct history *all, uint32_t thread)
{
	for (struct wake *wake = all->wakes; wake < all->wakes + all->wake_count; wake++) {
		if (wake->thread == thread)
			return wake;
	}
	return NULL;
}

/* Returns one without a thread if there is none. */
static struct wake take_wake(struct history *all, uint32_t thread)
{
	struct wake *wake = find_wake(all, thread);
	struct wake taken = { 0 };

	if (wake) {
		taken = *wake;
		*wake = all->wakes[--all->wake_count];
	}
	return taken;
}

void cw_wakeup_follow_wake(struct cw_cpu *cpu, const struct cw_thread *thread)
{
	bool is_in_handler = cw_is_in_interrupt(cpu->thread) || cw_load(&cpu->irq_depth);
	struct history *all = histories();
	uintptr_t irq;

	if (thread == cpu->thread || !cw_peaks_may_change(cpu))
		return;
	irq = cw_spin_lock(&wakes_lock);
	if (all->wake_count == WAKES)
		cw_findings.peaks[CW_PEAK_WAKEUP]->missed++;
	else if (!find_wake(all, thread->id))
		all->wakes[all->wake_count++] =
			(struct wake){ cw_clock(), thread->id,
				       is_in_handler ? 0 : cpu->thread->id };
	cw_spin_unlock(&wakes_lock, irq);
}

static void add_turn(struct cw_chain_head *head, struct cw_link *links, uint32_t thread,
		     int64_t ticks)
{
	struct cw_link *link = links;

	while (link < links + head->links && link->what != thread)
		link++;
	if (link == links + LINKS) {
		head->flags |= CW_CHAIN_IS_CUT;
		return;
	}
	if (link == links + head->links)
		links[head->links++] = (struct cw_link){ .what = thread };
	link->times++;
	link->amount += (uint64_t)ticks;
}

/* Sums up who has had this CPU since then. */
static void list_turns(const struct history *history, struct cw_chain_head *head,
		       struct cw_link *links, uint64_t since)
{
	*head = (struct cw_chain_head){ 0 };
	for (size_t number = history->turn_count; number--;) {
		const struct turn *turn = &history->turns[number % TURNS];
		uint64_t from = number ? history->turns[(number - 1) % TURNS].until : since;
		bool is_first = cw_ticks_between(since, from) <= 0;

		if (history->turn_count - number == TURNS && number) {
			head->flags |= CW_CHAIN_IS_CUT;
			return;
		}
		add_turn(head, links, turn->thread,
			 cw_ticks_between(is_first ? since : from, turn->until));
		if (is_first)
			return;
	}
}

void cw_wakeup_follow_switch(struct cw_cpu *cpu, const struct cw_thread *previous)
{
	const struct cw_peaks *peaks = cw_findings.peaks[CW_PEAK_WAKEUP];
	struct cw_peak *peak = cw_peak_at(peaks, cw_cpu_index(cpu));
	struct history *history = histories() + cw_cpu_index(cpu);
	uintptr_t irq = cw_spin_lock(&wakes_lock);
	struct wake wake = take_wake(histories(), cpu->thread->id);
	uint64_t now = cw_clock();
	int64_t ticks = cw_ticks_between(wake.time, now);

	/* It was woken while it was still running, and so has not waited. */
	take_wake(histories(), previous->id);
	cw_spin_unlock(&wakes_lock, irq);

	history->turns[history->turn_count++ % TURNS] = (struct turn){ now, previous->id };
	if (!wake.thread || !cw_peaks_may_change(cpu) || ticks <= (int64_t)peak->size)
		return;
	peak->size = (uint64_t)ticks;
	peak->cause = wake.waker;
	list_turns(history, &peak->chains[0], cw_peak_links(peaks, peak, 0), wake.time);
	cw_peak_keep_stretch(CW_PEAK_WAKEUP, cpu, wake.time, (uint64_t)ticks);
}

int cw_wakeup_start(void)
{
	const struct cw_peak_room room = { .count = cw_cpu_room(),
					   .chains = 1,
					   .links = LINKS,
					   .keeps_records = true,
					   .scratch = sizeof(struct history) };

	cw_assert_locked();
	if (cw_system.port->hides_threads)
		return cw_fail(CW_EUNSUPPORTED, "this needs calls to cw_thread_switch()");
	/* No CPU may be using its history while that is emptied. */
	cw_store(&cw_recording.sources, cw_recording.sources & ~CW_SOURCE_WAKEUP);
	return cw_peaks_prepare(CW_PEAK_WAKEUP, room) ?: cw_peaks_start(CW_SOURCE_WAKEUP);
}
