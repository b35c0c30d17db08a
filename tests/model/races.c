/*
 * races.c: finds two CPUs at one byte with nothing to order them, where one writes and one is
 * plain.
 *
 * A plain store of the value that is there already harms nobody. The compiler announces a store
 * before making it, so each is judged at the next point where anything else could happen.
 */
#include <string.h>

#include "model.h"

#define MAX_UNJUDGED 64
#define WIDEST_STORE 16

extern char __data_start[], _end[];

/* When each CPU last touched a byte in each way, and from where. */
struct shadow {
	uint64_t run;
	uint32_t epoch[ACCESS_KINDS][MAX_CPUS];
	uint32_t code[ACCESS_KINDS][MAX_CPUS];
};

static struct {
	struct access access;
	uint8_t before[WIDEST_STORE];
} unjudged[MAX_UNJUDGED];

static size_t unjudged_count;

static bool conflicts(enum access_kind one, enum access_kind other)
{
	bool writes = one == PLAIN_WRITE || one == ATOMIC_WRITE || other == PLAIN_WRITE ||
		      other == ATOMIC_WRITE;
	bool is_plain = one == PLAIN_READ || one == PLAIN_WRITE || other == PLAIN_READ ||
			other == PLAIN_WRITE;

	return writes && is_plain;
}

/* Static data and the port's heap. Stacks are their threads' own, and caches.c has the text. */
static struct shadow *shadow_of(const void *at)
{
	size_t data_size = (size_t)(_end - __data_start);
	struct shadow *shadows =
		kept_across_runs(KEPT_SHADOWS, (data_size + HEAP_SIZE) * sizeof(*shadows));
	size_t in_heap = (uintptr_t)at - (uintptr_t)kept_across_runs(KEPT_HEAP, HEAP_SIZE);
	size_t in_data = (uintptr_t)at - (uintptr_t)__data_start;

	if (in_heap < HEAP_SIZE)
		return &shadows[data_size + in_heap];
	if (in_data < data_size && (uintptr_t)at - (uintptr_t)text >= TEXT_SIZE)
		return &shadows[in_data];
	return NULL;
}

static void check_order(const struct shadow *shadow, struct access access, enum access_kind kind,
			const struct view *view)
{
	for (enum access_kind earlier = 0; earlier < ACCESS_KINDS; earlier++) {
		for (size_t cpu = 0; cpu < MAX_CPUS && conflicts(earlier, kind); cpu++) {
			if (shadow->epoch[earlier][cpu] > view->epoch[cpu])
				violation("a data race at %p, between the code at 0x%x and at %p",
					  access.at, shadow->code[earlier][cpu], access.code);
		}
	}
}

void races_check(struct access access, enum access_kind kind)
{
	const struct view *view = memory_view();
	struct shadow *first = view ? shadow_of(access.at) : NULL;
	uint64_t run;
	unsigned cpu;

	if (!first)
		return;
	run = current_run();
	cpu = current_cpu();
	for (struct shadow *shadow = first; shadow < first + access.size; shadow++) {
		if (shadow->run != run)
			*shadow = (struct shadow){ .run = run };
		check_order(shadow, access, kind, view);
		shadow->epoch[kind][cpu] = view->epoch[cpu];
		shadow->code[kind][cpu] = (uint32_t)(uintptr_t)access.code;
	}
}

void races_expect_write(struct access access)
{
	if (!memory_view() || !shadow_of(access.at))
		return;
	if (unjudged_count == MAX_UNJUDGED)
		races_finish_writes();
	unjudged[unjudged_count].access = access;
	memcpy(unjudged[unjudged_count++].before, access.at, access.size);
}

void races_finish_writes(void)
{
	for (size_t i = 0; i < unjudged_count; i++) {
		if (memcmp(unjudged[i].before, unjudged[i].access.at, unjudged[i].access.size) != 0)
			races_check(unjudged[i].access, PLAIN_WRITE);
	}
	unjudged_count = 0;
}
