/* dump.c: sends the trace to the host, newest first, so that a dump cut short keeps its end. */
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/header.h"
#include "format/chunk.h"
#include "hook/return.h"
#include "record/dump.h"
#include "record/open_call.h"
#include "record/reader.h"
#include "record/validate.h"

#define MAX_FILE_NAME	 80
#define MAX_SYMBOL_NAME	 200
#define MAX_TALLY_SIZE	 120
#define LINES_PER_HEADER 64

static void send_string(const struct cw_dump *dump, const char *text, size_t limit)
{
	size_t length = 0;

	while (length < limit && text[length])
		length++;
	cw_chunk_bytes(dump->chunk, text, length);
}

static void send_header(const struct cw_dump *dump)
{
	const struct cw_identity *is = &dump->header->is;
	bool is_previous = cw_dump_is_of_previous_boot(dump);
	unsigned flags = is_previous ? CW_DUMP_OF_PREVIOUS_BOOT : cw_load(&dump->system->flags);

	if (CW_MICROCONTROLLER)
		flags |= CW_DUMP_LACKS_CALLERS;
	cw_chunk_begin(dump->chunk, CW_CHUNK_HEADER);
	cw_chunk_bytes(dump->chunk, is->build_id, (size_t)is->build_id_size);
	CW_CHUNK_NUMBERS(dump->chunk, is->clock_hz, is->text_start, is->site_shift,
			 CW_TEXT_LOG && !is_previous ? dump->system->text_log.count : 0,
			 flags | (cw_dump_is_of_stream(dump) ? CW_DUMP_STREAMED : 0),
			 dump->header->clock_bits);
}

static void send_costs(const struct cw_dump *dump)
{
	const struct cw_costs *costs = &dump->header->costs;
	const struct cw_tallies *tallies =
		cw_dump_is_of_previous_boot(dump) ? NULL : cw_ring_tallies(dump->header->rings);

	cw_chunk_begin(dump->chunk, CW_CHUNK_COSTS);
	CW_CHUNK_NUMBERS(dump->chunk, costs->call, costs->hidden,
			 tallies ? tallies->costs.call : 0);
	for (size_t path = 0; path < CW_PATHS; path++)
		CW_CHUNK_NUMBERS(dump->chunk, costs->paths[path].inside, costs->paths[path].whole);
}

static void send_rates(const struct cw_dump *dump)
{
	const struct cw_rates *rates =
		cw_dump_is_of_previous_boot(dump) ? NULL : cw_load(&dump->system->rates);

	if (!rates)
		return;
	cw_chunk_begin(dump->chunk, CW_CHUNK_RATES);
	for (const struct cw_rate *rate = rates->earlier; rate < rates->earlier + rates->count;
	     rate++)
		CW_CHUNK_NUMBERS(dump->chunk, rate->hz, rate->until, rate->records);
}

static bool is_in_use(const struct cw_ring *ring)
{
	/* [ring-found-claimed] Pairs with the release in cw_buffers_join(). */
	return cw_load_acquire(&ring->in_use);
}

static void send_ring_counts(const struct cw_dump *dump, const struct cw_ring *ring)
{
	const struct cw_tallies *tallies =
		cw_dump_is_of_previous_boot(dump) ? NULL : cw_ring_tallies(ring);
	uint64_t untallied = tallies ? cw_load(&tallies->lost) : 0;
	uint64_t dropped = cw_load(&ring->dropped);
	uint64_t end = cw_ring_newest_end(ring);
	bool is_empty = !end && !dropped && !untallied;

	if (CW_SMP && (!is_in_use(ring) || (ring->lane != CW_LANE_MAIN && is_empty)))
		return;
	cw_chunk_begin(dump->chunk, CW_CHUNK_RING);
	CW_CHUNK_NUMBERS(dump->chunk, ring->cpu, ring->lane,
			 cw_dump_is_of_stream(dump) ? 0 : cw_ring_oldest(ring), end, dropped,
			 cw_ring_events_made(ring), untallied, cw_load(&ring->unhooked),
			 tallies ? cw_peek(&tallies->unhooked) : 0);
}

static void send_name(const struct cw_dump *dump, uint32_t id, const char *name)
{
	if (CW_DENSE_DUMPS)
		cw_chunk_continue(dump->chunk, CW_CHUNK_THREADS, CW_CHUNK_ITEM_MAX);
	else
		cw_chunk_begin(dump->chunk, CW_CHUNK_THREADS);
	cw_chunk_number(dump->chunk, id);
	send_string(dump, name, CW_NAME_SIZE - 1);
}

/* Nothing is sent while the list of threads is locked, so it is read a little at a time. */
struct search {
	uint32_t from;
	uint32_t id; /* the lowest at or above that, or 0 */
	bool is_remembered;
	char name[CW_NAME_SIZE];
	size_t frame;
	const struct cw_dump *dump;
};

static bool keep_lowest(struct cw_thread *thread, void *context)
{
	struct search *search = context;

	if (thread->id >= search->from && (!search->id || thread->id < search->id)) {
		search->id = thread->id;
		search->is_remembered = CW_NAMES && thread->remembered;
		__builtin_memcpy(search->name, thread->name, CW_NAME_SIZE);
	}
	return false;
}

static bool next_thread(const struct cw_dump *dump, struct search *search)
{
	search->from = search->id + 1;
	search->id = 0;
	if (!cw_dump_is_of_previous_boot(dump))
		dump->threads_any(keep_lowest, search);
	return search->id;
}

struct name_copy {
	const struct cw_thread_name *from;
	struct cw_thread_name to;
};

static bool copy_name(struct cw_thread *unused, void *context)
{
	struct name_copy *copy = context;

	(void)unused;
	copy->to = *copy->from;
	return true;
}

/* A new thread may take an entry at any time. It holds the lock that visitors run under. */
static void send_remembered_names(const struct cw_dump *dump)
{
	const struct cw_thread_name *names = cw_header_names(dump->header);

	for (size_t i = 0; i < dump->header->is.name_count; i++) {
		struct name_copy copy = { .from = &names[i] };

		if (cw_dump_is_of_previous_boot(dump) || !dump->threads_any(copy_name, &copy))
			copy_name(NULL, &copy);
		if (copy.to.id)
			send_name(dump, copy.to.id, copy.to.name);
	}
}

/* Sent at both ends, so that a capture that lacks either still decodes. */
void cw_dump_summary(const struct cw_dump *dump)
{
	struct search thread;

	send_header(dump);
	if (CW_CONSOLE)
		send_costs(dump);
	send_rates(dump);
	cw_for_each_ring(dump->header, ring)
		send_ring_counts(dump, ring);

	if (CW_NAMES)
		send_remembered_names(dump);
	for (thread.id = 0; next_thread(dump, &thread);) {
		if (!CW_NAMES || !thread.is_remembered)
			send_name(dump, thread.id, thread.name);
	}
	cw_chunk_send(dump->chunk);
}

static bool is_damaged(const struct cw_dump *dump, const struct cw_ring *ring, uint64_t number)
{
	if (cw_dump_is_of_previous_boot(dump) && !cw_record_is_valid(dump->header, ring, number))
		return true;
	/* The host sends what it has pulled from any target. */
	return (CW_LOCK_FREE || __STDC_HOSTED__) &&
	       cw_slot_is_note(cw_ring_at(ring, number), CW_NOTE_SPOILT);
}

static bool is_to_be_sent(const struct cw_dump *dump, const struct cw_ring *ring, uint64_t number)
{
	return !(cw_dump_is_of_stream(dump) && dump->was_streamed(ring, number)) &&
	       !is_damaged(dump, ring, number);
}

/* A damaged record may have been a switch, so the last valid one before it must name the thread. */
static void step_over_damage(const struct cw_dump *dump, const struct cw_ring *ring,
			     struct cw_reader *reader)
{
	for (uint64_t number = --reader->number; number-- > cw_ring_oldest(ring);) {
		const struct cw_slot *slot = cw_ring_at(ring, number);

		if (cw_slot_names_thread(slot) && !is_damaged(dump, ring, number)) {
			reader->thread = slot->detail & CW_THREAD_ID_MASK;
			return;
		}
	}
}

/* Moves the ring's reader back to the next record that is to be sent, if there is any. */
static bool find_next_to_send(const struct cw_dump *dump, struct cw_ring *ring)
{
	struct cw_reader *reader = cw_dump_reader(dump, ring);

	while (reader->number > cw_ring_oldest(ring)) {
		if (is_to_be_sent(dump, ring, reader->number - 1))
			return true;
		if (cw_dump_is_of_previous_boot(dump))
			step_over_damage(dump, ring, reader);
		else
			cw_reader_step_back(ring, reader);
	}
	return false;
}

/* Fills one chunk, back from where the ring's reader stands, and leaves it open. */
void cw_dump_pack_records(const struct cw_dump *dump, struct cw_ring *ring)
{
	struct cw_reader *reader = cw_dump_reader(dump, ring);
	uint64_t time = cw_ring_time_at(ring, reader->number - 1);
	uint64_t oldest = cw_ring_oldest(ring);

	cw_chunk_begin(dump->chunk, CW_CHUNK_RECORDS);
	CW_CHUNK_NUMBERS(dump->chunk, ring->cpu, ring->lane, reader->number, reader->thread, time);
	while (reader->number > oldest && cw_chunk_has_room(dump->chunk, CW_CHUNK_RECORD_MAX) &&
	       is_to_be_sent(dump, ring, reader->number - 1)) {
		const struct cw_slot *slot = cw_ring_at(ring, reader->number - 1);
		uint64_t ticks = cw_slot_has_time(slot) ? time - slot->time : 0;

		/* A clock that wrapped or stepped back gives a huge difference, and a new chunk. */
		if (ticks > UINT64_MAX >> CW_CODE_BITS)
			break;
		cw_chunk_record(dump->chunk, slot, ticks, dump->header->is.site_shift);
		time -= ticks;
		cw_reader_step_back(ring, reader);
	}
}

static struct cw_ring *ring_with_newest_record(const struct cw_dump *dump)
{
	struct cw_ring *found = NULL;
	uint64_t newest = 0;

	cw_for_each_ring(dump->header, ring) {
		uint64_t time;

		if (!find_next_to_send(dump, ring))
			continue;
		time = CW_SMP ? cw_ring_time_at(ring, cw_dump_reader(dump, ring)->number - 1) : 0;
		if (!found || cw_ticks_apart(newest, time, dump->header->clock_bits) >= 0) {
			newest = time;
			found = ring;
		}
	}
	return found;
}

static void send_frame(const struct cw_dump *dump, const struct cw_thread *thread,
		       const struct cw_frame *frame)
{
	uint64_t text_start = dump->header->is.text_start;
	struct cw_tally open;
	bool is_profiled =
		CW_CONSOLE && cw_tally_open_call(dump->system, thread, frame, dump->now, &open);

	CW_CHUNK_NUMBERS(dump->chunk, is_profiled, frame->site - text_start,
			 frame->caller - text_start, cw_frame_sp(frame));
	if (is_profiled)
		CW_CHUNK_NUMBERS(dump->chunk, (uint64_t)open.total, (uint64_t)open.self,
				 open.absence.switched_out, open.overhead);
}

/* Fills a chunk, innermost call first, and says whether the thread has more. */
static bool add_frames(struct cw_thread *thread, void *context)
{
	struct search *search = context;
	const struct cw_dump *dump = search->dump;
	const struct cw_frame *top = cw_load(&thread->top);
	size_t depth = (size_t)(top - thread->bottom);

	/* A wild store may have hit the thread, and the rings are still to be sent. */
	if (thread->id != search->id || top < thread->bottom || top > cw_frames_end(thread))
		return false;
	if (search->frame > depth)
		search->frame = depth;
	for (; search->frame && cw_chunk_has_room(dump->chunk, MAX_TALLY_SIZE); search->frame--) {
		const struct cw_frame *frame = &thread->bottom[search->frame];

		if (cw_frame_sp(frame))
			send_frame(dump, thread, frame);
	}
	return search->frame;
}

static void send_stacks(const struct cw_dump *dump)
{
	struct search thread = { .dump = dump };

	cw_for_each_cpu_of(dump->system, cpu) {
		const struct cw_thread *running = cw_load(&cpu->thread);

		cw_chunk_continue(dump->chunk, CW_CHUNK_CPUS, CW_CHUNK_ITEM_MAX);
		CW_CHUNK_NUMBERS(dump->chunk, cpu->id, cw_load(&cpu->online), running->id,
				 cw_peek(&running->trap_depth), (uint64_t)cw_load(&cpu->skew));
	}
	while (next_thread(dump, &thread)) {
		thread.frame = SIZE_MAX;
		do {
			cw_chunk_begin(dump->chunk, CW_CHUNK_STACK);
			cw_chunk_number(dump->chunk, thread.id);
		} while (dump->threads_any(add_frames, &thread));
	}
}

static void send_tallies(const struct cw_dump *dump, const struct cw_tallies *tallies)
{
	for (size_t i = 0; tallies && i < tallies->size; i++) {
		uint32_t site = tallies->entries[i].site;
		struct cw_tally tally;

		if (!site || site == CW_TALLY_DEAD)
			continue;
		tally = cw_tally_finished(tallies, &tallies->entries[i]);
		cw_chunk_continue(dump->chunk, CW_CHUNK_PROFILE, MAX_TALLY_SIZE);
		CW_CHUNK_NUMBERS(dump->chunk, site, tally.untimed, tally.timed,
				 (uint64_t)tally.total, (uint64_t)tally.self,
				 tally.timed ? (uint64_t)tally.shortest : 0,
				 tally.timed ? (uint64_t)tally.longest : 0,
				 tally.absence.interrupted, tally.absence.switched_out,
				 tally.overhead, (uint64_t)tally.nested, (uint64_t)tally.open);
	}
}

static void send_text_log(const struct cw_dump *dump, const struct cw_text_log *log)
{
	for (size_t i = 0; i < log->count; i++) {
		const struct cw_text_record *record = &log->records[i];

		if (cw_chunk_continue(dump->chunk, CW_CHUNK_TEXT, CW_CHUNK_ITEM_MAX))
			cw_chunk_number(dump->chunk, i);
		CW_CHUNK_NUMBERS(dump->chunk, record->type, record->size, record->address,
				 record->before, record->after);
	}
}

static void send_symbols(const struct cw_dump *dump, const struct cw_mapping *module)
{
	const struct cw_names *names = cw_mapping_names(module);

	if (!names)
		return;
	cw_for_each_name(names, name) {
		if (name->file == CW_NAME_IS_DATA)
			continue;
		cw_chunk_begin(dump->chunk, CW_CHUNK_SYMBOL);
		CW_CHUNK_NUMBERS(dump->chunk, module->since, cw_load(&module->until),
				 module->start + name->offset, name->size);
		send_string(dump, module->name, CW_NAME_SIZE);
		send_string(dump, cw_names_string(names, name->file), MAX_FILE_NAME);
		send_string(dump, cw_names_string(names, name->name), MAX_SYMBOL_NAME);
	}
}

/* All but the rings, which is small, and wanted most if the dump is cut short. */
static void send_state(const struct cw_dump *dump)
{
	const struct cw_mapping *modules = CW_MODULES ? cw_load(&dump->system->mappings) : NULL;

	send_stacks(dump);
	for (size_t i = 0; modules && i < CW_MAPPINGS; i++)
		send_symbols(dump, &modules[i]);
	cw_for_each_ring(dump->header, ring)
		send_tallies(dump, cw_ring_tallies(ring));
	if (CW_FINDINGS)
		cw_dump_findings(dump);
}

void cw_dump_all(const struct cw_dump *dump)
{
	struct cw_ring *ring;

	cw_dump_summary(dump);
	if (CW_DENSE_DUMPS && !cw_dump_is_of_previous_boot(dump))
		send_state(dump);

	for (size_t lines = 1; (ring = ring_with_newest_record(dump)); lines++) {
		cw_dump_pack_records(dump, ring);
		/* For a capture that lacks both ends. */
		if (CW_DENSE_DUMPS && lines % LINES_PER_HEADER == 0)
			send_header(dump);
	}

	if (CW_PEAKS && !cw_dump_is_of_previous_boot(dump) && !cw_dump_is_of_stream(dump))
		cw_dump_kept_records(dump);
	if (CW_TEXT_LOG && !cw_dump_is_of_previous_boot(dump))
		send_text_log(dump, &dump->system->text_log);
	cw_dump_summary(dump);
	cw_chunk_begin(dump->chunk, CW_CHUNK_END);
	cw_chunk_send(dump->chunk);
}
