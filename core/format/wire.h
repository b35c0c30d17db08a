/* wire.h: the parts of the dump encoding that the library and the host tool both run. */
#ifndef CW_FORMAT_WIRE_H
#define CW_FORMAT_WIRE_H

#include <callwake/format.h>

#define CW_BASE64_DIGITS     "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#define CW_CHUNK_LENGTH_SIZE 2
#define CW_CHUNK_CRC_SIZE    4

/* The type of a note that is only on the wire: the exits that follow took the path in its value. */
#define CW_WIRE_PATH 63

#define CW_RECENT_SITES 64
#define CW_OPEN_EXITS	32

struct cw_recent {
	uint32_t site;
	uint32_t caller;
};

/*
 * What both ends have learnt from a chunk's records so far. Records run from new to old, so an
 * exit comes first and foretells its entry. A site here is a slot's what >> 2.
 */
struct cw_predictor {
	size_t depth;
	uint32_t previous_site;
	uint32_t path;
	uint32_t open[CW_OPEN_EXITS];
	/* A sender need not use these, and then need not keep them. */
	struct cw_recent recent[CW_DENSE_DUMPS ? CW_RECENT_SITES : 1];
};

static inline unsigned cw_recent_index(uint32_t site)
{
	return CW_DENSE_DUMPS ? site * 0x9e3779b1u >> 26 : 0;
}

static inline void cw_predictor_reset(struct cw_predictor *predictor)
{
	for (size_t i = 0; CW_DENSE_DUMPS && i < CW_RECENT_SITES; i++) {
		predictor->recent[i].site = 0;
		predictor->recent[i].caller = 0;
	}
	predictor->depth = 0;
	predictor->previous_site = 0;
	predictor->path = CW_PATH_PLAIN;
}

/* The site of the exit that is waiting `up` levels above the innermost, if one is. */
static inline uint32_t cw_predictor_open_site(const struct cw_predictor *predictor, size_t up)
{
	if (up >= predictor->depth)
		return predictor->previous_site;
	return predictor->open[(predictor->depth - 1 - up) % CW_OPEN_EXITS];
}

/* Callers are sent as a distance from this: the likely parent of the record being coded. */
static inline uint32_t cw_predictor_caller_base(const struct cw_predictor *predictor,
						enum cw_code code, unsigned site_shift)
{
	return cw_predictor_open_site(predictor, CW_DENSE_DUMPS && code == CW_CODE_ENTRY_PAIRED)
	       << (2 - site_shift);
}

static inline void cw_predictor_learn(struct cw_predictor *predictor, const struct cw_slot *slot)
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

static inline uint32_t cw_zigzag(uint32_t difference)
{
	return difference << 1 ^ (0 - (difference >> 31));
}

static inline uint64_t cw_zigzag_wide(uint64_t value)
{
	return value << 1 ^ (0 - (value >> 63));
}

static inline uint32_t cw_unzigzag(uint32_t number)
{
	return number >> 1 ^ (0 - (number & 1));
}

#endif
