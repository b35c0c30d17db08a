/*
 * profile.c: calls and times per function, in fixed memory.
 *
 * Each ring has a table, which only its CPU writes, with interrupts masked. A call is tallied as it
 * ends; whoever reads the profile adds those that are still open. Its own time is its duration,
 * less what its thread's `accounted` has grown by.
 */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/header.h"
#include "base/inline.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/thread.h"
#include "hook/return.h"
#include "format/isa.h"
#include "patch/text.h"
#include "record/profile.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "record/ring.h"

/* The words under a call's top frame, as cw_profile_trampoline writes them too. */
enum word {
	ENTERED,
	ACCOUNTED,
	PROFILED,
};

#define CALL_FRAMES	 (1 + CW_WIDE_FRAMES)
#define SPARE_TALLIES	 64 /* for functions of modules that come later */
#define NMI_LANE_DIVISOR 16

/* Under the command lock. */
static struct cw_profile_tables current;

static unsigned filter_bit(uintptr_t resume)
{
	return (resume >> CW_PROFILED_SHIFT) % 64;
}

static CW_HOT struct cw_tally *probe(struct cw_tallies *table, uint32_t site)
{
	uint32_t index = (uint32_t)((uint64_t)(site * 0x9e3779b1u) * table->size >> 32);
	struct cw_tally *tally = &table->entries[index];

	while (__builtin_expect(tally->site != site, 0) && tally->site) {
		if (++tally == &table->entries[table->size])
			tally = table->entries;
	}
	return tally;
}

/* NULL if the table is full. One tally always stays free, to end a search. */
static CW_HOT struct cw_tally *tally_of(struct cw_tallies *table, uintptr_t resume)
{
	uint32_t site = cw_site_word(resume, CW_KIND_ENTRY);
	struct cw_tally *tally = probe(table, site);

	if (__builtin_expect(tally->site == site, 1))
		return tally;
	if (!table->room)
		return NULL;
	table->room--;
	tally->shortest = UINT64_MAX;
	tally->site = site;
	return tally;
}

static void count_untimed(uintptr_t resume)
{
	uintptr_t irq = cw_irq_save();
	struct cw_tallies *table = cw_ring_tallies(cw_this_cpu()->ring);
	struct cw_tally *tally = table ? tally_of(table, resume) : NULL;

	if (tally && tally->untimed < UINT32_MAX)
		tally->untimed++;
	else if (table)
		cw_add(&table->lost, 1);
	cw_irq_restore(irq);
}

static void enter(struct cw_hook *hook, struct cw_regs *regs)
{
	struct cw_thread *thread = cw_this_thread();
	uint64_t words[CW_SAVED_WORDS];
	struct cw_frame *frame;
	uintptr_t irq;

	(void)hook;
	if (cw_load(&cw_stops) & CW_STOPS_PROFILE)
		return;
	if (!cw_return_has_room(thread, CALL_FRAMES)) {
		count_untimed(regs->pc);
		return;
	}

	irq = cw_irq_save();
	words[ACCOUNTED] = thread->accounted;
	words[ENTERED] = cw_clock();
	cw_irq_restore(irq);
	words[PROFILED] = thread->profiled;
	frame = cw_return_reserve(thread, CALL_FRAMES);
	cw_return_keep_wide(frame - 1, words, 0);
	cw_return_hook(frame, CW_FRAME_PROFILE, regs, regs->pc);
	thread->profiled |= UINT64_C(1) << filter_bit(frame->site);
}

static bool is_counted(const struct cw_frame *frame)
{
	return cw_frame_kind(frame) == CW_FRAME_PROFILE &&
	       !cw_is_before(cw_frame_wide(frame - 1, ENTERED), cw_load(&cw_system.profile_began));
}

static bool is_recursive(const struct cw_thread *thread, const struct cw_frame *frame)
{
	for (const struct cw_frame *outer = frame - CALL_FRAMES; outer > thread->bottom; outer--) {
		if (outer->site == frame->site && is_counted(outer))
			return true;
	}
	return false;
}

static CW_HOT void add_call(struct cw_thread *thread, const struct cw_frame *frame,
			    struct cw_tallies *table, uint64_t now)
{
	uint64_t ticks = now - cw_frame_wide(frame - 1, ENTERED);
	uint64_t accounted = cw_frame_wide(frame - 1, ACCOUNTED) + ticks;
	int64_t self = (int64_t)(accounted - thread->accounted);
	struct cw_tally *tally = tally_of(table, frame->site);

	thread->accounted = accounted;
	if (!tally) {
		cw_add(&table->lost, 1);
		return;
	}
	tally->timed++;
	/* An NMI between the reads of the clock and of `accounted` can leave less than nothing. */
	if (__builtin_expect(self >= 0, 1))
		tally->self += (uint64_t)self;
	if (ticks < tally->shortest)
		tally->shortest = ticks;
	if (ticks > tally->longest)
		tally->longest = ticks;
	if (!(thread->profiled >> filter_bit(frame->site) & 1) || !is_recursive(thread, frame))
		tally->total += ticks;
}

static uintptr_t end_call(struct cw_thread *thread, struct cw_frame *frame,
			  struct cw_tallies *table, uint64_t now)
{
	thread->profiled = cw_frame_wide(frame - 1, PROFILED);
	if (!cw_is_before(cw_frame_wide(frame - 1, ENTERED), cw_load(&cw_system.profile_began)))
		add_call(thread, frame, table, now);
	return cw_return_pop(thread, frame, CALL_FRAMES);
}

size_t cw_profile_returned(struct cw_thread *thread, struct cw_frame *frame, struct cw_exit exit)
{
	uintptr_t irq = cw_irq_save();
	struct cw_tallies *table = cw_ring_tallies(cw_this_cpu()->ring);

	thread->profiled = cw_frame_wide(frame - 1, PROFILED);
	if (is_counted(frame) && exit.result && table)
		add_call(thread, frame, table, cw_clock());
	else if (is_counted(frame))
		count_untimed(frame->site);
	cw_irq_restore(irq);
	return CALL_FRAMES;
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
	tally = is_counted(frame) ? tally_of(table, frame->site) : NULL;
	if (tally) {
		tally->absence.interrupted += absence.interrupted;
		tally->absence.switched_out += absence.switched_out;
	}
}

static size_t room_for(const struct cw_ring *ring, size_t functions)
{
	if (!CW_SMP || ring->lane == CW_LANE_MAIN)
		return functions + SPARE_TALLIES;
	if (ring->lane == CW_LANE_NMI && cw_system.port->reports_nmis)
		return functions / NMI_LANE_DIVISOR + SPARE_TALLIES;
	return 0;
}

/* At most two thirds full. */
static size_t entries_for(size_t room)
{
	return room + room / 2 + 1;
}

static size_t table_size(size_t room)
{
	return sizeof(struct cw_tallies) + entries_for(room) * sizeof(struct cw_tally);
}

static size_t size_of_tables(size_t functions)
{
	size_t size = 0;

	cw_for_each_ring(cw_system.header, ring)
		size += table_size(room_for(ring, functions));
	return size;
}

static void empty_tables(char *tables, size_t functions)
{
	size_t words = size_of_tables(functions) / sizeof(uint64_t);

	/* Volatile, or this would become a call of our memset(), which goes byte by byte. */
	for (size_t i = 0; i < words; i++)
		((volatile uint64_t *)tables)[i] = 0;
	cw_for_each_ring(cw_system.header, ring) {
		struct cw_tallies *table = (struct cw_tallies *)tables;

		table->end_call = end_call;
		table->room = (uint32_t)room_for(ring, functions);
		table->size = (uint32_t)entries_for(table->room);
		tables += table_size(table->room);
	}
}

static void publish_tables(void)
{
	char *next = current.memory;

	cw_for_each_ring(cw_system.header, ring) {
		/*
		 * [tallies-published] Pairs with the acquire in cw_ring_tallies(), and with the
		 * trampolines' loads through this address.
		 */
		cw_store_release(&ring->tallies, (struct cw_tallies *)next);
		next += table_size(room_for(ring, current.functions));
	}
}

/* The tables are taken from the rings meanwhile, so that they can be emptied with interrupts on. */
int cw_profile_clear(void)
{
	/* Calls go uncounted while the tables are away, so first see that every CPU answers. */
	int error = current.memory ? cw_cpus_fence() : 0;

	if (error || !current.memory)
		return error;
	cw_for_each_ring(cw_system.header, ring)
		cw_store(&ring->tallies, NULL);
	/* [tallies-left] */
	error = cw_cpus_fence() ?: cw_await_lockless_readers();
	if (!error) {
		empty_tables(current.memory, current.functions);
		cw_store(&cw_system.profile_began, cw_clock());
	}
	publish_tables();
	return error;
}

struct cw_hook cw_profile_hook = {
	.entry = enter,
	.built_in = true,
	.trampoline = CW_TRAMPOLINE_PROFILE,
	.recorder = CW_SOURCE_PROFILE,
};

int cw_profile_allocate(struct cw_profile_tables *tables, size_t functions)
{
	size_t size = size_of_tables(functions);

	cw_assert_locked();
	*tables = (struct cw_profile_tables){ .memory = cw_alloc(size), .functions = functions };
	if (!tables->memory)
		return cw_fail(CW_ENOMEM,
			       "a profile of %zu functions needs %zu bytes from port.alloc",
			       functions, size);
	empty_tables(tables->memory, functions);
	return 0;
}

void cw_profile_swap(void *context)
{
	struct cw_profile_tables *tables = context;
	struct cw_profile_tables previous = current;

	current = *tables;
	current.was_in_use = true;
	*tables = previous;
	cw_store(&cw_system.profile_began, cw_clock());
	publish_tables();
}

/* Tables are used with interrupts masked, so an IPI round outlasts the last use of an old one. */
void cw_profile_free(const struct cw_profile_tables *tables)
{
	/* [old-tallies-left] */
	if (tables->was_in_use && cw_system.port->free && cw_cpus_fence())
		return;
	cw_free(tables->memory);
}

/* A search stops at a free tally, so each that follows a freed one may have to move up. */
static void free_dead_tallies(struct cw_tallies *table)
{
	size_t index = (size_t)(probe(table, 0) - table->entries);

	for (size_t left = table->size; left; left--, index = (index + 1) % table->size) {
		struct cw_tally *tally = &table->entries[index];
		uint32_t site = tally->site;
		struct cw_tally *place;

		if (!site)
			continue;
		tally->site = 0;
		place = site == CW_TALLY_DEAD ? NULL : probe(table, site);
		if (place != tally) {
			if (place)
				*place = *tally;
			*tally = (struct cw_tally){ .site = 0 };
		}
		if (place)
			place->site = site;
		else
			table->room++;
	}
}

static void free_own_dead_tallies(struct cw_cpu *cpu)
{
	struct cw_ring *nmi_ring = &cpu->lanes[CW_LANE_NMI];
	struct cw_tallies *nmi_table;
	struct cw_tallies *full_table;

	free_dead_tallies(cw_ring_tallies(cpu->lanes));
	if (!CW_SMP)
		return;

	/* NMIs cannot be masked. Meanwhile they get a table with no room, which counts them. */
	full_table = cw_ring_tallies(&cpu->lanes[CW_LANE_NESTED]);
	nmi_table = cw_exchange(&nmi_ring->tallies, full_table);
	free_dead_tallies(nmi_table);
	(void)cw_exchange(&nmi_ring->tallies, nmi_table);
}

/*
 * Or the next module at that address would inherit the counts. Only a table's own CPU may move its
 * tallies; one that is offline or late keeps the dead ones, which no reader sees, until next time.
 */
void cw_profile_forget(const struct cw_range *range)
{
	uint32_t first = cw_site_word(range->start, 0);

	cw_assert_locked();
	if (!current.memory || cw_cpus_fence())
		return;
	cw_for_each_ring(cw_system.header, ring) {
		for (size_t i = 0; i < ring->tallies->size; i++) {
			struct cw_tally *tally = &ring->tallies->entries[i];
			uint32_t site = cw_peek(&tally->site);

			if (site && (site - first) >> CW_SITE_SHIFT < range->size)
				cw_store(&tally->site, CW_TALLY_DEAD);
		}
	}
	cw_cpus_run(free_own_dead_tallies);
}

static bool add_open_calls(struct cw_thread *thread, void *context)
{
	struct cw_tally *sum = context;

	for (const struct cw_frame *frame = cw_load(&thread->top); frame > thread->bottom; frame--)
		sum->untimed +=
			is_counted(frame) && cw_site_word(frame->site, CW_KIND_ENTRY) == sum->site;
	return false;
}

void cw_profile_sum(uintptr_t resume, struct cw_tally *sum, bool with_open_calls)
{
	*sum = (struct cw_tally){ .site = cw_site_word(resume, CW_KIND_ENTRY) };
	cw_for_each_ring(cw_system.header, ring) {
		if (ring->tallies)
			cw_tally_add(sum, probe(ring->tallies, sum->site));
	}
	if (with_open_calls)
		cw_threads_any(add_open_calls, sum);
}
