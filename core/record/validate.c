/* validate.c: checks a header, rings and names that nothing has looked after. */
#include "base/header.h"
#include "record/reader.h"
#include "record/validate.h"

#define MAX_RINGS  4096
#define NEIGHBOURS 16 /* on each side: twice the slots of the longest cache line */

bool cw_header_is_valid(const struct cw_header *header)
{
	const struct cw_identity *is = &header->is;

	return is->magic == CW_HEADER_MAGIC && is->layout_version == CW_LAYOUT_VERSION &&
	       header->crc == cw_crc32((const uint8_t *)is, sizeof(*is)) &&
	       is->ring_count <= MAX_RINGS && is->build_id_size <= CW_MAX_BUILD_ID &&
	       cw_header_size(is) <= is->size;
}

bool cw_ring_is_valid(const struct cw_ring *ring)
{
	uintptr_t start = (uintptr_t)ring->start;
	uintptr_t next = (uintptr_t)ring->next;
	uintptr_t end = (uintptr_t)ring->end;

	return start <= next && next <= end && (start | next | end) % CW_SLOT_SIZE == 0 &&
	       ring->lane < CW_LANES && (start < end || !ring->laps) && ring->laps <= UINT32_MAX &&
	       ring->notes <= cw_ring_newest_end(ring) + ring->dropped + ring->changes % 2 +
				      cw_ring_spoilt_by_words(ring);
}

bool cw_ring_is_inside(const struct cw_ring *ring, const struct cw_header *header)
{
	return (uintptr_t)ring->start >= header->is.address + cw_header_size(&header->is) &&
	       (uintptr_t)ring->end <= header->is.address + header->is.size;
}

/* The records around one. Their times ascend, give or take a read that came out of order. */
struct neighbourhood {
	const struct cw_ring *ring;
	uint64_t slack;
	unsigned clock_bits;
	uint64_t number;
	uint64_t first;
	uint64_t end;
};

static struct neighbourhood around(struct neighbourhood near, uint64_t number)
{
	near.number = number;
	near.first = cw_ring_oldest(near.ring);
	near.end = cw_ring_newest_end(near.ring);
	if (number - near.first > NEIGHBOURS)
		near.first = number - NEIGHBOURS;
	if (near.end - number > NEIGHBOURS)
		near.end = number + NEIGHBOURS + 1;
	return near;
}

static bool is_out_of_order(const struct neighbourhood *near, uint64_t other)
{
	const struct cw_slot *older =
		cw_ring_at(near->ring, other < near->number ? other : near->number);
	const struct cw_slot *newer =
		cw_ring_at(near->ring, other < near->number ? near->number : other);

	return cw_slot_has_time(older) && cw_slot_has_time(newer) &&
	       cw_ticks_apart(older->time, newer->time + near->slack, near->clock_bits) < 0;
}

static unsigned count_conflicts(struct neighbourhood near)
{
	unsigned conflicts = 0;

	for (uint64_t other = near.first; other < near.end; other++)
		conflicts += is_out_of_order(&near, other);
	return conflicts;
}

/*
 * Slots have no checksum, so a stale or decayed one shows only by its time. Of two records that
 * are out of order, the one that conflicts with more of its neighbours is to blame.
 */
bool cw_record_is_valid(const struct cw_header *header, const struct cw_ring *ring, uint64_t number)
{
	const struct neighbourhood all = { .ring = ring,
					   .slack = header->is.clock_hz / 100000 + 1,
					   .clock_bits = header->clock_bits };
	const struct cw_slot *slot = cw_ring_at(ring, number);
	struct neighbourhood near = around(all, number);
	unsigned conflicts = count_conflicts(near);

	for (uint64_t other = near.first; conflicts && other < near.end; other++) {
		if (is_out_of_order(&near, other) &&
		    count_conflicts(around(all, other)) <= conflicts)
			return false;
	}
	return cw_slot_kind(slot) != CW_KIND_NOTE || cw_note_type(slot) <= CW_NOTE_WORD ||
	       (cw_note_type(slot) > CW_NOTE_SPOILT && cw_note_type(slot) < CW_NOTE_TYPES);
}

bool cw_names_are_valid(const struct cw_names *names, size_t size)
{
	uint32_t previous = 0;

	if (!names || (uintptr_t)names % sizeof(uint32_t) || size <= sizeof(*names) ||
	    names->magic != CW_NAMES_MAGIC || ((const char *)names)[size - 1] ||
	    names->count > (size - sizeof(*names)) / sizeof(struct cw_name))
		return false;
	cw_for_each_name(names, name) {
		if (name->name >= size || name->file >= size || name->offset < previous ||
		    name->sorted >= names->count)
			return false;
		previous = name->offset;
	}
	return true;
}
