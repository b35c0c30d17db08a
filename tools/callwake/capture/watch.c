/* watch.c: tells the lines of a dump from the rest of a console's output, and shows progress. */
#include <glib.h>
#include <string.h>

#include "base/array.h"
#include "base/message.h"
#include "capture/watch.h"

#define OPEN_SIZE (sizeof(CW_CHUNK_OPEN) - 1)

struct watched_ring {
	uint64_t cpu;
	uint64_t lane;
	uint64_t end;
	uint64_t reached; /* the oldest record number so far */
};

void watch_begin(struct watch *watch)
{
	*watch = (struct watch){ .other_output = g_string_new(""),
				 .rings = array_new(struct watched_ring) };
}

static struct watched_ring *find_ring(struct watch *watch, struct reader *body, bool *is_new)
{
	uint64_t cpu = read_number(body);
	uint64_t lane = read_number(body);
	struct watched_ring *ring;

	array_for_each(struct watched_ring, known, watch->rings) {
		if (known->cpu == cpu && known->lane == lane)
			return known;
	}
	*is_new = true;
	ring = array_add(watch->rings, struct watched_ring);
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
	array_for_each(struct watched_ring, each, watch->rings)
		done += each->end - each->reached;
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
		g_array_set_size(watch->rings, 0);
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
		g_string_append_len(watch->other_output, watch->held, (gssize)watch->length);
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
		g_string_append_c(watch->other_output, c);
}

void watch_text(struct watch *watch, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		take_character(watch, text[i]);
}
