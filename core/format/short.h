/*
 * short.h: how a microcontroller keeps records in slots of 8 bytes.
 *
 *           time                       what: 31..24  23..8           7     6..0
 *   head    the counter, or a value    lap           the record's    tail  the record's
 *   tail    `detail`, or its high half lap           its top byte    0     CW_NOTE_TAIL
 *
 * A call, entry or exit is a head alone. It keeps 24 bits of its site word, and no caller. A note
 * that does not fit in a head has a tail, which counts as a record and reads as an empty one.
 *
 * A lock-free writer reserves its slot and then fills it. If it is interrupted in between, the slot
 * holds a record of another lap for a time, and the lap in its top byte gives that away.
 */
#ifndef CW_FORMAT_SHORT_H
#define CW_FORMAT_SHORT_H

#include <callwake/format.h>

#define CW_SHORT_WHAT_MASK ((1u << CW_SHORT_LAP_SHIFT) - 1)
#define CW_SHORT_HAS_TAIL  0x80u
#define CW_SHORT_TAIL	   (CW_NOTE_TAIL << 2 | CW_KIND_NOTE)
#define CW_SHORT_EMPTY	   (0xffu << 8 | CW_NOTE_WORD << 2 | CW_KIND_NOTE)
#define CW_SHORT_SPOILT	   (CW_NOTE_SPOILT << 2 | CW_KIND_NOTE)

/* What all slots of a ring leave out. */
struct cw_short_base {
	uint32_t site; /* the site word of the text's start */
	uint32_t time_flip;
};

/* Fills in both slots but for their lap, and returns how many of them the record needs. */
static inline unsigned cw_short_pack(const struct cw_slot *record, uint32_t time_flip,
				     struct cw_short_slot slots[2])
{
	bool has_time = cw_slot_has_time(record);
	uint32_t top = record->what >> CW_SHORT_LAP_SHIFT;

	slots[0].time = (uint32_t)record->time ^ (has_time ? time_flip : 0);
	slots[0].what = record->what & CW_SHORT_WHAT_MASK;
	slots[1].time = has_time ? record->detail : (uint32_t)(record->time >> 32);
	slots[1].what = top << 8 | CW_SHORT_TAIL;
	if (cw_slot_kind(record) != CW_KIND_NOTE || !(slots[1].time | top))
		return 1;
	slots[0].what |= CW_SHORT_HAS_TAIL;
	return 2;
}

static inline bool cw_short_is_of_lap(const struct cw_short_slot *slot, uint32_t lap)
{
	return slot->what >> CW_SHORT_LAP_SHIFT == (uint8_t)lap;
}

/* `next` is the slot that follows `head` in the ring, whatever it holds. */
static inline struct cw_slot cw_short_unpack(const struct cw_short_slot *head,
					     const struct cw_short_slot *next,
					     struct cw_short_base base)
{
	struct cw_slot record = { head->time ^ base.time_flip, head->what & CW_SHORT_WHAT_MASK, 0 };

	if (cw_slot_kind(&record) != CW_KIND_NOTE) {
		record.what = base.site + ((record.what - base.site) & CW_SHORT_WHAT_MASK);
		return record;
	}
	if (cw_slot_is_note(&record, CW_NOTE_TAIL))
		return (struct cw_slot){ .what = CW_SHORT_EMPTY };
	if (record.what & CW_SHORT_HAS_TAIL) {
		if ((uint8_t)next->what != CW_SHORT_TAIL)
			return (struct cw_slot){ .what = CW_SHORT_SPOILT };
		record.what += (next->what >> 8 << CW_SHORT_LAP_SHIFT) - CW_SHORT_HAS_TAIL;
		record.detail = next->time;
	}
	if (!cw_slot_has_time(&record))
		return (struct cw_slot){ (uint64_t)record.detail << 32 | head->time, record.what,
					 0 };
	return record;
}

#endif
