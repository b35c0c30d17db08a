/* dump.c: sorts a capture's chunks into rings, threads, stacks, the profile and the text log. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/escape.h"
#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "capture/dump.h"

#define CENTURY_S (100 * 366ul * 24 * 3600)

static const char *hexadecimal(struct bytes bytes)
{
	char *text = allocate(2 * bytes.size + 1, 1);

	for (size_t i = 0; i < bytes.size; i++)
		snprintf(text + 2 * i, 3, "%02x", bytes.data[i]);
	return bytes.size ? text : "(none)";
}

/* A later library may add fields to a chunk, and an earlier one lacks them. */
static uint64_t read_optional(struct reader *body)
{
	return has_more(body) ? read_number(body) : 0;
}

static uint64_t read_up_to(struct reader *body, uint64_t limit, const char *what)
{
	uint64_t number = read_number(body);

	if (number > limit)
		die("the dump claims %s of %lu, and the limit is %lu", what, number, limit);
	return number;
}

static void read_header(struct dump *dump, struct reader *body)
{
	struct bytes theirs = read_bytes(body);
	struct bytes ours = dump->image->build_id;

	if (theirs.size != ours.size ||
	    (ours.size && memcmp(theirs.data, ours.data, ours.size) != 0))
		die("the dump is from build %s, but %s is build %s; use the image that ran",
		    hexadecimal(theirs), dump->image->path, hexadecimal(ours));
	if (!ours.size && !dump->clock_hz)
		warn("%s has no build id, so nothing shows that the dump is its own",
		     dump->image->path);

	dump->clock_hz = read_number(body);
	dump->text_start = read_number(body);
	if (!dump->clock_hz || dump->clock_hz > MAX_CLOCK_HZ ||
	    read_number(body) != dump->image->isa->site_shift)
		die("the dump's header makes no sense: its clock runs at %lu Hz", dump->clock_hz);
	dump->text_records_made = read_number(body);
	dump->flags = (unsigned)read_optional(body);
}

static struct ring *read_ring_name(struct dump *dump, struct reader *body)
{
	unsigned cpu = (unsigned)read_up_to(body, UINT32_MAX, "a CPU id");
	unsigned lane = (unsigned)read_up_to(body, CW_LANES - 1, "a lane");
	bool is_new_cpu = true;
	struct ring *ring;

	for (size_t i = 0; i < dump->ring_count; i++) {
		if (dump->rings[i].cpu == cpu && dump->rings[i].lane == lane)
			return &dump->rings[i];
		is_new_cpu &= dump->rings[i].cpu != cpu;
	}
	if (is_new_cpu && ++dump->cpu_count > MAX_CPUS)
		die("the dump claims more than %u CPUs, which is the limit", MAX_CPUS);
	ring = APPEND(dump->rings, dump->ring_count);
	ring->cpu = cpu;
	ring->lane = lane;
	return ring;
}

static void read_ring(struct dump *dump, struct reader *body)
{
	struct ring *ring = read_ring_name(dump, body);

	ring->oldest = read_up_to(body, MAX_RECORDS, "a record number");
	ring->end = read_up_to(body, MAX_RECORDS, "a record number");
	ring->dropped = read_up_to(body, MAX_RECORDS, "a count");
	ring->made = read_number(body);
	/* A writer that was stopped between its two counts can leave -1. */
	if (ring->made > ring->end + ring->dropped)
		ring->made = 0;
	ring->untallied = read_optional(body);
}

static char *read_string(struct reader *body)
{
	struct bytes bytes = read_bytes(body);

	return mend_utf8(copy_text((char *)bytes.data, bytes.size));
}

static void read_threads(struct dump *dump, struct reader *body)
{
	while (has_more(body)) {
		struct thread_name *thread = APPEND(dump->threads, dump->thread_count);
		struct bytes name;

		thread->id = (uint32_t)read_up_to(body, CW_THREAD_ID_MASK, "a thread id");
		thread->order = dump->thread_count;
		name = read_bytes(body);
		memcpy(thread->name, name.data,
		       name.size < CW_NAME_SIZE ? name.size : CW_NAME_SIZE - 1);
		mend_utf8(thread->name);
	}
}

static void read_stretch(struct dump *dump, struct reader *body)
{
	struct ring *ring = read_ring_name(dump, body);
	struct stretch *stretch = APPEND(ring->stretches, ring->stretch_count);

	stretch->end = read_up_to(body, MAX_RECORDS, "a record number");
	stretch->thread = read_number(body) & CW_THREAD_ID_MASK;
	stretch->time = read_number(body);
	stretch->records = *body;
}

static void read_text_records(struct dump *dump, struct reader *body)
{
	for (uint64_t number = read_number(body); has_more(body); number++) {
		struct text_record *entry = APPEND(dump->text_records, dump->text_record_count);

		entry->number = number;
		entry->record.type = (uint32_t)read_number(body);
		entry->record.size = (uint32_t)read_number(body);
		entry->record.address = read_number(body);
		entry->record.before = read_number(body);
		entry->record.after = read_number(body);
	}
}

static void read_symbol(struct dump *dump, struct reader *body)
{
	struct tenant *tenant = APPEND(dump->tenants, dump->tenant_count);

	tenant->since = read_number(body);
	tenant->until = read_number(body);
	tenant->function.address = read_number(body);
	tenant->function.size = read_number(body);
	tenant->function.module = read_string(body);
	tenant->function.file = read_string(body);
	tenant->function.name = read_string(body);
	tenant->function.full_name = tenant->function.name;
}

static void read_cpus(struct dump *dump, struct reader *body)
{
	while (has_more(body)) {
		struct cpu_state *cpu = APPEND(dump->cpus, dump->cpu_state_count);

		if (dump->cpu_state_count > MAX_CPUS)
			die("the dump claims more than %u CPUs, which is the limit", MAX_CPUS);
		cpu->id = (unsigned)read_number(body);
		cpu->online = read_number(body);
		cpu->thread = read_number(body) & CW_THREAD_ID_MASK;
		cpu->trap_depth = (unsigned)read_number(body);
	}
}

static void read_stack(struct dump *dump, struct reader *body)
{
	uint32_t thread = read_number(body) & CW_THREAD_ID_MASK;

	if (!has_more(body))
		APPEND(dump->frames, dump->frame_count)->thread = thread;
	while (has_more(body)) {
		struct open_frame *frame = APPEND(dump->frames, dump->frame_count);

		frame->thread = thread;
		frame->is_profiled = read_number(body);
		frame->resume = dump->image->text_start + read_number(body);
		frame->caller = dump->image->text_start + read_number(body);
		frame->sp = read_number(body);
	}
}

static void read_tallies(struct dump *dump, struct reader *body)
{
	while (has_more(body)) {
		struct cw_tally *tally = APPEND(dump->tallies, dump->tally_count);

		tally->site = (uint32_t)read_number(body);
		tally->untimed = (uint32_t)read_number(body);
		tally->timed = read_number(body);
		tally->total = read_number(body);
		tally->self = read_number(body);
		tally->shortest = read_number(body);
		tally->longest = read_number(body);
		tally->absence.interrupted = read_number(body);
		tally->absence.switched_out = read_number(body);
	}
}

static int compare_rings(const void *left, const void *right)
{
	const struct ring *a = left;
	const struct ring *b = right;

	return compare_numbers(a->cpu, b->cpu) ?: compare_numbers(a->lane, b->lane);
}

static int compare_stretches(const void *a, const void *b)
{
	return compare_numbers(((const struct stretch *)b)->end, ((const struct stretch *)a)->end);
}

/* Of a thread's names, the last that was sent comes first. */
static int compare_threads(const void *left, const void *right)
{
	const struct thread_name *a = left;
	const struct thread_name *b = right;

	return compare_numbers(a->id, b->id) ?: compare_numbers(b->order, a->order);
}

static void put_in_order(struct dump *dump)
{
	size_t threads = 0;
	size_t cpus = 0;

	SORT(dump->rings, dump->ring_count, compare_rings);
	for (size_t i = 0; i < dump->ring_count; i++) {
		cpus += dump_starts_cpu(dump, i);
		dump->rings[i].cpu_index = cpus - 1;
		SORT(dump->rings[i].stretches, dump->rings[i].stretch_count, compare_stretches);
	}
	SORT(dump->threads, dump->thread_count, compare_threads);
	for (size_t i = 0; i < dump->thread_count; i++) {
		if (!threads || dump->threads[i].id != dump->threads[threads - 1].id)
			dump->threads[threads++] = dump->threads[i];
	}
	dump->thread_count = threads;
}

/* No machine has been up for a century: such a clock began near its end, and may have wrapped. */
static void find_origin(struct dump *dump)
{
	struct cw_slot slots[CW_CHUNK_MAX];
	bool is_near_wrap = false;
	uint64_t oldest = 0;
	bool found = false;

	for (size_t i = 0; i < dump->ring_count; i++) {
		const struct ring *ring = &dump->rings[i];
		size_t count = ring->stretch_count
				       ? decode_records(&ring->stretches[ring->stretch_count - 1],
							dump->image->isa->site_shift, slots)
				       : 0;

		if (!count)
			continue;
		is_near_wrap |= slots[count - 1].time / dump->clock_hz > CENTURY_S ||
				slots[count - 1].time > INT64_MAX;
		if (!found || cw_is_before(slots[count - 1].time, oldest))
			oldest = slots[count - 1].time;
		found = true;
	}
	dump->origin = is_near_wrap ? oldest : 0;
}

/* A ring's counts come at both ends of a dump, but only now and then in a stream. */
static bool lacks_counts(const struct dump *dump)
{
	for (size_t i = 0; i < dump->ring_count; i++) {
		if (dump->rings[i].stretch_count &&
		    dump->rings[i].stretches->end > dump->rings[i].end)
			return true;
	}
	return false;
}

static void guess_header(struct dump *dump)
{
	dump->clock_hz = 1000000000;
	dump->text_start = dump->image->text_start;
	warn("what is left of the dump has no header: nothing shows that it is from %s, and its "
	     "times count ticks as nanoseconds",
	     dump->image->path);
}

void dump_read(struct dump *dump, struct image *image, struct bytes text, const char *log_path)
{
	static void (*const readers[])(struct dump *dump, struct reader *body) = {
		[CW_CHUNK_HEADER] = read_header,     [CW_CHUNK_RING] = read_ring,
		[CW_CHUNK_THREADS] = read_threads,   [CW_CHUNK_RECORDS] = read_stretch,
		[CW_CHUNK_TEXT] = read_text_records, [CW_CHUNK_SYMBOL] = read_symbol,
		[CW_CHUNK_CPUS] = read_cpus,	     [CW_CHUNK_STACK] = read_stack,
		[CW_CHUNK_PROFILE] = read_tallies,
	};
	struct capture capture;
	bool ended;

	*dump = (struct dump){ .image = image };
	capture_read(&capture, text, log_path, chosen_dump);
	for (struct chunk *chunk = capture.chunks; chunk < capture.chunks + capture.count;
	     chunk++) {
		if (chunk->type < COUNT(readers) && readers[chunk->type])
			readers[chunk->type](dump, &chunk->body);
		capture.missing += chunk->body.overrun;
	}

	ended = capture.chunks[capture.count - 1].type == CW_CHUNK_END;
	if (capture.missing)
		warn("%lu line%s of the dump missing or damaged; any events there count as lost",
		     capture.missing, capture.missing == 1 ? "" : "s");
	if (!ended)
		warn("the dump is cut short; any events after the cut count as lost");
	dump->damaged = capture.missing || !ended || !dump->clock_hz;
	if (!dump->clock_hz)
		guess_header(dump);
	put_in_order(dump);
	if (dump->damaged && lacks_counts(dump))
		warn("the dump's totals are missing too, so more may be lost than is counted");
	find_origin(dump);
	free(capture.chunks);
}

void dump_open(struct dump *dump, const char *image_path, const char *log_path)
{
	struct image *image = allocate(1, sizeof(*image));

	image_open(image, image_path);
	image_find_files(image);
	dump_read(dump, image, read_file(log_path), log_path);
}

int dump_status(const struct dump *dump)
{
	return dump->damaged ? STATUS_DAMAGED : STATUS_OK;
}
