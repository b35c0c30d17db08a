/* wire.c: the checksum of a chunk. */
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
