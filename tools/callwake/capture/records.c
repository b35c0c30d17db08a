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
		return 0;
	case CW_CODE_ENTRY_PREDICTED:
	case CW_CODE_CALL_RECENT:
		return predictor->recent[cw_recent_index(site)].caller;
	case CW_CODE_NOTE:
		return (uint32_t)read_number(reader);
	default:
		return read_difference(reader,
				       cw_predictor_caller_base(predictor, code, site_shift));
	}
}

size_t decode_records(const struct block *block, unsigned site_shift, struct cw_slot *slots)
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
	struct reader reader = block->records;
	struct cw_predictor predictor;
	uint64_t time = block->time;
	size_t count = 0;

	cw_predictor_reset(&predictor);
	while (reader.next < reader.end && count < CW_CHUNK_MAX) {
		uint64_t head = read_number(&reader);
		enum cw_code code = head % (1 << CW_CODE_BITS);
		uint32_t site = read_site(&reader, &predictor, code);
		struct cw_slot *slot = &slots[count++];

		time -= head >> CW_CODE_BITS;
		slot->time = time;
		slot->what = site << 2 | kind_of[code];
		slot->detail = read_detail(&reader, &predictor, code, site, site_shift);
		cw_predictor_learn(&predictor, slot);
	}
	return reader.overrun || reader.next < reader.end ? 0 : count;
}
