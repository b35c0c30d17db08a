/* wire.c: the checksum and the record predictor. */
#include "format/wire.h"

#define CRC_BIT(crc)	((crc) >> 1 ^ ((crc) & 1 ? 0xedb88320u : 0))
#define CRC_NIBBLE(crc) CRC_BIT(CRC_BIT(CRC_BIT(CRC_BIT(crc##u))))

/* The CRC-32 of zlib and Ethernet. The table makes it four times as fast, and twice as large. */
uint32_t cw_crc32(const uint8_t *bytes, size_t size)
{
	static const uint32_t table[16] = {
		CRC_NIBBLE(0),	CRC_NIBBLE(1),	CRC_NIBBLE(2),	CRC_NIBBLE(3),
		CRC_NIBBLE(4),	CRC_NIBBLE(5),	CRC_NIBBLE(6),	CRC_NIBBLE(7),
		CRC_NIBBLE(8),	CRC_NIBBLE(9),	CRC_NIBBLE(10), CRC_NIBBLE(11),
		CRC_NIBBLE(12), CRC_NIBBLE(13), CRC_NIBBLE(14), CRC_NIBBLE(15),
	};
	uint32_t crc = UINT32_MAX;

	for (size_t i = 0; i < size; i++) {
		crc ^= bytes[i];
		for (unsigned bits = 0; bits < 8; bits += CW_DENSE_DUMPS ? 4 : 1)
			crc = CW_DENSE_DUMPS ? crc >> 4 ^ table[crc & 15] : CRC_BIT(crc);
	}
	return ~crc;
}

void cw_predictor_reset(struct cw_predictor *predictor)
{
	for (size_t i = 0; CW_DENSE_DUMPS && i < CW_RECENT_SITES; i++) {
		predictor->recent[i].site = 0;
		predictor->recent[i].caller = 0;
	}
	predictor->depth = 0;
	predictor->previous_site = 0;
}

uint32_t cw_predictor_open_site(const struct cw_predictor *predictor, size_t up)
{
	if (up >= predictor->depth)
		return predictor->previous_site;
	return predictor->open[(predictor->depth - 1 - up) % CW_OPEN_EXITS];
}

uint32_t cw_predictor_caller_base(const struct cw_predictor *predictor, enum cw_code code,
				  unsigned site_shift)
{
	return cw_predictor_open_site(predictor, code == CW_CODE_ENTRY_PAIRED) << (2 - site_shift);
}

void cw_predictor_learn(struct cw_predictor *predictor, const struct cw_slot *slot)
{
	unsigned kind = cw_slot_kind(slot);
	uint32_t site = slot->what >> 2;
	struct cw_recent *recent = &predictor->recent[cw_recent_index(site)];

	if (kind == CW_KIND_NOTE)
		return;

	if (kind == CW_KIND_EXIT)
		predictor->open[predictor->depth++ % CW_OPEN_EXITS] = site;
	if (kind == CW_KIND_ENTRY && predictor->depth &&
	    cw_predictor_open_site(predictor, 0) == site)
		predictor->depth--;
	predictor->previous_site = site;

	if (CW_DENSE_DUMPS) {
		recent->site = site;
		if (kind != CW_KIND_EXIT)
			recent->caller = slot->detail;
	}
}
