/* chunk.h: builds the lines of a dump, one at a time. */
#ifndef CW_FORMAT_CHUNK_H
#define CW_FORMAT_CHUNK_H

#include "format/wire.h"

/* The most bytes that a record takes; and a thread, a frame or a change of the text. */
#define CW_CHUNK_RECORD_MAX 24
#define CW_CHUNK_ITEM_MAX   40

/* The most bytes in a chunk that this library sends, and the characters of its line. */
#define CW_CHUNK_SIZE (!CW_DENSE_DUMPS ? 144 : CW_MICROCONTROLLER ? CW_CHUNK_MAX / 2 : CW_CHUNK_MAX)
#define CW_LINE_SIZE  (sizeof(CW_CHUNK_OPEN) + CW_CHUNK_SIZE / 3 * 4 + 2)

/* The line that is being built. Each sender has its own. */
struct cw_chunk {
	void (*write)(const char *text, size_t length);
	void (*before_line)(void); /* may be NULL */
	uint32_t dump_id;
	enum cw_chunk_type type;
	uint64_t sequence; /* a crash reads this, to go on with a stream */
	size_t size;	   /* 0 unless one is open */
	struct cw_predictor predictor;

	/* The bytes lie at the end. Their text grows from the start, and never catches them up. */
	union {
		char line[CW_LINE_SIZE];
		struct {
			char head_start[CW_LINE_SIZE - CW_CHUNK_SIZE];
			uint8_t bytes[CW_CHUNK_SIZE + 1];
		};
	};
};

void cw_chunks_start(struct cw_chunk *chunk, uint32_t dump_id, uint64_t sequence);

/* Both send the open chunk, if any; the second only if it must, and says whether it began one. */
void cw_chunk_begin(struct cw_chunk *chunk, enum cw_chunk_type type);
bool cw_chunk_continue(struct cw_chunk *chunk, enum cw_chunk_type type, size_t room);

void cw_chunk_number(struct cw_chunk *chunk, uint64_t number);
void cw_chunk_numbers(struct cw_chunk *chunk, const uint64_t *numbers, size_t count);
void cw_chunk_bytes(struct cw_chunk *chunk, const void *bytes, size_t size);
void cw_chunk_send(struct cw_chunk *chunk);

static inline bool cw_chunk_has_room(const struct cw_chunk *chunk, size_t size)
{
	return chunk->size + size + CW_CHUNK_CRC_SIZE <= CW_CHUNK_SIZE;
}

#define CW_CHUNK_NUMBERS(chunk, ...)                                                     \
	do {                                                                             \
		const uint64_t numbers_[] = { __VA_ARGS__ };                             \
		cw_chunk_numbers(chunk, numbers_, sizeof(numbers_) / sizeof(*numbers_)); \
	} while (0)

/* Adds a record that is `ticks` older than the one before it in this chunk. */
void cw_chunk_record(struct cw_chunk *chunk, const struct cw_slot *slot, uint64_t ticks,
		     unsigned site_shift);

#endif
