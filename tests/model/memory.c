/*
 * memory.c: memory that is as weak as C11's acquire and release allow, within a bound.
 *
 * Each CPU has a view: how far into every CPU's history it is known to have seen. A release hands
 * the view on with the value, and an acquire takes it over. A load may return any of a word's last
 * HISTORY values that the view does not rule out, which shows a delayed store and an early load
 * alike. After WINDOW further accesses, a store has reached every CPU.
 *
 * Views would make every state a new one, so the exhaustive search runs without all this.
 */
#include <stdlib.h>
#include <string.h>

#include "model.h"

#define HISTORY	  8
#define WINDOW	  200
#define MAX_WORDS 1024
#define NEVER	  UINT32_MAX

struct store {
	uint64_t value;
	uint64_t made_at;	   /* by the count of all accesses */
	uint32_t met_at[MAX_CPUS]; /* when each CPU wrote it, or first read it */
	struct view released;
};

struct word {
	void *address;
	uint64_t run;
	size_t stores;
	struct store history[HISTORY];
};

static struct {
	struct view view;
	struct view fenced;   /* what even its relaxed stores release */
	struct view pending;  /* what its relaxed loads would have acquired */
	struct view outgoing; /* what its IPIs carry */
	struct view incoming; /* what the IPIs that it was sent carry */
} cpus[MAX_CPUS];

static struct view fence_order;
static struct view settling;
static uint64_t accesses;
static bool is_weak;

static void join(struct view *view, const struct view *other)
{
	for (size_t i = 0; i < MAX_CPUS; i++) {
		if (view->epoch[i] < other->epoch[i])
			view->epoch[i] = other->epoch[i];
	}
}

void memory_weaken(void)
{
	is_weak = true;
	for (size_t i = 0; i < MAX_CPUS; i++)
		cpus[i].view.epoch[i] = 1;
}

const struct view *memory_view(void)
{
	return is_weak ? &cpus[current_cpu()].view : NULL;
}

void memory_release(struct view *view)
{
	if (!is_weak)
		return;
	races_finish_writes();
	join(view, &cpus[current_cpu()].view);
	cpus[current_cpu()].view.epoch[current_cpu()]++;
}

void memory_acquire(const struct view *view)
{
	races_finish_writes();
	join(&cpus[current_cpu()].view, view);
}

static uint64_t newest_value(struct access access)
{
	uint64_t value = 0;

	memcpy(&value, access.at, access.size);
	return value;
}

static struct store *store_at(struct word *word, size_t number)
{
	return &word->history[number % HISTORY];
}

/* A value that no atomic store left starts the history anew. races.c judges how it got there. */
static struct word *word_at(struct access access)
{
	struct word *words = kept_across_runs(KEPT_WORDS, MAX_WORDS * sizeof(*words));
	size_t index = (uintptr_t)access.at * 0x9e3779b1u >> 8;
	struct word *word;

	for (size_t tried = 0; (word = &words[(index + tried) % MAX_WORDS])->run == current_run() &&
			       word->address != access.at;
	     tried++) {
		if (tried == MAX_WORDS)
			violation("too many words are used atomically");
	}
	if (word->run != current_run() ||
	    store_at(word, word->stores - 1)->value != newest_value(access)) {
		word->address = access.at;
		word->run = current_run();
		word->stores = 1;
		word->history[0] = (struct store){ .value = newest_value(access) };
	}
	accesses++;
	return word;
}

static bool hides_older_stores(const struct store *store)
{
	for (size_t i = 0; i < MAX_CPUS; i++) {
		if (store->met_at[i] <= memory_view()->epoch[i])
			return true;
	}
	return accesses - store->made_at > WINDOW;
}

static uint64_t read_store(struct access access, struct store *store, int order)
{
	unsigned cpu = current_cpu();
	bool acquires = order == __ATOMIC_ACQUIRE || order >= __ATOMIC_ACQ_REL;

	if (store->met_at[cpu] == NEVER)
		store->met_at[cpu] = cpus[cpu].view.epoch[cpu];
	join(acquires ? &cpus[cpu].view : &cpus[cpu].pending, &store->released);
	races_check(access, ATOMIC_READ);
	return store->value;
}

uint64_t memory_load(struct access access, int order)
{
	struct word *word;
	size_t choices = 1;

	if (!is_weak)
		return newest_value(access);
	word = word_at(access);
	while (choices < word->stores && choices < HISTORY &&
	       !hides_older_stores(store_at(word, word->stores - choices)))
		choices++;
	return read_store(
		access,
		store_at(word, word->stores - 1 - (choices > 1 ? choose((unsigned)choices) : 0)),
		order);
}

uint64_t memory_load_newest(struct access access, int order)
{
	struct word *word;

	if (!is_weak)
		return newest_value(access);
	word = word_at(access);
	return read_store(access, store_at(word, word->stores - 1), order);
}

static void add_store(struct access access, uint64_t value, int order, struct view released)
{
	struct word *word = word_at(access);
	struct store *store = store_at(word, word->stores++);
	unsigned cpu = current_cpu();

	if (value != newest_value(access))
		races_check(access, ATOMIC_WRITE);
	*store = (struct store){ .value = value, .made_at = accesses, .released = released };
	for (size_t i = 0; i < MAX_CPUS; i++)
		store->met_at[i] = i == cpu ? cpus[cpu].view.epoch[cpu] : NEVER;
	join(&store->released, &cpus[cpu].fenced);
	if (order >= __ATOMIC_RELEASE)
		memory_release(&store->released);
}

void memory_store(struct access access, uint64_t value, int order)
{
	if (is_weak)
		add_store(access, value, order, (struct view){ { 0 } });
	memcpy(access.at, &value, access.size);
}

/* An update reads the newest value, and passes on whatever was released with that. */
void memory_update(struct access access, uint64_t value, int order)
{
	if (is_weak) {
		struct word *word = word_at(access);
		struct store *newest = store_at(word, word->stores - 1);

		read_store(access, newest, order);
		add_store(access, value, order, newest->released);
	}
	memcpy(access.at, &value, access.size);
}

void memory_fence(void)
{
	if (!is_weak)
		return;
	memory_acquire(&cpus[current_cpu()].pending);
	memory_acquire(&fence_order);
	memory_release(&fence_order);
	cpus[current_cpu()].fenced = fence_order;
}

/* An interrupt orders nothing by itself. It takes this barrier at both ends. */
void model_io_barrier(void)
{
	memory_acquire(&cpus[current_cpu()].incoming);
	memory_release(&cpus[current_cpu()].outgoing);
}

void memory_send_ipi(unsigned target)
{
	join(&cpus[target].incoming, &cpus[current_cpu()].outgoing);
}

void memory_settle(void)
{
	races_finish_writes();
	for (size_t i = 0; i < MAX_CPUS; i++)
		join(&cpus[i].view, &settling);
	for (size_t i = 0; i < MAX_CPUS; i++)
		settling.epoch[i] = cpus[i].view.epoch[i]++;
}
