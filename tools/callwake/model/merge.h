/* merge.h: the records of all rings, oldest first. */
#ifndef MERGE_H
#define MERGE_H

#include "capture/dump.h"
#include "model/clock.h"

/* How far the merge has got in one ring. */
struct cursor {
	struct ring *ring;
	size_t blocks_left;
	struct cw_slot slots[CW_CHUNK_MAX]; /* of one block, newest first */
	uint32_t threads[CW_CHUNK_MAX];	    /* running just before each */
	uint8_t doubts[CW_CHUNK_MAX];	    /* enum doubt, of the time up to each */
	uint64_t missing;		    /* how many records the last hole lacks */
	size_t left;			    /* of those */
	uint64_t number;		    /* of the next record */
	bool after_hole;		    /* the ring lacks the record before that one */
};

struct record {
	struct cw_slot slot;
	struct cursor *from;
	uint32_t thread; /* running just before it */
	bool after_hole; /* the ring lacks the record before this one */
	enum doubt doubt;
};

struct merge {
	struct dump *dump;
	struct clock clock;
	struct cursor *cursors; /* by ring */
	struct cursor **heap;	/* those with records left; only the first may be out of place */
	size_t heap_size;
	uint64_t blocks_done;
	uint64_t block_count;
};

void merge_begin(struct merge *merge, struct dump *dump);
bool merge_next(struct merge *merge, struct record *record);
void merge_end(struct merge *merge);

/* Decodes every record, to fill in each ring's `kept` and the dump's `has_entries`. */
void dump_count(struct dump *dump);
uint64_t dump_first_time(struct dump *dump);

/* A ring's next record, or NULL if it is missing. merge_take() can take it out of turn. */
static inline const struct cw_slot *merge_peek(const struct cursor *cursor)
{
	return cursor->left && !cursor->after_hole ? &cursor->slots[cursor->left - 1] : NULL;
}

void merge_refill(struct merge *merge, struct cursor *cursor);

static inline void merge_take(struct merge *merge, struct cursor *cursor, struct record *record)
{
	cursor->left--;
	cursor->number++;
	record->slot = cursor->slots[cursor->left];
	record->thread = cursor->threads[cursor->left];
	record->doubt = cursor->doubts[cursor->left];
	record->from = cursor;
	record->after_hole = cursor->after_hole;
	cursor->after_hole = false;
	if (!cursor->left)
		merge_refill(merge, cursor);
}

#endif
