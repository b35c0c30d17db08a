/* watch.c: see watch.h. */
#include <string.h>

#include "base/alloc.h"
#include "base/message.h"
#include "capture/watch.h"

#define OPEN_SIZE (sizeof(CW_CHUNK_OPEN) - 1)

static struct watched_ring *find_ring(struct watch *watch, struct reader *body, bool *is_new)
{
	uint64_t cpu = read_number(body);
	uint64_t lane = read_number(body);
	struct watched_ring *ring;

	for (size_t i = 0; i < watch->ring_count; i++) {
		if (watch->rings[i].cpu == cpu && watch->rings[i].lane == lane)
			return &watch->rings[i];
	}
	*is_new = true;
	ring = APPEND(watch->rings, watch->ring_count);
	ring->cpu = cpu;
	ring->lane = lane;
	return ring;
}

/* Records come newest first, so how far back each ring has got tells how much is left. */
static void follow_rings(struct watch *watch, struct chunk *chunk)
{
	bool is_new = false;
	struct watched_ring *ring = find_ring(watch, &chunk->body, &is_new);
	uint64_t number = read_number(&chunk->body);
	uint64_t done = 0;

	if (chunk->type == CW_CHUNK_RING && is_new) {
		ring->end = read_number(&chunk->body);
		ring->reached = ring->end;
		watch->records += ring->end - number;
	} else if (chunk->type == CW_CHUNK_RECORDS && number < ring->reached) {
		ring->reached = number;
	}
	for (size_t i = 0; i < watch->ring_count; i++)
		done += watch->rings[i].end - watch->rings[i].reached;
	progress("dump", done, watch->records);
}

static void take_line(struct watch *watch)
{
	uint8_t room[CW_CHUNK_MAX];
	struct chunk chunk;

	watch->held[watch->length] = '\0';
	watch->lines++;
	if (!decode_line(watch->held + OPEN_SIZE, room, &chunk))
		return;
	if (!watch->in_dump || chunk.dump_id != watch->dump_id ||
	    chunk.sequence < watch->sequence) {
		watch->in_dump = true;
		watch->dump_id = chunk.dump_id;
		watch->sequence = 0;
		watch->missing = 0;
		watch->records = 0;
		watch->ring_count = 0;
	}
	watch->missing += chunk.sequence - watch->sequence;
	watch->sequence = chunk.sequence + 1;

	if (chunk.type == CW_CHUNK_RING || chunk.type == CW_CHUNK_RECORDS)
		follow_rings(watch, &chunk);
	if (chunk.type != CW_CHUNK_END)
		return;
	warn("a dump of %lu lines has arrived; %lu of them damaged\r", watch->sequence,
	     watch->missing);
	watch->in_dump = false;
	watch->dumps_ended++;
}

void watch_flush(struct watch *watch)
{
	if (watch->length < OPEN_SIZE) {
		watch->pass_on(watch->held, watch->length);
		watch->length = 0;
	}
}

static void take_character(struct watch *watch, char c)
{
	bool is_line_end = c == '\r' || c == '\n';

	if (watch->length >= OPEN_SIZE) {
		watch->held[watch->length++] = c;
		if (c == CW_CHUNK_CLOSE || is_line_end ||
		    watch->length == sizeof(watch->held) - 1) {
			take_line(watch);
			watch->length = 0;
			watch->skips_line_end = c != '\n';
		}
		return;
	}
	if (watch->skips_line_end && is_line_end) {
		watch->skips_line_end = c == '\r';
		return;
	}

	watch->skips_line_end = false;
	if (c != CW_CHUNK_OPEN[watch->length])
		watch_flush(watch);
	if (c == CW_CHUNK_OPEN[watch->length])
		watch->held[watch->length++] = c;
	else
		watch->pass_on(&c, 1);
}

void watch_text(struct watch *watch, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		take_character(watch, text[i]);
}
