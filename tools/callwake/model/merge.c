/* merge.c: the records of all rings, oldest first, decoding one chunk per ring at a time. */
#include <glib.h>

#include "base/array.h"
#include "base/message.h"
#include "model/merge.h"

static void count_block(struct dump *dump, const struct cursor *cursor)
{
	if (!cursor->left) {
		warn("a line of the dump makes no sense; any events there count as lost");
		dump->damaged = true;
	}
	for (size_t i = 0; i < cursor->left; i++) {
		unsigned kind = cw_slot_kind(&cursor->slots[i]);

		cursor->ring->kept += cw_slot_is_event(&cursor->slots[i]);
		dump->has_entries |= kind == CW_KIND_ENTRY || kind == CW_KIND_EXIT;
		dump->exits[cursor->slots[i].detail % CW_PATHS] += kind == CW_KIND_EXIT;
	}
}

void merge_refill(struct merge *merge, struct cursor *cursor)
{
	struct dump *dump = merge->dump;
	const struct block *block;
	uint32_t thread;

	do {
		if (!cursor->blocks_left) {
			cursor->after_hole =
				cursor->number != cursor->ring->end || cursor->ring->dropped;
			return;
		}
		block = &g_array_index(cursor->ring->blocks, struct block, --cursor->blocks_left);
		cursor->left = decode_records(dump, block, cursor->slots, &thread);
		if (!dump->is_counted)
			count_block(dump, cursor);
	} while (!cursor->left);

	cursor->missing = block->end - cursor->left - cursor->number;
	cursor->after_hole = cursor->missing;
	cursor->number += cursor->missing;
	for (size_t i = 0; i < cursor->left; i++) {
		thread = cw_thread_before(&cursor->slots[i], thread) & CW_THREAD_ID_MASK;
		cursor->threads[i] = thread;
	}
	clock_convert(&merge->clock, cursor->ring, cursor->slots, cursor->doubts, cursor->left);
	if (++merge->blocks_done % 64 == 0)
		progress("decoding", merge->blocks_done, merge->block_count);
}

/* A word has no time. It comes first only if its record is gone, and is then passed over. */
static uint64_t next_time(const struct cursor *cursor)
{
	const struct cw_slot *slot = &cursor->slots[cursor->left - 1];

	return cw_slot_has_time(slot) ? slot->time : 0;
}

static bool is_earlier(const struct cursor *a, const struct cursor *b)
{
	uint64_t time = next_time(a);
	uint64_t other = next_time(b);

	return time != other ? time < other : a < b;
}

static void sift_down(struct merge *merge, size_t parent)
{
	struct cursor **heap = merge->heap;

	for (size_t child; (child = 2 * parent + 1) < merge->heap_size; parent = child) {
		struct cursor *moving = heap[parent];

		if (child + 1 < merge->heap_size && is_earlier(heap[child + 1], heap[child]))
			child++;
		if (is_earlier(moving, heap[child]))
			return;
		heap[parent] = heap[child];
		heap[child] = moving;
	}
}

void merge_begin(struct merge *merge, struct dump *dump)
{
	*merge = (struct merge){
		.dump = dump,
		.cursors = g_new0(struct cursor, dump->rings->len),
		.heap = g_new(struct cursor *, dump->rings->len),
	};
	clock_begin(&merge->clock, dump);
	array_for_each(struct ring, ring, dump->rings) {
		struct cursor *cursor = &merge->cursors[ring->index];

		cursor->ring = ring;
		cursor->blocks_left = ring->blocks->len;
		merge->block_count += cursor->blocks_left;
		merge_refill(merge, cursor);
		if (cursor->left)
			merge->heap[merge->heap_size++] = cursor;
	}
	for (size_t i = merge->heap_size; i-- > 0;)
		sift_down(merge, i);
}

bool merge_next(struct merge *merge, struct record *record)
{
	const struct cw_slot *next = merge->heap_size ? merge_peek(merge->heap[0]) : NULL;

	if (merge->heap_size && !merge->heap[0]->left)
		merge->heap[0] = merge->heap[--merge->heap_size];
	if (!merge->heap_size)
		return false;
	/* A stack stays with its call, whatever other CPUs did meanwhile. */
	if (merge->heap_size > 1 && (!next || !cw_slot_is_note(next, CW_NOTE_STACK)))
		sift_down(merge, 0);
	merge_take(merge, merge->heap[0], record);
	return true;
}

void merge_end(struct merge *merge)
{
	for (size_t i = 0; !merge->dump->is_counted && i < merge->dump->rings->len; i++) {
		while (merge->cursors[i].blocks_left)
			merge_refill(merge, &merge->cursors[i]);
	}
	merge->dump->is_counted = true;
	progress_end();
	clock_end(&merge->clock);
	g_free(merge->cursors);
	g_free(merge->heap);
}

uint64_t dump_first_time(struct dump *dump)
{
	struct record record = { .slot.time = 0 };
	struct merge merge;

	merge_begin(&merge, dump);
	while (merge_next(&merge, &record) && cw_slot_is_extra(&record.slot))
		record.slot.time = 0;
	merge_end(&merge);
	return record.slot.time;
}

void dump_count(struct dump *dump)
{
	struct merge merge;

	merge_begin(&merge, dump);
	merge_end(&merge);
}
