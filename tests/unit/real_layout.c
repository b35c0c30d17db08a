/* real_layout.c: the offsets and widths of the library's structures, as a target's compiler sees
 * them. */
#include "base/system.h"
#include "capture/layout.h"

#define WIDTH(type, member) sizeof(typeof(((type *)0)->member))

#define WHOLE(field, type)	    [field] = { 0, sizeof(type) }
#define THROUGH(field, type, last)  [field] = { 0, offsetof(type, last) + WIDTH(type, last) }
#define MEMBER(field, type, member) [field] = { offsetof(type, member), WIDTH(type, member) }

const struct extent real[FIELDS] = {
	WHOLE(HEADER, struct cw_header),
	MEMBER(HEADER_IDENTITY, struct cw_header, is),
	MEMBER(HEADER_MAGIC, struct cw_header, is.magic),
	MEMBER(HEADER_VERSION, struct cw_header, is.layout_version),
	MEMBER(HEADER_SITE_SHIFT, struct cw_header, is.site_shift),
	MEMBER(HEADER_ADDRESS, struct cw_header, is.address),
	MEMBER(HEADER_SIZE, struct cw_header, is.size),
	MEMBER(HEADER_BOOT, struct cw_header, is.boot),
	MEMBER(HEADER_CLOCK_HZ, struct cw_header, is.clock_hz),
	MEMBER(HEADER_TEXT_START, struct cw_header, is.text_start),
	MEMBER(HEADER_SYSTEM, struct cw_header, is.system),
	MEMBER(HEADER_RING_COUNT, struct cw_header, is.ring_count),
	MEMBER(HEADER_NAME_COUNT, struct cw_header, is.name_count),
	MEMBER(HEADER_BUILD_ID_SIZE, struct cw_header, is.build_id_size),
	MEMBER(HEADER_BUILD_ID, struct cw_header, is.build_id),
	MEMBER(HEADER_CRC, struct cw_header, crc),
	MEMBER(HEADER_CLOCK_BITS, struct cw_header, clock_bits),
	MEMBER(HEADER_COSTS, struct cw_header, costs),

	WHOLE(RING, struct cw_ring),
	MEMBER(RING_NEXT, struct cw_ring, next),
	MEMBER(RING_TALLIES, struct cw_ring, tallies),
	MEMBER(RING_START, struct cw_ring, start),
	MEMBER(RING_END, struct cw_ring, end),
	MEMBER(RING_LAPS, struct cw_ring, laps),
	MEMBER(RING_DROPPED, struct cw_ring, dropped),
	MEMBER(RING_NOTES, struct cw_ring, notes),
	MEMBER(RING_CHANGES, struct cw_ring, changes),
	MEMBER(RING_THREAD, struct cw_ring, thread),
	MEMBER(RING_CPU, struct cw_ring, cpu),
	MEMBER(RING_LANE, struct cw_ring, lane),
	MEMBER(RING_IN_USE, struct cw_ring, in_use),
	MEMBER(RING_UNHOOKED, struct cw_ring, unhooked),
	MEMBER(RING_HAS_WORDS, struct cw_ring, has_words),
	MEMBER(RING_HAS_LAPS, struct cw_ring, has_laps),
#if CW_MICROCONTROLLER
	MEMBER(RING_TURNS, struct cw_ring, turns),
	MEMBER(RING_MISSED, struct cw_ring, missed),
	MEMBER(RING_TIME_FLIP, struct cw_ring, time_flip),
#else
	MEMBER(SLOT_DETAIL, cw_ring_slot, detail),
#endif

	WHOLE(SLOT, cw_ring_slot),
	MEMBER(SLOT_TIME, cw_ring_slot, time),
	MEMBER(SLOT_WHAT, cw_ring_slot, what),

	WHOLE(KEPT_NAME, struct cw_thread_name),
	MEMBER(KEPT_NAME_ID, struct cw_thread_name, id),
	MEMBER(KEPT_NAME_TEXT, struct cw_thread_name, name),

	THROUGH(SYSTEM, struct cw_system, profile_cut_at),
	MEMBER(SYSTEM_HEADER, struct cw_system, header),
	MEMBER(SYSTEM_CPUS, struct cw_system, cpus),
	MEMBER(SYSTEM_THREADS, struct cw_system, threads),
	MEMBER(SYSTEM_MAPPINGS, struct cw_system, mappings),
	MEMBER(SYSTEM_TEXT_RECORDS, struct cw_system, text_log.records),
	MEMBER(SYSTEM_TEXT_COUNT, struct cw_system, text_log.count),
	MEMBER(SYSTEM_RATES, struct cw_system, rates),
	MEMBER(SYSTEM_FLAGS, struct cw_system, flags),
	MEMBER(SYSTEM_PROFILE_EPOCH, struct cw_system, profile_epoch),
	MEMBER(SYSTEM_PROFILE_FIRST_EPOCH, struct cw_system, profile_first_epoch),
	MEMBER(SYSTEM_PROFILE_CUT_AT, struct cw_system, profile_cut_at),

	WHOLE(RATES, struct cw_rates),
	MEMBER(RATES_COUNT, struct cw_rates, count),
	MEMBER(RATES_EARLIER, struct cw_rates, earlier),

#if CW_MICROCONTROLLER
	THROUGH(CPU, struct cw_cpu, online),
#else
	THROUGH(CPU, struct cw_cpu, skew),
	MEMBER(CPU_SKEW, struct cw_cpu, skew),
#endif
	MEMBER(CPU_THREAD, struct cw_cpu, thread),
	MEMBER(CPU_NEXT, struct cw_cpu, next),
	MEMBER(CPU_ID, struct cw_cpu, id),
	MEMBER(CPU_ONLINE, struct cw_cpu, online),

	THROUGH(THREAD, struct cw_thread, name),
	MEMBER(THREAD_TOP, struct cw_thread, top),
	MEMBER(THREAD_BOTTOM, struct cw_thread, bottom),
	MEMBER(THREAD_NEXT, struct cw_thread, next),
	MEMBER(THREAD_ID, struct cw_thread, id),
	MEMBER(THREAD_TRAP_DEPTH, struct cw_thread, trap_depth),
	MEMBER(THREAD_REMEMBERED, struct cw_thread, remembered),
	MEMBER(THREAD_NAME, struct cw_thread, name),
	MEMBER(THREAD_ACCOUNTED, struct cw_thread, accounted),
	MEMBER(THREAD_PROFILE_OVERHEAD, struct cw_thread, profile_overhead),
	MEMBER(THREAD_PROFILE_EPOCH, struct cw_thread, profile_epoch),
	MEMBER(THREAD_LEFT_AT, struct cw_thread, left_at),

	WHOLE(FRAME, struct cw_frame),
	MEMBER(FRAME_SITE, struct cw_frame, site),
	MEMBER(FRAME_CALLER, struct cw_frame, caller),
	MEMBER(FRAME_SP, struct cw_frame, sp),
	MEMBER(FRAME_DATA, struct cw_frame, data),

	WHOLE(TALLIES, struct cw_tallies),
	MEMBER(TALLIES_SIZE, struct cw_tallies, size),
	MEMBER(TALLIES_LOST, struct cw_tallies, lost),
	MEMBER(TALLIES_UNHOOKED, struct cw_tallies, unhooked),
	MEMBER(TALLIES_INSIDE_COST, struct cw_tallies, costs.inside),
	MEMBER(TALLIES_CALL_COST, struct cw_tallies, costs.call),

	WHOLE(TALLY, struct cw_tally),
	MEMBER(TALLY_SITE, struct cw_tally, site),
	MEMBER(TALLY_UNTIMED, struct cw_tally, untimed),
	MEMBER(TALLY_TIMED, struct cw_tally, timed),
	MEMBER(TALLY_TOTAL, struct cw_tally, total),
	MEMBER(TALLY_SELF, struct cw_tally, self),
	MEMBER(TALLY_SHORTEST, struct cw_tally, shortest),
	MEMBER(TALLY_LONGEST, struct cw_tally, longest),
	MEMBER(TALLY_INTERRUPTED, struct cw_tally, absence.interrupted),
	MEMBER(TALLY_SWITCHED_OUT, struct cw_tally, absence.switched_out),
	MEMBER(TALLY_OVERHEAD, struct cw_tally, overhead),
	MEMBER(TALLY_NESTED, struct cw_tally, nested),
	MEMBER(TALLY_OPEN, struct cw_tally, open),

	WHOLE(MAPPING, struct cw_mapping),
	MEMBER(MAPPING_NAMES, struct cw_mapping, names),
	MEMBER(MAPPING_NAMES_SIZE, struct cw_mapping, names_size),
	MEMBER(MAPPING_NAME, struct cw_mapping, name),
	MEMBER(MAPPING_START, struct cw_mapping, start),
	MEMBER(MAPPING_SINCE, struct cw_mapping, since),
	MEMBER(MAPPING_UNTIL, struct cw_mapping, until),

	WHOLE(TEXT, struct cw_text_record),
	MEMBER(TEXT_ADDRESS, struct cw_text_record, address),
	MEMBER(TEXT_BEFORE, struct cw_text_record, before),
	MEMBER(TEXT_AFTER, struct cw_text_record, after),
	MEMBER(TEXT_TYPE, struct cw_text_record, type),
	MEMBER(TEXT_SIZE, struct cw_text_record, size),
};
