/* firmware.c: a heap, and a console that checks the dumps that it is given. */
#include "firmware.h"

#include <string.h>

#include "format/chunk.h"

#define BLOCKS	   2
#define BLOCK_SIZE (HEAP_SIZE / BLOCKS)
#define JUNK	   0xa5
#define MAX_CALLS  2048

/* Spreads the callers, so that few records fit a line. Times its inverse, it is 1 modulo 2^32. */
#define SPREAD	 0x9e3779b1u
#define UNSPREAD 0x0e8b2f51u

static size_t block_sizes[BLOCKS]; /* 0 for a free one */

static unsigned calls;
static unsigned sent_count;
static unsigned longest_line;
static bool was_sent[MAX_CALLS];

/* The line that each thread is building or writing. */
static struct line {
	bool begins_a_dump;
	uint16_t calls[CW_CHUNK_MAX / 2];
	unsigned count;
} lines[MAX_THREADS];

static const struct line *crashing;
static bool crash_has_written;

static char *heap(void)
{
	return kept_across_runs(KEPT_HEAP, HEAP_SIZE);
}

static void *allocate(size_t size)
{
	for (size_t i = 0; i < BLOCKS; i++) {
		if (!block_sizes[i] && size <= BLOCK_SIZE) {
			block_sizes[i] = size;
			return memset(heap() + i * BLOCK_SIZE, JUNK, size);
		}
	}
	return NULL;
}

static void release(void *memory)
{
	size_t *size = &block_sizes[((char *)memory - heap()) / BLOCK_SIZE];

	TOUCH(memory, *size, PLAIN_WRITE);
	memset(memory, JUNK, *size);
	*size = 0;
}

/* On hardware, a range that is half old and half new would fault or never end. */
static void clean_cache(const void *start, size_t size)
{
	step();
	if (size > BLOCK_SIZE)
		violation("a freeze cleans %zu bytes at %p", size, start);
}

void numbered_call(void)
{
	if (calls < MAX_CALLS)
		call_function(0, calls++ * SPREAD);
	else
		spin();
}

unsigned calls_made(void)
{
	return calls;
}

unsigned calls_sent(void)
{
	return sent_count;
}

unsigned most_calls_in_a_line(void)
{
	return longest_line;
}

void __real_cw_chunk_record(struct cw_chunk *chunk, const struct cw_slot *slot, uint64_t ticks,
			    unsigned site_shift);
void __wrap_cw_chunk_record(struct cw_chunk *chunk, const struct cw_slot *slot, uint64_t ticks,
			    unsigned site_shift);

void __wrap_cw_chunk_record(struct cw_chunk *chunk, const struct cw_slot *slot, uint64_t ticks,
			    unsigned site_shift)
{
	struct line *line = &lines[current_thread()];

	if (cw_slot_kind(slot) == CW_KIND_CALL) {
		if (slot->detail * UNSPREAD >= calls)
			violation("a dump holds a call that nobody made");
		line->calls[line->count++] = (uint16_t)(slot->detail * UNSPREAD);
	}
	if (longest_line < line->count)
		longest_line = line->count;
	__real_cw_chunk_record(chunk, slot, ticks, site_shift);
}

void __real_cw_chunks_start(struct cw_chunk *chunk, uint32_t dump_id, uint64_t sequence);
void __wrap_cw_chunks_start(struct cw_chunk *chunk, uint32_t dump_id, uint64_t sequence);

void __wrap_cw_chunks_start(struct cw_chunk *chunk, uint32_t dump_id, uint64_t sequence)
{
	lines[current_thread()].begins_a_dump = !sequence;
	__real_cw_chunks_start(chunk, dump_id, sequence);
}

static void write_line(const char *characters, size_t length)
{
	struct line *line = &lines[current_thread()];

	TOUCH(characters, length, PLAIN_READ);
	crash_has_written |= line == crashing;
	step();
	while (scenario->slow_callbacks && line != crashing && choose(32))
		spin();
	if (crash_has_written && line != crashing)
		violation("another CPU's line ran into the crash dump");

	if (line->begins_a_dump) {
		memset(was_sent, 0, sizeof(was_sent));
		sent_count = 0;
		line->begins_a_dump = false;
	}
	for (; line->count; sent_count++) {
		if (was_sent[line->calls[--line->count]])
			violation("a record was sent twice");
		was_sent[line->calls[line->count]] = true;
	}
}

void crash(void)
{
	crashing = &lines[current_thread()];
	cw_crash("", 0);
	cw_crash_dump();
}

void firmware_start(void)
{
	model_port.write = write_line;
	model_port.alloc = allocate;
	model_port.free = release;
	model_port.clean_cache = clean_cache;
}
