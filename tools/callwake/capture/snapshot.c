/*
 * snapshot.c: decodes all that the header leads to in a target's memory, trusting none of it. Each
 * field is read by its offset and width in the target's layout, into the host's own structures.
 */
#include <glib.h>
#include <string.h>

#include "base/files.h"
#include "base/message.h"
#include "capture/dump.h"
#include "capture/short_ring.h"
#include "capture/snapshot.h"
#include "hook/return.h"
#include "record/reader.h"
#include "record/validate.h"

#define MAX_THREADS    65536
#define MAX_FRAMES     (4ul * MAX_DEPTH) /* a call can take several */
#define MAX_COPY       (UINT64_C(4) << 30)
#define MOST_IN_FLIGHT 64	  /* slots that a CPU may have written, and not yet committed */
#define TOO_MANY       UINT64_MAX /* as a count, it makes fetch() fail and warn */

struct fetcher {
	const struct memory *memory;
	const struct layout *layout;
	GPtrArray *buffers; /* of every copy so far */
	uint64_t profile_began;
	struct snapshot snapshot;
};

static void note_damage(struct fetcher *fetcher, const char *what)
{
	warn("%s cannot be read, or makes no sense; it is left out", what);
	fetcher->snapshot.is_damaged = true;
}

/* The copy's bytes are NULL if there are too many, or they cannot be read. */
static struct copy try_to_fetch(struct fetcher *fetcher, uint64_t address, uint64_t size)
{
	uint8_t *bytes = size <= MAX_COPY ? g_malloc(size ?: 1) : NULL;

	g_ptr_array_add(fetcher->buffers, bytes);
	if (bytes && !fetcher->memory->read(fetcher->memory->source, address, bytes, size))
		bytes = NULL;
	return (struct copy){ fetcher->layout, bytes };
}

/* The same for an array of structures, with a warning that names it. */
static struct copy fetch(struct fetcher *fetcher, uint64_t address, enum field structure,
			 uint64_t count, const char *what)
{
	uint64_t size = MIN(count, MAX_COPY + 1) * size_of(fetcher->layout, structure);
	struct copy copy = try_to_fetch(fetcher, address, size);

	if (!copy.bytes)
		note_damage(fetcher, what);
	return copy;
}

static void decode_name(char name[CW_NAME_SIZE], struct copy copy, enum field field)
{
	memcpy(name, bytes_in(copy, field), MIN(CW_NAME_SIZE, size_of(copy.layout, field)));
}

/* Dies unless the header is whole, and belongs to this image. */
static struct copy fetch_header(struct fetcher *fetcher, const struct image *image)
{
	uint64_t address = fetcher->memory->header;
	struct copy header = { .bytes = NULL };
	struct bytes ours = image->build_id;

	if (address)
		header = try_to_fetch(fetcher, address, size_of(fetcher->layout, HEADER));
	if (!header.bytes || number_in(header, HEADER_MAGIC) != CW_HEADER_MAGIC)
		die("the target has no header: cw_start() has not run, or %s is not what it "
		    "runs, or it was moved and --header is needed",
		    image->path);
	if (!layout_of(header))
		die("the target's memory has layout %lu, and this callwake reads 1 to %u; use the "
		    "callwake that came with its library",
		    number_in(header, HEADER_VERSION), fetcher->layout->version);
	header.layout = layout_of(header);
	fetcher->layout = header.layout;
	if (!is_valid_header(header))
		die("the target's header is damaged");
	if (number_in(header, HEADER_BUILD_ID_SIZE) != ours.size ||
	    (ours.size && memcmp(bytes_in(header, HEADER_BUILD_ID), ours.data, ours.size) != 0))
		die("the target runs another build than %s; use the image that ran", image->path);
	return header;
}

/* Fetches the records that the ring holds, in one piece on each side of its wrap. */
static bool fetch_slots(struct fetcher *fetcher, uint64_t address, struct cw_ring *ring)
{
	size_t slot_size = size_of(fetcher->layout, SLOT);
	uint64_t capacity = cw_ring_capacity(ring);
	uint64_t end = cw_ring_newest_end(ring);

	for (uint64_t number = cw_ring_oldest(ring); number < end;) {
		uint64_t index = number % capacity;
		uint64_t count = MIN(end - number, capacity - index);
		struct copy slot =
			try_to_fetch(fetcher, address + index * slot_size, count * slot_size);

		if (!slot.bytes)
			return false;
		for (uint64_t i = 0; i < count; i++, slot = skip(slot, SLOT, 1)) {
			ring->start[index + i] = (struct cw_slot){
				.time = number_in(slot, SLOT_TIME),
				.what = (uint32_t)number_in(slot, SLOT_WHAT),
				.detail = (uint32_t)number_in(slot, SLOT_DETAIL),
			};
			/* Version 1 left whatever was there before. */
			if (fetcher->layout->version == 1 &&
			    cw_slot_kind(&ring->start[index + i]) == CW_KIND_EXIT)
				ring->start[index + i].detail = CW_PATH_PLAIN;
		}
		/* The slots are nearly all of a snapshot, so their copy is freed at once. */
		g_ptr_array_remove_index(fetcher->buffers, fetcher->buffers->len - 1);
		number += count;
	}
	return true;
}

/* Returns false, with the ring still zeroed, if it makes no sense. */
static bool decode_ring(struct cw_ring *ring, struct copy copy)
{
	size_t slot_size = size_of(copy.layout, SLOT);
	uint64_t start = number_in(copy, RING_START);
	uint64_t next = number_in(copy, RING_NEXT);
	uint64_t end = number_in(copy, RING_END);
	struct cw_ring decoded = {
		.laps = number_in(copy, RING_LAPS),
		.dropped = number_in(copy, RING_DROPPED),
		.notes = number_in(copy, RING_NOTES),
		.unhooked = number_in(copy, RING_UNHOOKED),
		.has_words = number_in(copy, RING_HAS_WORDS),
		.changes = (uint32_t)number_in(copy, RING_CHANGES),
		.thread = (uint32_t)number_in(copy, RING_THREAD),
		.cpu = (uint32_t)number_in(copy, RING_CPU),
		.lane = (uint8_t)number_in(copy, RING_LANE),
		.in_use = (uint8_t)number_in(copy, RING_IN_USE),
	};

	if (has_short_slots(copy.layout))
		next = settle_ring(&decoded, copy);
	if (next < start || next > end || (start | next | end) % slot_size ||
	    end - start > MAX_COPY)
		return false;
	/* One spare slot, since GLib gives NULL for none. */
	decoded.start = g_new0(struct cw_slot, (end - start) / slot_size + 1);
	decoded.next = decoded.start + (next - start) / slot_size;
	decoded.end = decoded.start + (end - start) / slot_size;
	if (!cw_ring_is_valid(&decoded)) {
		g_free(decoded.start);
		return false;
	}
	*ring = decoded;
	return true;
}

/* A CPU that the debugger did not stop goes on, and may write over the oldest records. */
static void notice_movement(struct fetcher *fetcher, struct cw_ring *ring, uint64_t address)
{
	struct copy copy = try_to_fetch(fetcher, address, size_of(fetcher->layout, RING));
	uint64_t end = cw_ring_newest_end(ring);
	uint64_t capacity = cw_ring_capacity(ring);
	struct cw_ring later;
	uint64_t later_end;

	if (!copy.bytes || !decode_ring(&later, copy))
		return;
	later_end = cw_ring_newest_end(&later);
	g_free(later.start);
	if (later_end == end)
		return;

	warn("CPU %u went on recording while it was read, so the debugger has not stopped it; "
	     "what it overwrote counts as lost",
	     ring->cpu);
	fetcher->snapshot.is_damaged = true;
	if (later_end < end)
		ring->trimmed = end;
	else if (later_end + MOST_IN_FLIGHT > capacity)
		ring->trimmed = CLAMP(later_end + MOST_IN_FLIGHT - capacity, ring->trimmed, end);
}

static void fetch_ring(struct fetcher *fetcher, struct cw_ring *ring, uint64_t address,
		       struct copy copy, uint64_t newest)
{
	uint64_t end;

	if (!decode_ring(ring, copy)) {
		note_damage(fetcher, "a CPU's buffer");
		return;
	}
	end = cw_ring_newest_end(ring);
	ring->trimmed = newest && end > newest ? end - newest : 0;
	if (!fetch_slots(fetcher, number_in(copy, RING_START), ring)) {
		note_damage(fetcher, "a CPU's buffer");
		ring->trimmed = end;
	}
	notice_movement(fetcher, ring, address);
	if (has_short_slots(copy.layout))
		unpack_ring(ring, copy, &fetcher->snapshot.header->is);
}

static struct cw_header *decode_header(struct copy copy)
{
	struct cw_identity is = {
		.site_shift = (uint32_t)number_in(copy, HEADER_SITE_SHIFT),
		.clock_hz = number_in(copy, HEADER_CLOCK_HZ),
		.text_start = number_in(copy, HEADER_TEXT_START),
		.ring_count = (uint32_t)number_in(copy, HEADER_RING_COUNT),
		.name_count = (uint32_t)number_in(copy, HEADER_NAME_COUNT),
		.build_id_size = number_in(copy, HEADER_BUILD_ID_SIZE),
	};
	struct cw_header *header =
		g_aligned_alloc0(1, cw_header_size(&is), _Alignof(struct cw_header));

	memcpy(is.build_id, bytes_in(copy, HEADER_BUILD_ID), is.build_id_size);
	header->is = is;
	header->clock_bits = (uint32_t)number_in(copy, HEADER_CLOCK_BITS);
	memcpy(&header->costs, bytes_in(copy, HEADER_COSTS), size_of(copy.layout, HEADER_COSTS));
	return header;
}

static void decode_kept_names(struct cw_header *header, struct copy copy)
{
	struct cw_thread_name *names = cw_header_names(header);

	for (size_t i = 0; i < header->is.name_count; i++, copy = skip(copy, KEPT_NAME, 1)) {
		names[i].id = (uint32_t)number_in(copy, KEPT_NAME_ID);
		decode_name(names[i].name, copy, KEPT_NAME_TEXT);
	}
}

static struct cw_tallies *fetch_tallies(struct fetcher *fetcher, uint64_t address)
{
	struct copy head = fetch(fetcher, address, TALLIES, 1, "the profile");
	struct cw_tallies *tallies;
	struct copy tally;
	uint32_t size;

	if (!head.bytes)
		return NULL;
	size = (uint32_t)number_in(head, TALLIES_SIZE);
	tally = fetch(fetcher, address + size_of(head.layout, TALLIES), TALLY, size, "the profile");
	if (!tally.bytes)
		return NULL;

	tallies = g_malloc0(sizeof(*tallies) + size * sizeof(struct cw_tally));
	tallies->size = size;
	tallies->lost = number_in(head, TALLIES_LOST);
	tallies->unhooked = number_in(head, TALLIES_UNHOOKED);
	tallies->costs.inside = number_in(head, TALLIES_INSIDE_COST);
	tallies->costs.call = number_in(head, TALLIES_CALL_COST);
	for (size_t i = 0; i < size; i++, tally = skip(tally, TALLY, 1)) {
		tallies->entries[i] = (struct cw_tally){
			.site = (uint32_t)number_in(tally, TALLY_SITE),
			.untimed = (uint32_t)number_in(tally, TALLY_UNTIMED),
			.timed = number_in(tally, TALLY_TIMED),
			.total = (int64_t)number_in(tally, TALLY_TOTAL),
			.self = (int64_t)number_in(tally, TALLY_SELF),
			.shortest = (int64_t)number_in(tally, TALLY_SHORTEST),
			.longest = (int64_t)number_in(tally, TALLY_LONGEST),
			.overhead = number_in(tally, TALLY_OVERHEAD),
			.nested = (int64_t)number_in(tally, TALLY_NESTED),
			.open = (int64_t)number_in(tally, TALLY_OPEN),
			.absence.interrupted = number_in(tally, TALLY_INTERRUPTED),
			.absence.switched_out = number_in(tally, TALLY_SWITCHED_OUT),
		};
	}
	return tallies;
}

/* Version 1 tells by the time of the call, which is the first word of the frame below. */
static bool is_of_earlier_profile(const struct fetcher *fetcher, const struct cw_frame *frame)
{
	return fetcher->layout->version == 1 && cw_frame_kind(frame) == CW_FRAME_PROFILE &&
	       cw_is_before(frame[-1].site, fetcher->profile_began);
}

/* The frame at `bottom` is no call's; the calls are above it, up to and including `top`. */
static void fetch_frames(struct fetcher *fetcher, struct cw_thread *thread, struct copy copy)
{
	uint64_t bottom = number_in(copy, THREAD_BOTTOM);
	uint64_t depth = (number_in(copy, THREAD_TOP) - bottom) / size_of(copy.layout, FRAME);
	struct copy frame =
		fetch(fetcher, bottom, FRAME, depth <= MAX_FRAMES ? depth + 1 : TOO_MANY,
		      "a thread's shadow stack");

	if (!frame.bytes)
		depth = 0;
	thread->bottom = g_new0(struct cw_frame, depth + 1);
	thread->top = thread->bottom + depth;
	thread->capacity = (uint32_t)depth;
	for (size_t i = 0; frame.bytes && i <= depth; i++, frame = skip(frame, FRAME, 1)) {
		thread->bottom[i] = (struct cw_frame){
			.site = number_in(frame, FRAME_SITE),
			.caller = number_in(frame, FRAME_CALLER),
			.sp = number_in(frame, FRAME_SP),
			.data = number_in(frame, FRAME_DATA),
		};
		if (i && is_of_earlier_profile(fetcher, &thread->bottom[i]))
			thread->bottom[i].sp |= CW_FRAME_CUT;
	}
}

/* One that could not be read comes out empty, with id 0. */
static struct cw_thread *decode_thread(struct fetcher *fetcher, struct copy copy)
{
	struct cw_thread *thread = g_new0(struct cw_thread, 1);

	if (!copy.bytes)
		return thread;
	thread->id = number_in(copy, THREAD_ID) & CW_THREAD_ID_MASK;
	thread->trap_depth = (uint32_t)number_in(copy, THREAD_TRAP_DEPTH);
	thread->accounted = number_in(copy, THREAD_ACCOUNTED);
	thread->profile_overhead = number_in(copy, THREAD_PROFILE_OVERHEAD);
	thread->profile_epoch = (uint32_t)number_in(copy, THREAD_PROFILE_EPOCH);
	thread->left_at = number_in(copy, THREAD_LEFT_AT);
	decode_name(thread->name, copy, THREAD_NAME);
	/* A dump asks only whether the header keeps this thread's name, and not where. */
	if (number_in(copy, THREAD_REMEMBERED))
		thread->remembered = cw_header_names(fetcher->snapshot.header);
	return thread;
}

/* Fetches the next structure of a linked list. A list that loops or is too long is cut off. */
static struct copy fetch_link(struct fetcher *fetcher, uint64_t address, enum field structure,
			      GHashTable *seen, size_t limit, const char *what)
{
	bool is_endless = g_hash_table_size(seen) == limit ||
			  !g_hash_table_add(seen, GSIZE_TO_POINTER(address));

	return fetch(fetcher, address, structure, is_endless ? TOO_MANY : 1, what);
}

static void fetch_threads(struct fetcher *fetcher, struct cw_thread **link, uint64_t address)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	while (address) {
		struct copy copy = fetch_link(fetcher, address, THREAD, seen, MAX_THREADS,
					      "the rest of the list of threads");

		if (!copy.bytes)
			return;
		*link = decode_thread(fetcher, copy);
		fetch_frames(fetcher, *link, copy);
		link = &(*link)->next;
		address = number_in(copy, THREAD_NEXT);
	}
}

static void fetch_cpus(struct fetcher *fetcher, struct cw_cpu **link, uint64_t address)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	while (address) {
		struct copy copy = fetch_link(fetcher, address, CPU, seen, MAX_CPUS,
					      "the rest of the list of CPUs");
		struct copy thread;
		struct cw_cpu *cpu;

		if (!copy.bytes)
			return;
		thread = fetch(fetcher, number_in(copy, CPU_THREAD), THREAD, 1, "a CPU's thread");
		cpu = g_aligned_alloc0(1, sizeof(*cpu), _Alignof(struct cw_cpu));
		cpu->id = (unsigned)number_in(copy, CPU_ID);
		cpu->online = number_in(copy, CPU_ONLINE);
		cpu->skew = (int64_t)number_in(copy, CPU_SKEW);
		cpu->thread = decode_thread(fetcher, thread);
		*link = cpu;
		link = &cpu->next;
		address = number_in(copy, CPU_NEXT);
	}
}

/* A names table needs no layout: on every target it is 32-bit words, then strings. */
static const struct cw_names *fetch_names(struct fetcher *fetcher, uint64_t address, uint64_t size)
{
	struct copy copy = try_to_fetch(fetcher, address, size);

	if (!copy.bytes) {
		note_damage(fetcher, "a module");
		return NULL;
	}
	if (!cw_names_are_valid((const struct cw_names *)copy.bytes, size))
		return NULL;
	return g_memdup2(copy.bytes, size);
}

static const struct cw_mapping *fetch_mappings(struct fetcher *fetcher, uint64_t address)
{
	struct copy copy = fetch(fetcher, address, MAPPING, CW_MAPPINGS, "the list of modules");
	struct cw_mapping *all = g_new0(struct cw_mapping, CW_MAPPINGS);

	for (size_t i = 0; copy.bytes && i < CW_MAPPINGS; i++, copy = skip(copy, MAPPING, 1)) {
		uint64_t names = number_in(copy, MAPPING_NAMES);

		if (!names)
			continue;
		all[i].names = fetch_names(fetcher, names, number_in(copy, MAPPING_NAMES_SIZE));
		all[i].start = number_in(copy, MAPPING_START);
		all[i].since = number_in(copy, MAPPING_SINCE);
		all[i].until = number_in(copy, MAPPING_UNTIL);
		decode_name(all[i].name, copy, MAPPING_NAME);
	}
	return all;
}

static struct cw_text_log fetch_text_log(struct fetcher *fetcher, uint64_t address, uint64_t count)
{
	struct copy copy = fetch(fetcher, address, TEXT, count, "the text log");
	struct cw_text_record *records;

	if (!copy.bytes)
		return (struct cw_text_log){ NULL, 0 };
	records = g_new(struct cw_text_record, count);
	for (size_t i = 0; i < count; i++, copy = skip(copy, TEXT, 1)) {
		records[i] = (struct cw_text_record){
			.address = number_in(copy, TEXT_ADDRESS),
			.before = number_in(copy, TEXT_BEFORE),
			.after = number_in(copy, TEXT_AFTER),
			.type = (uint32_t)number_in(copy, TEXT_TYPE),
			.size = (uint32_t)number_in(copy, TEXT_SIZE),
		};
	}
	return (struct cw_text_log){ records, count };
}

static const struct cw_rates *fetch_rates(struct fetcher *fetcher, uint64_t address)
{
	struct copy copy = fetch(fetcher, address, RATES, 1, "the clock's earlier rates");
	struct cw_rates *rates = g_new0(struct cw_rates, 1);

	if (copy.bytes) {
		rates->count = MIN(number_in(copy, RATES_COUNT), CW_RATES);
		memcpy(rates->earlier, bytes_in(copy, RATES_EARLIER), sizeof(rates->earlier));
	}
	return rates;
}

/* NULL unless it leads back to this header: after a reset it is empty, or a later boot's. */
static struct cw_system *fetch_system(struct fetcher *fetcher, uint64_t address)
{
	struct copy copy = try_to_fetch(fetcher, address, size_of(fetcher->layout, SYSTEM));
	struct cw_system *system;

	if (!copy.bytes || number_in(copy, SYSTEM_HEADER) != fetcher->memory->header)
		return NULL;
	system = g_new0(struct cw_system, 1);
	system->header = fetcher->snapshot.header;
	system->flags = (unsigned)number_in(copy, SYSTEM_FLAGS) | CW_DUMP_PULLED;
	system->profile_epoch = (uint32_t)number_in(copy, SYSTEM_PROFILE_EPOCH);
	system->profile_first_epoch = (uint32_t)number_in(copy, SYSTEM_PROFILE_FIRST_EPOCH);
	system->profile_cut_at = number_in(copy, SYSTEM_PROFILE_CUT_AT);
	fetcher->profile_began = number_in(copy, SYSTEM_PROFILE_BEGAN);
	if (has_short_slots(copy.layout)) {
		system->flags |= CW_DUMP_LACKS_CALLERS;
		/* Its open calls keep their times in another form, and so stay untimed. */
		system->profile_cut_at = 0;
	}
	if (number_in(copy, SYSTEM_RATES))
		system->rates = fetch_rates(fetcher, number_in(copy, SYSTEM_RATES));
	fetch_threads(fetcher, &system->threads, number_in(copy, SYSTEM_THREADS));
	fetch_cpus(fetcher, &system->cpus, number_in(copy, SYSTEM_CPUS));
	if (number_in(copy, SYSTEM_MAPPINGS))
		system->mappings = fetch_mappings(fetcher, number_in(copy, SYSTEM_MAPPINGS));
	if (number_in(copy, SYSTEM_TEXT_COUNT))
		system->text_log = fetch_text_log(fetcher, number_in(copy, SYSTEM_TEXT_RECORDS),
						  number_in(copy, SYSTEM_TEXT_COUNT));
	return system;
}

struct snapshot take_snapshot(const struct memory *memory, const struct image *image,
			      uint64_t newest)
{
	g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(g_free);
	struct fetcher fetcher = { .memory = memory, .layout = memory->layout, .buffers = buffers };
	struct copy head = fetch_header(&fetcher, image);
	size_t head_size = size_of(head.layout, HEADER);
	struct copy rings = try_to_fetch(&fetcher, memory->header + head_size,
					 whole_header_size(head) - head_size);
	struct cw_header *header;

	if (!rings.bytes)
		die("only a part of the header can be read; save all of the firmware's RAM");
	header = decode_header(head);
	fetcher.snapshot.header = header;
	decode_kept_names(header, skip(rings, RING, header->is.ring_count));
	for (size_t i = 0; i < header->is.ring_count; i++)
		fetch_ring(&fetcher, &header->rings[i],
			   memory->header + head_size + i * size_of(head.layout, RING),
			   skip(rings, RING, i), newest);

	fetcher.snapshot.system = fetch_system(&fetcher, number_in(head, HEADER_SYSTEM));
	for (size_t i = 0; fetcher.snapshot.system && i < header->is.ring_count; i++) {
		uint64_t tallies = number_in(skip(rings, RING, i), RING_TALLIES);
		bool is_ring_valid = header->rings[i].start;

		if (tallies && is_ring_valid)
			header->rings[i].tallies = fetch_tallies(&fetcher, tallies);
	}
	if (fetcher.snapshot.system)
		fetcher.snapshot.findings =
			fetch_findings(memory, image, number_in(head, HEADER_SYSTEM),
				       &fetcher.snapshot.is_damaged);
	return fetcher.snapshot;
}
