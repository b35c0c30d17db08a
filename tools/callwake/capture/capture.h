/* capture.h: finds the chunks of a dump in a console capture. */
#ifndef CAPTURE_H
#define CAPTURE_H

#include <glib.h>

#include <callwake/format.h>

#include "base/files.h"

/* Reading past the end yields zeros, and sets `overrun`. */
struct reader {
	const uint8_t *next;
	const uint8_t *end;
	bool overrun;
};

static inline bool has_more(const struct reader *reader)
{
	return reader->next < reader->end && !reader->overrun;
}

static inline uint64_t read_number(struct reader *reader)
{
	uint64_t number = 0;

	for (unsigned shift = 0; reader->next < reader->end && shift < 64; shift += 7) {
		uint8_t byte = *reader->next++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	reader->overrun = true;
	return 0;
}

struct bytes read_bytes(struct reader *reader);

struct chunk {
	uint64_t version;
	uint64_t dump_id;
	uint64_t sequence;
	uint64_t type;
	struct reader body;
	const char *digits; /* in the log, if its line is undamaged there */
};

/*
 * Records are nearly all of a log, so theirs is the only copy where it can be. Such a chunk has no
 * body, and this decodes it into `room`.
 */
struct reader chunk_body(const struct chunk *chunk, uint8_t room[CW_CHUNK_MAX]);

struct capture {
	GArray *chunks;	  /* struct chunk: those of one dump that have good checksums, in order */
	uint64_t missing; /* how many are absent before the last of them */
	GStringChunk *bodies;
};

/* Dies unless the text holds part of a dump in a known format. The text must outlast it. */
void capture_read(struct capture *capture, struct bytes text, const char *path, unsigned which);
void capture_free(struct capture *capture);

/*
 * lines.c. Finds every chunk that can be recovered, in order. A body lasts only while it is taken.
 * Returns whether any line looked like a dump's.
 */
typedef void chunk_taker(const struct chunk *chunk, void *context);

bool find_chunks(struct bytes text, chunk_taker *take, void *context);

/* Decodes one undamaged line, from after its CW_CHUNK_OPEN. */
bool decode_line(const char *digits, uint8_t room[CW_CHUNK_MAX], struct chunk *chunk);

#endif
