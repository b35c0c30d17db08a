/* tallies.c: the profile's tables. Only a table's own CPU writes it, with interrupts masked. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/thread.h"
#include "record/open_call.h"
#include "record/recorder.h"
#include "record/stops.h"
#include "record/tallies.h"

#define SPARE_TALLIES	 (CW_GATED ? 0 : 64) /* for functions of modules that come later */
#define NMI_LANE_DIVISOR 16
#define FEWEST_FOR_NMIS	 64
#define MULTIPLIER	 0x9e3779b1u

/* Under the command lock. */
static struct cw_profile_tables current;

/* The return trampoline searches in the same way. */
static struct cw_tally *probe(struct cw_tallies *table, uint32_t site)
{
	uint32_t hash = site * (uint32_t)(table->multiplier >> 32);
	struct cw_tally *tally = &table->entries[hash * table->size >> 32];

	while (tally->site != site && tally->site) {
		if (++tally == &table->entries[table->size])
			tally = table->entries;
	}
	return tally;
}

/* One tally always stays free, to end a search. */
struct cw_tally *cw_tally_of(struct cw_tallies *table, uintptr_t resume)
{
	uint32_t site = cw_site_word(resume, CW_KIND_CALL);
	struct cw_tally *tally = probe(table, site);

	if (tally->site)
		return tally;
	if (!table->room || !site)
		return NULL;
	table->room--;
	tally->shortest = INT64_MAX;
	tally->longest = INT64_MIN;
	tally->site = site;
	return tally;
}

static size_t room_for(const struct cw_ring *ring, size_t functions)
{
	if (!CW_SMP || ring->lane == CW_LANE_MAIN)
		return functions + SPARE_TALLIES;
	if (ring->lane == CW_LANE_NMI && cw_system.port->reports_nmis)
		return functions / NMI_LANE_DIVISOR + FEWEST_FOR_NMIS;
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

static void empty_table(struct cw_tallies *table, size_t room, struct cw_profile_costs costs)
{
	/* Volatile, or this would become a call of our memset(), which goes byte by byte. */
	for (size_t i = 0; i < table_size(room) / sizeof(uint64_t); i++)
		((volatile uint64_t *)table)[i] = 0;
	table->multiplier = (uint64_t)MULTIPLIER << 32;
	table->size = entries_for(room);
	table->costs = costs;
	table->room = room;
}

static void clear_table(struct cw_tallies *table, size_t room)
{
	empty_table(table, room, table->costs);
}

static void forget_times(struct cw_tallies *table, size_t room)
{
	(void)room;
	for (struct cw_tally *tally = table->entries; tally < table->entries + table->size;
	     tally++) {
		uint64_t calls = tally->untimed + tally->timed;

		if (calls > UINT32_MAX)
			table->lost += calls - UINT32_MAX;
		if (tally->site)
			*tally = (struct cw_tally){
				.site = tally->site,
				.untimed = calls > UINT32_MAX ? UINT32_MAX : (uint32_t)calls,
				.shortest = INT64_MAX,
				.longest = INT64_MIN,
			};
	}
}

/* The calls that are open now are no part of what follows. */
static void start_afresh(void)
{
	uint32_t epoch;

	cw_profile_cut(0);
	epoch = cw_load(&cw_system.profile_epoch);
	cw_store(&cw_system.profile_first_epoch, epoch);
}

static void publish_tables(void)
{
	char *next = current.memory;

	cw_for_each_ring(cw_system.header, ring) {
		/* [tallies-published] Pairs with the acquire in cw_ring_tallies(). */
		cw_store_release(&ring->tallies, (struct cw_tallies *)next);
		next += table_size(room_for(ring, current.functions));
	}
}

static void let_go_of_table(struct cw_cpu *cpu)
{
	cw_store(&cpu->tallies, NULL);
}

/* The tables are taken from the rings meanwhile, so that they can be changed with interrupts on. */
static int change_tables(void (*change)(struct cw_tallies *table, size_t room))
{
	/* Calls go uncounted while the tables are away, so first see that every CPU answers. */
	int error = current.memory ? cw_cpus_fence() : 0;
	char *next = current.memory;

	if (error || !current.memory)
		return error;
	cw_for_each_ring(cw_system.header, ring)
		cw_store(&ring->tallies, NULL);
	/* [tallies-left] */
	error = cw_cpus_run(let_go_of_table) ?: cw_await_lockless_readers();
	if (!error) {
		cw_for_each_ring(cw_system.header, ring) {
			change((struct cw_tallies *)next, room_for(ring, current.functions));
			next += table_size(room_for(ring, current.functions));
		}
		if (change == clear_table)
			start_afresh();
		else
			cw_profile_cut(0);
	}
	publish_tables();
	return error;
}

int cw_profile_clear(void)
{
	return change_tables(clear_table);
}

int cw_profile_forget_times(void)
{
	return change_tables(forget_times);
}

int cw_profile_allocate(struct cw_profile_tables *tables, size_t functions,
			const struct cw_profile_costs *costs)
{
	size_t size = size_of_tables(functions);
	char *next = cw_alloc(size);

	cw_assert_locked();
	*tables = (struct cw_profile_tables){ .memory = next, .functions = functions };
	if (!next)
		return cw_fail(CW_ENOMEM,
			       "a profile of %zu functions needs %zu bytes from port.alloc",
			       functions, size);
	cw_for_each_ring(cw_system.header, ring) {
		empty_table((struct cw_tallies *)next, room_for(ring, functions), *costs);
		next += table_size(room_for(ring, functions));
	}
	return 0;
}

void cw_profile_swap(struct cw_profile_tables *tables)
{
	struct cw_profile_tables previous = current;

	current = *tables;
	current.was_in_use = true;
	*tables = previous;
	start_afresh();
	publish_tables();
}

/* Tables are used with interrupts masked, so an IPI round outlasts the last use of an old one. */
void cw_profile_free(const struct cw_profile_tables *tables)
{
	/* [old-tallies-left] */
	if (tables->was_in_use && cw_system.port->free && cw_cpus_run(let_go_of_table))
		return;
	cw_free(tables->memory);
}

/* A search stops at a free tally, so each that follows a freed one may have to move up. */
static void free_dead_tallies(struct cw_tallies *table)
{
	size_t index = (size_t)(probe(table, 0) - table->entries);
	size_t size = (size_t)table->size;

	for (size_t left = size; left; left--, index = (index + 1) % size) {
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

struct search {
	struct cw_tally *sum;
	uint64_t now;
};

static bool add_open_calls(struct cw_thread *thread, void *context)
{
	const struct search *search = context;

	for (const struct cw_frame *frame = cw_load(&thread->top); frame > thread->bottom;
	     frame--) {
		struct cw_tally open;

		if (cw_site_word(frame->site, CW_KIND_CALL) == search->sum->site &&
		    cw_tally_open_call(&cw_system, thread, frame, search->now, &open))
			cw_tally_add(search->sum, &open);
	}
	return false;
}

void cw_profile_sum(uintptr_t resume, struct cw_tally *sum, bool with_open_calls)
{
	*sum = (struct cw_tally){ .site = cw_site_word(resume, CW_KIND_CALL) };
	cw_for_each_ring(cw_system.header, ring) {
		struct cw_tally part;

		if (!ring->tallies)
			continue;
		part = cw_tally_finished(ring->tallies, probe(ring->tallies, sum->site));
		cw_tally_add(sum, &part);
	}
	if (with_open_calls)
		cw_threads_any(add_open_calls, &(struct search){ sum, cw_clock() });
}
