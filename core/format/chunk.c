/* chunk.c: builds the lines of a dump. Each line can be checked and decoded alone. */
#include "format/chunk.h"
#include "format/wire.h"

#define DUMP_ID_MASK 0x1fffff /* three bytes on the wire */

void cw_chunks_start(struct cw_chunk *chunk, uint32_t dump_id, uint64_t sequence)
{
	chunk->dump_id = dump_id & DUMP_ID_MASK;
	chunk->sequence = sequence;
	chunk->size = 0;
}

static void put_byte(struct cw_chunk *chunk, uint64_t byte)
{
	chunk->bytes[chunk->size++] = (uint8_t)byte;
}

/* Seven bits a byte, low bits first. */
void cw_chunk_number(struct cw_chunk *chunk, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		put_byte(chunk, number | 0x80);
	put_byte(chunk, number);
}

void cw_chunk_numbers(struct cw_chunk *chunk, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		cw_chunk_number(chunk, numbers[i]);
}

void cw_chunk_bytes(struct cw_chunk *chunk, const void *bytes, size_t size)
{
	cw_chunk_number(chunk, size);
	__builtin_memcpy(chunk->bytes + chunk->size, bytes, size);
	chunk->size += size;
}

void cw_chunk_begin(struct cw_chunk *chunk, enum cw_chunk_type type)
{
	cw_chunk_send(chunk);
	chunk->type = type;
	chunk->size = CW_CHUNK_LENGTH_SIZE;
	CW_CHUNK_NUMBERS(chunk, CW_DUMP_VERSION, chunk->dump_id, chunk->sequence++, type);
	cw_predictor_reset(&chunk->predictor);
}

bool cw_chunk_continue(struct cw_chunk *chunk, enum cw_chunk_type type, size_t room)
{
	if (chunk->size && chunk->type == type && cw_chunk_has_room(chunk, room))
		return false;
	cw_chunk_begin(chunk, type);
	return true;
}

static void put_little_endian(uint8_t *to, uint32_t number, size_t size)
{
	for (; size; size--, number >>= 8)
		*to++ = (uint8_t)number;
}

/* Base64 without padding. The last digit may take bits of the byte after `size`, which is 0. */
static char *put_base64(char *text, const uint8_t *bytes, size_t size)
{
	for (size_t bit = 0; bit < 8 * size; bit += 6) {
		unsigned pair = (unsigned)bytes[bit / 8] << 8 | bytes[bit / 8 + 1];

		*text++ = CW_BASE64_DIGITS[pair >> (10 - bit % 8) & 63];
	}
	return text;
}

void cw_chunk_send(struct cw_chunk *chunk)
{
	size_t size = chunk->size;
	size_t total = size + CW_CHUNK_CRC_SIZE;
	char *end;

	if (!size)
		return;
	chunk->size = 0;
	put_little_endian(chunk->bytes, (uint32_t)total, CW_CHUNK_LENGTH_SIZE);
	put_little_endian(chunk->bytes + size, cw_crc32(chunk->bytes, size), CW_CHUNK_CRC_SIZE + 1);

	__builtin_memcpy(chunk->line, CW_CHUNK_OPEN, sizeof(CW_CHUNK_OPEN) - 1);
	end = put_base64(chunk->line + sizeof(CW_CHUNK_OPEN) - 1, chunk->bytes, total);
	*end++ = CW_CHUNK_CLOSE;
	*end++ = '\n';
	if (chunk->before_line)
		chunk->before_line();
	chunk->write(chunk->line, (size_t)(end - chunk->line));
}

static bool is_recent(const struct cw_predictor *predictor, uint32_t site)
{
	return CW_DENSE_DUMPS && predictor->recent[cw_recent_index(site)].site == site;
}

static enum cw_code choose_code(const struct cw_predictor *predictor, const struct cw_slot *slot)
{
	uint32_t site = slot->what >> 2;
	bool same_caller =
		CW_DENSE_DUMPS && predictor->recent[cw_recent_index(site)].caller == slot->detail;

	switch (cw_slot_kind(slot)) {
	case CW_KIND_CALL:
		return is_recent(predictor, site) && same_caller ? CW_CODE_CALL_RECENT
								 : CW_CODE_CALL;
	case CW_KIND_EXIT:
		return is_recent(predictor, site) ? CW_CODE_EXIT_RECENT : CW_CODE_EXIT;
	case CW_KIND_ENTRY:
		if (!CW_DENSE_DUMPS || cw_predictor_open_site(predictor, 0) != site)
			return CW_CODE_ENTRY;
		return same_caller ? CW_CODE_ENTRY_PREDICTED : CW_CODE_ENTRY_PAIRED;
	default:
		return CW_CODE_NOTE;
	}
}

void cw_chunk_record(struct cw_chunk *chunk, const struct cw_slot *slot, uint64_t ticks,
		     unsigned site_shift)
{
	struct cw_predictor *predictor = &chunk->predictor;
	enum cw_code code = choose_code(predictor, slot);
	uint32_t site = slot->what >> 2;
	uint32_t caller = slot->detail - cw_predictor_caller_base(predictor, code, site_shift);

	/* There is none to send, and 0 is the shortest thing to send in its place. */
	if (CW_MICROCONTROLLER)
		caller = 0;
	if (CW_CONSOLE && cw_slot_kind(slot) == CW_KIND_EXIT && slot->detail != predictor->path) {
		predictor->path = slot->detail;
		CW_CHUNK_NUMBERS(chunk, CW_CODE_NOTE, slot->detail % CW_PATHS << 6 | CW_WIRE_PATH);
	}
	cw_chunk_number(chunk, ticks << CW_CODE_BITS | code);
	if (code == CW_CODE_NOTE) {
		cw_chunk_number(chunk, site);
		cw_chunk_number(chunk,
				cw_slot_has_time(slot) ? slot->detail : cw_zigzag_wide(slot->time));
		return;
	}

	if (!CW_DENSE_DUMPS || code == CW_CODE_EXIT || code == CW_CODE_ENTRY ||
	    code == CW_CODE_CALL)
		cw_chunk_number(chunk, cw_zigzag(site - predictor->previous_site));
	if (code == CW_CODE_ENTRY || code == CW_CODE_ENTRY_PAIRED || code == CW_CODE_CALL)
		cw_chunk_number(chunk, cw_zigzag(caller));
	if (CW_DENSE_DUMPS && (code == CW_CODE_EXIT_RECENT || code == CW_CODE_CALL_RECENT))
		cw_chunk_number(chunk, cw_recent_index(site));
	cw_predictor_learn(predictor, slot);
}
