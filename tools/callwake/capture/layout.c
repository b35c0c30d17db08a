/* layout.c: the offsets and widths of the library's structures, for each layout in use. */
#include "base/array.h"
#include "base/header.h"
#include "base/message.h"
#include "capture/layout.h"

#define MAX_RINGS 4096

/* Firmware with this layout has been released, so these numbers never change. */
static const struct extent version_1_64_bit[FIELDS] = {
	[HEADER] = { 0, 192 },
	[HEADER_IDENTITY] = { 0, 144 },
	[HEADER_MAGIC] = { 0, 8 },
	[HEADER_VERSION] = { 8, 4 },
	[HEADER_SITE_SHIFT] = { 12, 4 },
	[HEADER_ADDRESS] = { 16, 8 },
	[HEADER_SIZE] = { 24, 8 },
	[HEADER_BOOT] = { 32, 8 },
	[HEADER_CLOCK_HZ] = { 40, 8 },
	[HEADER_TEXT_START] = { 48, 8 },
	[HEADER_SYSTEM] = { 56, 8 },
	[HEADER_RING_COUNT] = { 64, 4 },
	[HEADER_NAME_COUNT] = { 68, 4 },
	[HEADER_BUILD_ID_SIZE] = { 72, 8 },
	[HEADER_BUILD_ID] = { 80, 64 },
	[HEADER_CRC] = { 144, 4 },

	[RING] = { 0, 192 },
	[RING_NEXT] = { 0, 8 },
	[RING_TALLIES] = { 16, 8 },
	[RING_START] = { 24, 8 },
	[RING_END] = { 32, 8 },
	[RING_LAPS] = { 40, 8 },
	[RING_DROPPED] = { 48, 8 },
	[RING_NOTES] = { 64, 8 },
	[RING_CHANGES] = { 80, 4 },
	[RING_THREAD] = { 84, 4 },
	[RING_CPU] = { 88, 4 },
	[RING_LANE] = { 92, 1 },
	[RING_IN_USE] = { 93, 1 },

	[SLOT] = { 0, 16 },
	[SLOT_TIME] = { 0, 8 },
	[SLOT_WHAT] = { 8, 4 },
	[SLOT_DETAIL] = { 12, 4 },

	[KEPT_NAME] = { 0, 24 },
	[KEPT_NAME_ID] = { 0, 4 },
	[KEPT_NAME_TEXT] = { 8, 16 },

	[SYSTEM] = { 0, 56 },
	[SYSTEM_HEADER] = { 0, 8 },
	[SYSTEM_CPUS] = { 8, 8 },
	[SYSTEM_THREADS] = { 16, 8 },
	[SYSTEM_MAPPINGS] = { 24, 8 },
	[SYSTEM_TEXT_RECORDS] = { 32, 8 },
	[SYSTEM_TEXT_COUNT] = { 40, 8 },
	[SYSTEM_PROFILE_BEGAN] = { 48, 8 },

	[CPU] = { 0, 53 },
	[CPU_THREAD] = { 8, 8 },
	[CPU_NEXT] = { 24, 8 },
	[CPU_ID] = { 48, 4 },
	[CPU_ONLINE] = { 52, 1 },

	[THREAD] = { 0, 248 },
	[THREAD_TOP] = { 0, 8 },
	[THREAD_BOTTOM] = { 40, 8 },
	[THREAD_NEXT] = { 48, 8 },
	[THREAD_ID] = { 56, 4 },
	[THREAD_TRAP_DEPTH] = { 68, 4 },
	[THREAD_REMEMBERED] = { 224, 8 },
	[THREAD_NAME] = { 232, 16 },

	[FRAME] = { 0, 32 },
	[FRAME_SITE] = { 0, 8 },
	[FRAME_CALLER] = { 8, 8 },
	[FRAME_SP] = { 16, 8 },
	[FRAME_DATA] = { 24, 8 },

	[TALLIES] = { 0, 24 },
	[TALLIES_SIZE] = { 8, 4 },
	[TALLIES_LOST] = { 16, 8 },

	[TALLY] = { 0, 64 },
	[TALLY_SITE] = { 0, 4 },
	[TALLY_UNTIMED] = { 4, 4 },
	[TALLY_TIMED] = { 8, 8 },
	[TALLY_TOTAL] = { 16, 8 },
	[TALLY_SELF] = { 24, 8 },
	[TALLY_SHORTEST] = { 32, 8 },
	[TALLY_LONGEST] = { 40, 8 },
	[TALLY_INTERRUPTED] = { 48, 8 },
	[TALLY_SWITCHED_OUT] = { 56, 8 },

	[MAPPING] = { 0, 64 },
	[MAPPING_NAMES] = { 0, 8 },
	[MAPPING_NAMES_SIZE] = { 8, 8 },
	[MAPPING_NAME] = { 16, 16 },
	[MAPPING_START] = { 32, 8 },
	[MAPPING_SINCE] = { 48, 8 },
	[MAPPING_UNTIL] = { 56, 8 },

	[TEXT] = { 0, 32 },
	[TEXT_ADDRESS] = { 0, 8 },
	[TEXT_BEFORE] = { 8, 8 },
	[TEXT_AFTER] = { 16, 8 },
	[TEXT_TYPE] = { 24, 4 },
	[TEXT_SIZE] = { 28, 4 },
};

static const struct extent version_2_64_bit[FIELDS] = {
	[HEADER] = { 0, 192 },
	[HEADER_IDENTITY] = { 0, 144 },
	[HEADER_MAGIC] = { 0, 8 },
	[HEADER_VERSION] = { 8, 4 },
	[HEADER_SITE_SHIFT] = { 12, 4 },
	[HEADER_ADDRESS] = { 16, 8 },
	[HEADER_SIZE] = { 24, 8 },
	[HEADER_BOOT] = { 32, 8 },
	[HEADER_CLOCK_HZ] = { 40, 8 },
	[HEADER_TEXT_START] = { 48, 8 },
	[HEADER_SYSTEM] = { 56, 8 },
	[HEADER_RING_COUNT] = { 64, 4 },
	[HEADER_NAME_COUNT] = { 68, 4 },
	[HEADER_BUILD_ID_SIZE] = { 72, 8 },
	[HEADER_BUILD_ID] = { 80, 64 },
	[HEADER_CRC] = { 144, 4 },
	[HEADER_CLOCK_BITS] = { 148, 4 },
	[HEADER_COSTS] = { 152, 40 },

	[RING] = { 0, 192 },
	[RING_NEXT] = { 8, 8 },
	[RING_TALLIES] = { 32, 8 },
	[RING_START] = { 40, 8 },
	[RING_END] = { 48, 8 },
	[RING_LAPS] = { 56, 8 },
	[RING_DROPPED] = { 64, 8 },
	[RING_NOTES] = { 0, 8 },
	[RING_CHANGES] = { 88, 4 },
	[RING_THREAD] = { 92, 4 },
	[RING_CPU] = { 96, 4 },
	[RING_LANE] = { 100, 1 },
	[RING_IN_USE] = { 101, 1 },
	[RING_UNHOOKED] = { 80, 8 },
	[RING_HAS_WORDS] = { 102, 1 },
	[RING_HAS_LAPS] = { 103, 1 },

	[SLOT] = { 0, 16 },
	[SLOT_TIME] = { 0, 8 },
	[SLOT_WHAT] = { 8, 4 },
	[SLOT_DETAIL] = { 12, 4 },

	[KEPT_NAME] = { 0, 24 },
	[KEPT_NAME_ID] = { 0, 4 },
	[KEPT_NAME_TEXT] = { 8, 16 },

	[SYSTEM] = { 0, 80 },
	[SYSTEM_HEADER] = { 0, 8 },
	[SYSTEM_CPUS] = { 8, 8 },
	[SYSTEM_THREADS] = { 16, 8 },
	[SYSTEM_MAPPINGS] = { 24, 8 },
	[SYSTEM_TEXT_RECORDS] = { 32, 8 },
	[SYSTEM_TEXT_COUNT] = { 40, 8 },
	[SYSTEM_RATES] = { 48, 8 },
	[SYSTEM_FLAGS] = { 56, 4 },
	[SYSTEM_PROFILE_EPOCH] = { 60, 4 },
	[SYSTEM_PROFILE_FIRST_EPOCH] = { 64, 4 },
	[SYSTEM_PROFILE_CUT_AT] = { 72, 8 },

	[RATES] = { 0, 104 },
	[RATES_COUNT] = { 0, 8 },
	[RATES_EARLIER] = { 8, 96 },

	[CPU] = { 0, 336 },
	[CPU_THREAD] = { 8, 8 },
	[CPU_NEXT] = { 96, 8 },
	[CPU_ID] = { 120, 4 },
	[CPU_ONLINE] = { 124, 1 },
	[CPU_SKEW] = { 328, 8 },

	[THREAD] = { 0, 192 },
	[THREAD_TOP] = { 24, 8 },
	[THREAD_BOTTOM] = { 88, 8 },
	[THREAD_NEXT] = { 96, 8 },
	[THREAD_ID] = { 104, 4 },
	[THREAD_TRAP_DEPTH] = { 120, 4 },
	[THREAD_REMEMBERED] = { 168, 8 },
	[THREAD_NAME] = { 176, 16 },
	[THREAD_ACCOUNTED] = { 48, 8 },
	[THREAD_PROFILE_OVERHEAD] = { 56, 8 },
	[THREAD_PROFILE_EPOCH] = { 124, 4 },
	[THREAD_LEFT_AT] = { 160, 8 },

	[FRAME] = { 0, 32 },
	[FRAME_SITE] = { 0, 8 },
	[FRAME_CALLER] = { 8, 8 },
	[FRAME_SP] = { 16, 8 },
	[FRAME_DATA] = { 24, 8 },

	[TALLIES] = { 0, 88 },
	[TALLIES_SIZE] = { 8, 8 },
	[TALLIES_LOST] = { 72, 8 },
	[TALLIES_UNHOOKED] = { 80, 8 },
	[TALLIES_INSIDE_COST] = { 16, 8 },
	[TALLIES_CALL_COST] = { 24, 8 },

	[TALLY] = { 0, 88 },
	[TALLY_SITE] = { 0, 4 },
	[TALLY_UNTIMED] = { 4, 4 },
	[TALLY_TIMED] = { 8, 8 },
	[TALLY_TOTAL] = { 40, 8 },
	[TALLY_SELF] = { 16, 8 },
	[TALLY_SHORTEST] = { 24, 8 },
	[TALLY_LONGEST] = { 32, 8 },
	[TALLY_INTERRUPTED] = { 72, 8 },
	[TALLY_SWITCHED_OUT] = { 80, 8 },
	[TALLY_OVERHEAD] = { 48, 8 },
	[TALLY_NESTED] = { 56, 8 },
	[TALLY_OPEN] = { 64, 8 },

	[MAPPING] = { 0, 64 },
	[MAPPING_NAMES] = { 0, 8 },
	[MAPPING_NAMES_SIZE] = { 8, 8 },
	[MAPPING_NAME] = { 16, 16 },
	[MAPPING_START] = { 32, 8 },
	[MAPPING_SINCE] = { 48, 8 },
	[MAPPING_UNTIL] = { 56, 8 },

	[TEXT] = { 0, 32 },
	[TEXT_ADDRESS] = { 0, 8 },
	[TEXT_BEFORE] = { 8, 8 },
	[TEXT_AFTER] = { 16, 8 },
	[TEXT_TYPE] = { 24, 4 },
	[TEXT_SIZE] = { 28, 4 },
};

static const struct extent version_2_32_bit[FIELDS] = {
	[HEADER] = { 0, 192 },
	[HEADER_IDENTITY] = { 0, 144 },
	[HEADER_MAGIC] = { 0, 8 },
	[HEADER_VERSION] = { 8, 4 },
	[HEADER_SITE_SHIFT] = { 12, 4 },
	[HEADER_ADDRESS] = { 16, 8 },
	[HEADER_SIZE] = { 24, 8 },
	[HEADER_BOOT] = { 32, 8 },
	[HEADER_CLOCK_HZ] = { 40, 8 },
	[HEADER_TEXT_START] = { 48, 8 },
	[HEADER_SYSTEM] = { 56, 8 },
	[HEADER_RING_COUNT] = { 64, 4 },
	[HEADER_NAME_COUNT] = { 68, 4 },
	[HEADER_BUILD_ID_SIZE] = { 72, 8 },
	[HEADER_BUILD_ID] = { 80, 64 },
	[HEADER_CRC] = { 144, 4 },
	[HEADER_CLOCK_BITS] = { 148, 4 },
	[HEADER_COSTS] = { 152, 40 },

	[RING] = { 0, 192 },
	[RING_NEXT] = { 8, 4 },
	[RING_TALLIES] = { 40, 4 },
	[RING_START] = { 44, 4 },
	[RING_END] = { 48, 4 },
	[RING_LAPS] = { 56, 8 },
	[RING_DROPPED] = { 64, 8 },
	[RING_NOTES] = { 24, 8 },
	[RING_CHANGES] = { 88, 4 },
	[RING_THREAD] = { 92, 4 },
	[RING_CPU] = { 96, 4 },
	[RING_LANE] = { 100, 1 },
	[RING_IN_USE] = { 101, 1 },
	[RING_UNHOOKED] = { 80, 8 },
	[RING_HAS_WORDS] = { 102, 1 },
	[RING_HAS_LAPS] = { 103, 1 },
	[RING_TURNS] = { 4, 4 },
	[RING_MISSED] = { 16, 4 },
	[RING_TIME_FLIP] = { 20, 4 },

	[SLOT] = { 0, 8 },
	[SLOT_TIME] = { 0, 4 },
	[SLOT_WHAT] = { 4, 4 },

	[KEPT_NAME] = { 0, 24 },
	[KEPT_NAME_ID] = { 0, 4 },
	[KEPT_NAME_TEXT] = { 8, 16 },

	[SYSTEM] = { 0, 48 },
	[SYSTEM_HEADER] = { 0, 4 },
	[SYSTEM_CPUS] = { 4, 4 },
	[SYSTEM_THREADS] = { 8, 4 },
	[SYSTEM_MAPPINGS] = { 12, 4 },
	[SYSTEM_TEXT_RECORDS] = { 16, 4 },
	[SYSTEM_TEXT_COUNT] = { 20, 4 },
	[SYSTEM_RATES] = { 24, 4 },
	[SYSTEM_FLAGS] = { 28, 4 },
	[SYSTEM_PROFILE_EPOCH] = { 32, 4 },
	[SYSTEM_PROFILE_FIRST_EPOCH] = { 36, 4 },
	[SYSTEM_PROFILE_CUT_AT] = { 40, 8 },

	[RATES] = { 0, 104 },
	[RATES_COUNT] = { 0, 4 },
	[RATES_EARLIER] = { 8, 96 },

	[CPU] = { 0, 105 },
	[CPU_THREAD] = { 4, 4 },
	[CPU_NEXT] = { 88, 4 },
	[CPU_ID] = { 100, 4 },
	[CPU_ONLINE] = { 104, 1 },

	[THREAD] = { 0, 164 },
	[THREAD_TOP] = { 24, 4 },
	[THREAD_BOTTOM] = { 80, 4 },
	[THREAD_NEXT] = { 84, 4 },
	[THREAD_ID] = { 88, 4 },
	[THREAD_TRAP_DEPTH] = { 104, 4 },
	[THREAD_REMEMBERED] = { 144, 4 },
	[THREAD_NAME] = { 148, 16 },
	[THREAD_ACCOUNTED] = { 40, 8 },
	[THREAD_PROFILE_OVERHEAD] = { 48, 8 },
	[THREAD_PROFILE_EPOCH] = { 108, 4 },
	[THREAD_LEFT_AT] = { 136, 8 },

	[FRAME] = { 0, 16 },
	[FRAME_SITE] = { 0, 4 },
	[FRAME_CALLER] = { 4, 4 },
	[FRAME_SP] = { 8, 4 },
	[FRAME_DATA] = { 12, 4 },

	[TALLIES] = { 0, 88 },
	[TALLIES_SIZE] = { 8, 8 },
	[TALLIES_LOST] = { 72, 8 },
	[TALLIES_UNHOOKED] = { 80, 8 },
	[TALLIES_INSIDE_COST] = { 16, 8 },
	[TALLIES_CALL_COST] = { 24, 8 },

	[TALLY] = { 0, 88 },
	[TALLY_SITE] = { 0, 4 },
	[TALLY_UNTIMED] = { 4, 4 },
	[TALLY_TIMED] = { 8, 8 },
	[TALLY_TOTAL] = { 40, 8 },
	[TALLY_SELF] = { 16, 8 },
	[TALLY_SHORTEST] = { 24, 8 },
	[TALLY_LONGEST] = { 32, 8 },
	[TALLY_INTERRUPTED] = { 72, 8 },
	[TALLY_SWITCHED_OUT] = { 80, 8 },
	[TALLY_OVERHEAD] = { 48, 8 },
	[TALLY_NESTED] = { 56, 8 },
	[TALLY_OPEN] = { 64, 8 },

	[MAPPING] = { 0, 48 },
	[MAPPING_NAMES] = { 0, 4 },
	[MAPPING_NAMES_SIZE] = { 4, 4 },
	[MAPPING_NAME] = { 8, 16 },
	[MAPPING_START] = { 24, 4 },
	[MAPPING_SINCE] = { 32, 8 },
	[MAPPING_UNTIL] = { 40, 8 },

	[TEXT] = { 0, 32 },
	[TEXT_ADDRESS] = { 0, 8 },
	[TEXT_BEFORE] = { 8, 8 },
	[TEXT_AFTER] = { 16, 8 },
	[TEXT_TYPE] = { 24, 4 },
	[TEXT_SIZE] = { 28, 4 },
};

/* Newest first. */
static const struct layout layouts[] = {
	{ .version = 2, .word_size = 8, .fields = version_2_64_bit },
	{ .version = 2, .word_size = 4, .fields = version_2_32_bit },
	{ .version = 1, .word_size = 8, .fields = version_1_64_bit },
};

const struct layout *layout_for(size_t word_size)
{
	for (size_t i = 0; i < COUNT(layouts); i++) {
		if (layouts[i].word_size == word_size)
			return &layouts[i];
	}
	die("this callwake cannot read the memory of a %zu-bit target; give the firmware the "
	    "`dump` command",
	    8 * word_size);
}

uint64_t number_in(struct copy copy, enum field field)
{
	const uint8_t *bytes = bytes_in(copy, field);
	uint64_t number = 0;

	for (size_t i = size_of(copy.layout, field); i-- > 0;)
		number = number << 8 | bytes[i];
	return number;
}

const struct layout *layout_of(struct copy header)
{
	for (size_t i = 0; i < COUNT(layouts); i++) {
		if (layouts[i].word_size == header.layout->word_size &&
		    layouts[i].version == number_in(header, HEADER_VERSION))
			return &layouts[i];
	}
	return NULL;
}

uint64_t whole_header_size(struct copy header)
{
	return size_of(header.layout, HEADER) +
	       number_in(header, HEADER_RING_COUNT) * size_of(header.layout, RING) +
	       number_in(header, HEADER_NAME_COUNT) * size_of(header.layout, KEPT_NAME);
}

bool is_valid_header(struct copy header)
{
	uint32_t crc = cw_crc32(bytes_in(header, HEADER_IDENTITY),
				size_of(header.layout, HEADER_IDENTITY));

	return number_in(header, HEADER_MAGIC) == CW_HEADER_MAGIC && layout_of(header) &&
	       number_in(header, HEADER_CRC) == crc &&
	       number_in(header, HEADER_RING_COUNT) <= MAX_RINGS &&
	       number_in(header, HEADER_BUILD_ID_SIZE) <= size_of(header.layout, HEADER_BUILD_ID) &&
	       whole_header_size(header) <= number_in(header, HEADER_SIZE);
}
