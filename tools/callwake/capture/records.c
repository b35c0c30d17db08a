/* records.c: the inverse of cw_chunk_record(). */
#include "capture/dump.h"
#include "format/wire.h"

static uint32_t read_difference(struct reader *reader, uint32_t base)
{
	return base + cw_unzigzag((uint32_t)read_number(reader));
}

static uint32_t read_site(struct reader *reader, const struct cw_predictor *predictor,
			  enum cw_code code)
{
	switch (code) {
	case CW_CODE_EXIT_RECENT:
	case CW_CODE_CALL_RECENT:
		return predictor->recent[read_number(reader) % CW_RECENT_SITES].site;
	case CW_CODE_ENTRY_PAIRED:
	case CW_CODE_ENTRY_PREDICTED:
		return cw_predictor_open_site(predictor, 0);
	case CW_CODE_NOTE:
		return (uint32_t)read_number(reader);
	default:
		return read_difference(reader, predictor->previous_site);
	}
}

static uint32_t read_detail(struct reader *reader, const struct cw_predictor *predictor,
			    enum cw_code code, uint32_t site, unsigned site_shift)
{
	switch (code) {
	case CW_CODE_EXIT:
	case CW_CODE_EXIT_RECENT:
		return predictor->path;
	case CW_CODE_ENTRY_PREDICTED:
	case CW_CODE_CALL_RECENT:
		return predictor->recent[cw_recent_index(site)].caller;
	default:
		return read_difference(reader,
				       cw_predictor_caller_base(predictor, code, site_shift));
	}
}

/* Returns false for one that is only on the wire. */
static bool read_note(struct reader *reader, struct cw_predictor *predictor, struct cw_slot *slot)
{
	uint64_t number;

	if (cw_note_type(slot) == CW_WIRE_PATH) {
		predictor->path = cw_note_value(slot) % CW_PATHS;
		return false;
	}
	number = read_number(reader);
	slot->detail = cw_slot_has_time(slot) ? (uint32_t)number : 0;
	if (!cw_slot_has_time(slot))
		slot->time = number >> 1 ^ (0 - (number & 1));
	return true;
}

size_t decode_records(const struct dump *dump, const struct block *block, struct cw_slot *slots,
		      uint32_t *thread)
{
	static const uint8_t kind_of[] = {
		[CW_CODE_EXIT] = CW_KIND_EXIT,
		[CW_CODE_EXIT_RECENT] = CW_KIND_EXIT,
		[CW_CODE_ENTRY] = CW_KIND_ENTRY,
		[CW_CODE_ENTRY_PAIRED] = CW_KIND_ENTRY,
		[CW_CODE_ENTRY_PREDICTED] = CW_KIND_ENTRY,
		[CW_CODE_CALL] = CW_KIND_CALL,
		[CW_CODE_CALL_RECENT] = CW_KIND_CALL,
		[CW_CODE_NOTE] = CW_KIND_NOTE,
	};
	unsigned site_shift = dump->image->isa->site_shift;
	uint8_t room[CW_CHUNK_MAX];
	struct reader reader = chunk_body(block->chunk, room);
	struct cw_predictor predictor;
	size_t count = 0;
	uint64_t time;

	/* The CPU, the lane and the end are known. */
	for (int field = 0; field < 3; field++)
		read_number(&reader);
	*thread = read_number(&reader) & CW_THREAD_ID_MASK;
	time = read_number(&reader);
	cw_predictor_reset(&predictor);
	while (reader.next < reader.end && count < CW_CHUNK_MAX) {
		uint64_t head = read_number(&reader);
		enum cw_code code = head % (1 << CW_CODE_BITS);
		uint32_t site = read_site(&reader, &predictor, code);
		struct cw_slot *slot = &slots[count];

		time -= head >> CW_CODE_BITS;
		slot->time = time;
		slot->what = site << 2 | kind_of[code];
		if (code == CW_CODE_NOTE) {
			count += read_note(&reader, &predictor, slot);
			continue;
		}
		slot->detail = read_detail(&reader, &predictor, code, site, site_shift);
		cw_predictor_learn(&predictor, slot);
		count++;
	}
	return reader.overrun || reader.next < reader.end ? 0 : count;
}
