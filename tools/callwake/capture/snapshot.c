/*
 * snapshot.c: copies what hangs off the header out of a target's memory, trusting none of it, and
 * has the library's own code dump the copy.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/message.h"
#include "capture/dump.h"
#include "capture/memory.h"
#include "record/dump.h"
#include "record/reader.h"
#include "record/validate.h"

#define MAX_THREADS  65536
#define MAX_COPY     (UINT64_C(4) << 30)
#define HEADER_ALIGN 128

static struct memory *target;
static struct cw_system copied;
static uint64_t *thread_addresses; /* in the order of the list */
static size_t thread_count;
static bool is_damaged;
static FILE *text;

static void note_damage(const char *what)
{
	warn("%s cannot be read, or makes no sense; it is left out", what);
	is_damaged = true;
}

static void *allocate_aligned(size_t size)
{
	char *block = allocate(size + HEADER_ALIGN, 1);

	return block + -(uintptr_t)block % HEADER_ALIGN;
}

/* NULL if it is too large or not there. `room` is at least `size`. */
static void *fetch_into_room(const void *address, uint64_t size, uint64_t room, const char *what)
{
	void *copy = room <= MAX_COPY ? allocate_aligned(room) : NULL;

	if (copy && memory_read(target, (uintptr_t)address, copy, size))
		return copy;
	note_damage(what);
	return NULL;
}

static void *fetch(const void *address, uint64_t size, const char *what)
{
	return fetch_into_room(address, size, size, what);
}

static struct cw_header *fetch_header(const struct image *image)
{
	struct cw_header head;
	struct cw_header *header;

	if (!target->header || !memory_read(target, target->header, &head, sizeof(head)) ||
	    head.is.magic != CW_HEADER_MAGIC)
		die("the target has no header: cw_start() has not run, or %s is not what it "
		    "runs, or it was moved and --header is needed",
		    image->path);
	if (head.is.layout_version != CW_LAYOUT_VERSION)
		die("the target's memory has layout %u, and this callwake reads %u; use the "
		    "callwake that came with its library",
		    head.is.layout_version, CW_LAYOUT_VERSION);
	if (!cw_header_is_valid(&head))
		die("the target's header is damaged");
	if (head.is.build_id_size != image->build_id.size ||
	    (image->build_id.size &&
	     memcmp(head.is.build_id, image->build_id.data, image->build_id.size) != 0))
		die("the target runs another build than %s; use the image that ran", image->path);

	header = fetch((void *)target->header, cw_header_size(&head.is), "the header");
	if (!header)
		die("only a part of the header can be read; save all of the firmware's RAM");
	return header;
}

static bool fetch_slots(const struct cw_ring *ring, struct cw_slot *slots)
{
	uint64_t capacity = cw_ring_capacity(ring);
	uint64_t end = cw_ring_newest_end(ring);

	for (uint64_t number = cw_ring_oldest(ring); number < end;) {
		uint64_t index = number % capacity;
		uint64_t count = end - number < capacity - index ? end - number : capacity - index;

		if (!memory_read(target, (uintptr_t)(ring->start + index), slots + index,
				 count * CW_SLOT_SIZE))
			return false;
		number += count;
	}
	return true;
}

static void localise_ring(struct cw_ring *ring)
{
	bool is_valid = cw_ring_is_valid(ring) && cw_ring_capacity(ring) <= MAX_COPY / CW_SLOT_SIZE;
	uint64_t end = is_valid ? cw_ring_newest_end(ring) : 0;
	struct cw_slot *slots = allocate(is_valid ? cw_ring_capacity(ring) : 0, CW_SLOT_SIZE);

	ring->trimmed = target->newest && end > target->newest ? end - target->newest : 0;
	if (!is_valid) {
		note_damage("a CPU's buffer");
		*ring = (struct cw_ring){ .start = slots, .next = slots, .end = slots };
		return;
	}
	if (!fetch_slots(ring, slots)) {
		note_damage("a CPU's buffer");
		ring->trimmed = end;
	}
	ring->next = slots + (ring->next - ring->start);
	ring->end = slots + cw_ring_capacity(ring);
	ring->start = slots;
}

static struct cw_tallies *fetch_tallies(const struct cw_tallies *address)
{
	const struct cw_tallies *head =
		address ? fetch(address, sizeof(*head), "the profile") : NULL;

	return head ? fetch(address, sizeof(*head) + head->size * sizeof(struct cw_tally),
			    "the profile")
		    : NULL;
}

static void localise_frames(struct cw_thread *thread)
{
	uint64_t size = (uintptr_t)thread->top - (uintptr_t)thread->bottom;
	uint64_t depth = size / CW_FRAME_SIZE;
	struct cw_frame *frames = fetch(
		thread->bottom, depth <= 4ul * MAX_DEPTH ? (depth + 1) * CW_FRAME_SIZE : UINT64_MAX,
		"a thread's shadow stack");

	thread->bottom = frames ?: allocate(1, CW_FRAME_SIZE);
	thread->top = frames ? frames + depth : thread->bottom;
	thread->last = thread->top;
}

static bool was_fetched(uint64_t address)
{
	for (size_t i = 0; i < thread_count; i++) {
		if (thread_addresses[i] == address)
			return true;
	}
	return false;
}

static void localise_threads(void)
{
	for (struct cw_thread **link = &copied.threads; *link; link = &(*link)->next) {
		bool is_endless = thread_count == MAX_THREADS || was_fetched((uintptr_t)*link);

		*APPEND(thread_addresses, thread_count) = (uintptr_t)*link;
		*link = fetch(*link, is_endless ? UINT64_MAX : sizeof(**link),
			      "the rest of the list of threads");
		if (!*link)
			return;
		(*link)->id &= CW_THREAD_ID_MASK;
		localise_frames(*link);
	}
}

static void localise_cpus(void)
{
	static struct cw_thread unknown;
	size_t count = 0;

	for (struct cw_cpu **link = &copied.cpus; *link; link = &(*link)->next) {
		struct cw_cpu *cpu = fetch_into_room(*link, offsetof(struct cw_cpu, first_thread),
						     count++ < MAX_CPUS ? sizeof(*cpu) : UINT64_MAX,
						     "the rest of the list of CPUs");

		*link = cpu;
		if (!cpu)
			return;
		cpu->online = *(const uint8_t *)&cpu->online;
		cpu->thread =
			fetch(cpu->thread, sizeof(*cpu->thread), "a CPU's thread") ?: &unknown;
	}
}

static void localise_modules(void)
{
	struct cw_mapping *all =
		fetch(copied.mappings, CW_MAPPINGS * sizeof(*all), "the list of modules");

	for (size_t i = 0; all && i < CW_MAPPINGS; i++) {
		const struct cw_names *names =
			all[i].names ? fetch(all[i].names, all[i].names_size, "a module") : NULL;

		all[i].names = names && cw_names_are_valid(names, all[i].names_size) ? names : NULL;
	}
	copied.mappings = all;
}

/* False if a reset has cleared it, or it lies outside the file. */
static bool localise_system(struct cw_header *header)
{
	struct cw_text_log *log = &copied.text_log;

	if (!memory_read(target, header->is.system, &copied, sizeof(copied)) ||
	    (uintptr_t)copied.header != target->header)
		return false;
	localise_threads();
	localise_cpus();
	if (copied.mappings)
		localise_modules();
	if (log->count)
		log->records = fetch(log->records,
				     log->count < MAX_COPY ? log->count * sizeof(*log->records)
							   : UINT64_MAX,
				     "the text log");
	if (!log->records)
		log->count = 0;
	cw_for_each_ring(header, ring)
		ring->tallies = fetch_tallies(ring->tallies);
	return true;
}

static bool threads_any(cw_thread_visitor *visit, void *context)
{
	struct cw_thread *thread = copied.threads;

	while (thread && !visit(thread, context))
		thread = thread->next;
	return thread;
}

static void write_text(const char *line, size_t length)
{
	fwrite(line, 1, length, text);
}

struct bytes pull_dump(struct memory *memory, const struct image *image, bool *is_whole)
{
	struct cw_chunk chunk = { .write = write_text };
	struct cw_dump dump = { .chunk = &chunk, .threads_any = threads_any };
	struct bytes result = { 0 };

	target = memory;
	memory_open(memory, image);
	dump.header = fetch_header(image);
	cw_for_each_ring(dump.header, ring)
		localise_ring(ring);
	if (localise_system(dump.header))
		dump.system = &copied;
	else if (!memory->previous)
		warn("only the buffers are there, without the threads' stacks; "
		     "was the target reset?");
	memory_close(memory);

	cw_chunks_start(&chunk, (uint32_t)now_ms(), 0);
	cw_readers_to_end(dump.header);
	text = open_memstream((char **)&result.data, &result.size);
	if (text)
		cw_dump_all(&dump);
	if (!text || fclose(text))
		die("out of memory");
	*is_whole = !is_damaged;
	return result;
}
