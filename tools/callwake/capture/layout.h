/*
 * layout.h: where the library's structures keep their fields, in the memory of a target.
 * The host never casts what it reads to a structure of its own, whose widths may differ.
 */
#ifndef CAPTURE_LAYOUT_H
#define CAPTURE_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Each group begins with a structure, whose width is its size. Those of SYSTEM, CPU and THREAD end
 * at the last field that the host reads. In memory, a HEADER is followed by its RINGs and
 * KEPT_NAMEs, and TALLIES by each TALLY. A field that a version lacks has no width, and reads as 0.
 */
enum field {
	HEADER,
	HEADER_IDENTITY,
	HEADER_MAGIC,
	HEADER_VERSION,
	HEADER_SITE_SHIFT,
	HEADER_ADDRESS,
	HEADER_SIZE,
	HEADER_BOOT,
	HEADER_CLOCK_HZ,
	HEADER_TEXT_START,
	HEADER_SYSTEM,
	HEADER_RING_COUNT,
	HEADER_NAME_COUNT,
	HEADER_BUILD_ID_SIZE,
	HEADER_BUILD_ID,
	HEADER_CRC,
	HEADER_CLOCK_BITS,
	HEADER_COSTS, /* 32-bit words on every target */

	RING,
	RING_NEXT,
	RING_TALLIES,
	RING_START,
	RING_END,
	RING_LAPS,
	RING_DROPPED,
	RING_NOTES,
	RING_CHANGES,
	RING_THREAD,
	RING_CPU,
	RING_LANE,
	RING_IN_USE,
	RING_UNHOOKED,
	RING_HAS_WORDS,
	RING_HAS_LAPS,
	RING_TURNS, /* this and the next two are only a microcontroller's */
	RING_MISSED,
	RING_TIME_FLIP,

	SLOT,
	SLOT_TIME,
	SLOT_WHAT,
	SLOT_DETAIL,

	KEPT_NAME,
	KEPT_NAME_ID,
	KEPT_NAME_TEXT,

	SYSTEM,
	SYSTEM_HEADER,
	SYSTEM_CPUS,
	SYSTEM_THREADS,
	SYSTEM_MAPPINGS,
	SYSTEM_TEXT_RECORDS,
	SYSTEM_TEXT_COUNT,
	SYSTEM_PROFILE_BEGAN, /* only in version 1 */
	SYSTEM_RATES,
	SYSTEM_FLAGS,
	SYSTEM_PROFILE_EPOCH,
	SYSTEM_PROFILE_FIRST_EPOCH,
	SYSTEM_PROFILE_CUT_AT,

	RATES,
	RATES_COUNT,
	RATES_EARLIER, /* 64-bit words on every target */

	CPU,
	CPU_THREAD,
	CPU_NEXT,
	CPU_ID,
	CPU_ONLINE,
	CPU_SKEW,

	THREAD,
	THREAD_TOP,
	THREAD_BOTTOM,
	THREAD_NEXT,
	THREAD_ID,
	THREAD_TRAP_DEPTH,
	THREAD_REMEMBERED,
	THREAD_NAME,
	THREAD_ACCOUNTED,
	THREAD_PROFILE_OVERHEAD,
	THREAD_PROFILE_EPOCH,
	THREAD_LEFT_AT,

	FRAME,
	FRAME_SITE,
	FRAME_CALLER,
	FRAME_SP,
	FRAME_DATA,

	TALLIES,
	TALLIES_SIZE,
	TALLIES_LOST,
	TALLIES_UNHOOKED,
	TALLIES_INSIDE_COST,
	TALLIES_CALL_COST,

	TALLY,
	TALLY_SITE,
	TALLY_UNTIMED,
	TALLY_TIMED,
	TALLY_TOTAL,
	TALLY_SELF,
	TALLY_SHORTEST,
	TALLY_LONGEST,
	TALLY_INTERRUPTED,
	TALLY_SWITCHED_OUT,
	TALLY_OVERHEAD,
	TALLY_NESTED,
	TALLY_OPEN,

	MAPPING,
	MAPPING_NAMES,
	MAPPING_NAMES_SIZE,
	MAPPING_NAME,
	MAPPING_START,
	MAPPING_SINCE,
	MAPPING_UNTIL,

	TEXT,
	TEXT_ADDRESS,
	TEXT_BEFORE,
	TEXT_AFTER,
	TEXT_TYPE,
	TEXT_SIZE,

	FIELDS
};

struct extent {
	uint16_t offset;
	uint16_t width;
};

struct layout {
	uint32_t version;
	size_t word_size;
	const struct extent *fields; /* by enum field */
};

/* The newest. Dies if there is none for addresses of that many bytes. */
const struct layout *layout_for(size_t word_size);

static inline size_t size_of(const struct layout *layout, enum field field)
{
	return layout->fields[field].width;
}

/* The bytes of a structure, or of an array of them, as they were in the target. */
struct copy {
	const struct layout *layout;
	const uint8_t *bytes;
};

static inline const uint8_t *bytes_in(struct copy copy, enum field field)
{
	return copy.bytes + copy.layout->fields[field].offset;
}

/* Steps over so many structures of that kind. */
static inline struct copy skip(struct copy copy, enum field structure, size_t count)
{
	return (struct copy){ copy.layout, copy.bytes + count * size_of(copy.layout, structure) };
}

/* An integer or an address. Every target is little-endian. */
uint64_t number_in(struct copy copy, enum field field);

/* The layout that a header names, or NULL. Every version has the same one up to its CRC. */
const struct layout *layout_of(struct copy header);

/* With its rings and names. */
uint64_t whole_header_size(struct copy header);
bool is_valid_header(struct copy header);

#endif
