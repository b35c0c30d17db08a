/* dump.c: sorts a capture's chunks into rings, threads, stacks, the profile and the text log. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/files.h"
#include "base/message.h"
#include "capture/dump.h"

#define CENTURY_S (100 * 366ul * 24 * 3600)

static const char *hexadecimal(struct bytes bytes)
{
	GString *text = g_string_new(bytes.size ? "" : "(none)");

	for (size_t i = 0; i < bytes.size; i++)
		g_string_append_printf(text, "%02x", bytes.data[i]);
	return g_string_free(text, FALSE);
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
	dump->clock_bits = (unsigned)read_optional(body) % 64;
}

static uint32_t read_cost(struct reader *body)
{
	return (uint32_t)read_up_to(body, UINT32_MAX, "a cost");
}

static void read_costs(struct dump *dump, struct reader *body)
{
	dump->costs.call = read_cost(body);
	dump->costs.hidden = read_cost(body);
	dump->profile_cost = read_cost(body);
	for (size_t path = 0; path < CW_PATHS; path++) {
		uint32_t inside = read_cost(body);

		dump->costs.paths[path].whole = read_cost(body);
		dump->costs.paths[path].inside = MIN(inside, dump->costs.paths[path].whole);
	}
}

static void read_rates(struct dump *dump, struct reader *body)
{
	for (g_array_set_size(dump->rates, 0); has_more(body);) {
		struct cw_rate *rate = array_add(dump->rates, struct cw_rate);

		rate->hz = read_up_to(body, MAX_CLOCK_HZ, "a clock rate");
		rate->until = read_number(body);
		rate->records = read_number(body);
	}
}

/* Reads a ring's CPU and lane, and adds the ring if it is new. */
static struct ring *find_ring(struct dump *dump, struct reader *body)
{
	unsigned cpu = (unsigned)read_up_to(body, UINT32_MAX, "a CPU id");
	unsigned lane = (unsigned)read_up_to(body, CW_LANES - 1, "a lane");
	bool is_new_cpu = true;
	struct ring *ring;

	array_for_each(struct ring, known, dump->rings) {
		if (known->cpu == cpu && known->lane == lane)
			return known;
		is_new_cpu &= known->cpu != cpu;
	}
	if (is_new_cpu && ++dump->cpu_count > MAX_CPUS)
		die("the dump claims more than %u CPUs, which is the limit", MAX_CPUS);
	ring = array_add(dump->rings, struct ring);
	ring->blocks = array_new(struct block);
	ring->cpu = cpu;
	ring->lane = lane;
	return ring;
}

static void read_ring(struct dump *dump, struct reader *body)
{
	struct ring *ring = find_ring(dump, body);

	ring->oldest = read_up_to(body, MAX_RECORDS, "a record number");
	ring->end = read_up_to(body, MAX_RECORDS, "a record number");
	ring->dropped = read_up_to(body, MAX_RECORDS, "a count");
	ring->made = read_number(body);
	/* A writer that was stopped between its two counts can leave -1. */
	if (ring->made > ring->end + ring->dropped)
		ring->made = 0;
	ring->untallied = read_optional(body);
	ring->unhooked = read_optional(body);
	ring->unhooked_in_profile = read_optional(body);
}

static char *read_string(struct reader *body)
{
	struct bytes bytes = read_bytes(body);

	return mend_utf8(g_strndup((char *)bytes.data, bytes.size));
}

static void read_threads(struct dump *dump, struct reader *body)
{
	while (has_more(body)) {
		struct thread_name *thread = array_add(dump->threads, struct thread_name);
		struct bytes name;

		thread->id = (uint32_t)read_up_to(body, CW_THREAD_ID_MASK, "a thread id");
		thread->order = dump->threads->len;
		name = read_bytes(body);
		memcpy(thread->name, name.data, MIN(name.size, CW_NAME_SIZE - 1));
		mend_utf8(thread->name);
	}
}

static void read_block(struct dump *dump, const struct chunk *chunk, struct reader *body)
{
	struct ring *ring = find_ring(dump, body);
	struct block *block = array_add(ring->blocks, struct block);

	block->end = read_up_to(body, MAX_RECORDS, "a record number");
	block->chunk = chunk;
}

static void read_text_records(struct dump *dump, struct reader *body)
{
	for (uint64_t number = read_number(body); has_more(body); number++) {
		struct text_record *entry = array_add(dump->text_records, struct text_record);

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
	struct module_function *symbol = array_add(dump->module_functions, struct module_function);

	symbol->since = read_number(body);
	symbol->until = read_number(body);
	symbol->function.address = read_number(body);
	symbol->function.size = read_number(body);
	symbol->function.module = read_string(body);
	symbol->function.file = read_string(body);
	symbol->function.name = read_string(body);
	symbol->function.full_name = symbol->function.name;
}

static void read_cpus(struct dump *dump, struct reader *body)
{
	while (has_more(body)) {
		struct cpu_state *cpu = array_add(dump->cpus, struct cpu_state);

		if (dump->cpus->len > MAX_CPUS)
			die("the dump claims more than %u CPUs, which is the limit", MAX_CPUS);
		cpu->id = (unsigned)read_number(body);
		cpu->online = read_number(body);
		cpu->thread = read_number(body) & CW_THREAD_ID_MASK;
		cpu->trap_depth = (unsigned)read_number(body);
		cpu->skew = dump->version > 1 ? (int64_t)read_number(body) : 0;
	}
}

static uint64_t read_code_address(const struct dump *dump, struct reader *body)
{
	const struct image *image = dump->image;

	return (image->text_start + read_number(body)) & ~(uint64_t)image->inspector->code_bit;
}

static void read_stack(struct dump *dump, struct reader *body)
{
	uint32_t thread = read_number(body) & CW_THREAD_ID_MASK;

	if (!has_more(body))
		array_add(dump->frames, struct open_frame)->thread = thread;
	while (has_more(body)) {
		struct open_frame *frame = array_add(dump->frames, struct open_frame);

		frame->thread = thread;
		frame->is_profiled = read_number(body);
		frame->resume = read_code_address(dump, body);
		frame->caller = read_code_address(dump, body);
		frame->sp = read_number(body);
		frame->so_far.untimed = frame->is_profiled;
		if (!frame->is_profiled || dump->version == 1)
			continue;
		frame->so_far.total = (int64_t)read_number(body);
		frame->so_far.open = frame->so_far.total;
		frame->so_far.self = (int64_t)read_number(body);
		frame->so_far.absence.switched_out = read_number(body);
		frame->so_far.overhead = read_number(body);
	}
}

static void read_tallies(struct dump *dump, struct reader *body)
{
	while (has_more(body)) {
		struct cw_tally *tally = array_add(dump->tallies, struct cw_tally);

		tally->site = (uint32_t)read_number(body);
		tally->untimed = (uint32_t)read_number(body);
		tally->timed = read_number(body);
		tally->total = (int64_t)read_number(body);
		tally->self = (int64_t)read_number(body);
		tally->shortest = (int64_t)read_number(body);
		tally->longest = (int64_t)read_number(body);
		tally->absence.interrupted = read_number(body);
		tally->absence.switched_out = read_number(body);
		if (dump->version == 1)
			continue;
		tally->overhead = read_number(body);
		tally->nested = (int64_t)read_number(body);
		tally->open = (int64_t)read_number(body);
	}
}

static int compare_rings(const void *left, const void *right)
{
	const struct ring *a = left;
	const struct ring *b = right;

	return compare_numbers(a->cpu, b->cpu) ?: compare_numbers(a->lane, b->lane);
}

static int compare_blocks(const void *a, const void *b)
{
	return compare_numbers(((const struct block *)b)->end, ((const struct block *)a)->end);
}

/* Of a thread's names, the last that was sent comes first. */
static int compare_threads(const void *left, const void *right)
{
	const struct thread_name *a = left;
	const struct thread_name *b = right;

	return compare_numbers(a->id, b->id) ?: compare_numbers(b->order, a->order);
}

static void sort_rings(struct dump *dump)
{
	size_t index = 0;
	size_t cpus = 0;

	g_array_sort(dump->rings, compare_rings);
	array_for_each(struct ring, ring, dump->rings) {
		ring->is_first_of_cpu = !index || ring->cpu != ring[-1].cpu;
		cpus += ring->is_first_of_cpu;
		ring->cpu_index = cpus - 1;
		ring->index = index++;
		g_array_sort(ring->blocks, compare_blocks);
		array_for_each(struct cpu_state, cpu, dump->cpus)
			ring->skew = cpu->id == ring->cpu ? cpu->skew : ring->skew;
	}
}

static void keep_latest_thread_names(struct dump *dump)
{
	struct thread_name *kept = (struct thread_name *)dump->threads->data;
	unsigned count = 0;

	g_array_sort(dump->threads, compare_threads);
	array_for_each(struct thread_name, thread, dump->threads) {
		if (!count || thread->id != kept[count - 1].id)
			kept[count++] = *thread;
	}
	g_array_set_size(dump->threads, count);
}

/*
 * No machine has been up for a century, so a clock that says so began near its maximum, and may
 * have wrapped during the trace. Times then count from the oldest record.
 */
static void find_origin(struct dump *dump)
{
	struct cw_slot slots[CW_CHUNK_MAX];
	bool is_near_wrap = false;
	uint64_t oldest = 0;
	bool found = false;

	array_for_each(struct ring, ring, dump->rings) {
		uint32_t thread;
		size_t count;
		uint64_t time;

		if (!ring->blocks->len)
			continue;
		count = decode_records(dump,
				       array_at(ring->blocks, struct block, ring->blocks->len - 1),
				       slots, &thread);
		while (count && !cw_slot_has_time(&slots[count - 1]))
			count--;
		if (!count)
			continue;
		time = slots[count - 1].time;
		is_near_wrap |= time / dump->clock_hz > CENTURY_S || time > INT64_MAX;
		if (!found || cw_is_before(time, oldest))
			oldest = time;
		found = true;
	}
	dump->origin = is_near_wrap ? oldest : 0;
}

/* A ring's counts come at both ends of a dump, but only now and then in a stream. */
static bool lacks_counts(const struct dump *dump)
{
	array_for_each(struct ring, ring, dump->rings) {
		if (ring->blocks->len && array_at(ring->blocks, struct block, 0)->end > ring->end)
			return true;
	}
	return false;
}

/* Those that the target has found. */
static void note_clock_faults(struct dump *dump)
{
	if (dump->flags & CW_DUMP_CLOCK_STEPPED)
		dump_note_clock_fault(dump, CLOCK_STEPPED_BACK);
	if (dump->flags & CW_DUMP_RATE_UNKNOWN)
		dump_note_clock_fault(dump, CLOCK_RATE_UNKNOWN);
	array_for_each(struct cw_rate, rate, dump->rates) {
		if (!rate->hz)
			dump_note_clock_fault(dump, CLOCK_RATE_UNKNOWN);
	}
	array_for_each(struct cpu_state, cpu, dump->cpus) {
		if (cpu->skew)
			dump_note_clock_fault(dump, CLOCKS_DIFFER);
	}
}

static void guess_header(struct dump *dump)
{
	dump->clock_hz = 1000000000;
	dump->text_start = dump->image->text_start;
	warn("what is left of the dump has no header: nothing shows that it is from %s, and its "
	     "times count ticks as nanoseconds",
	     dump->image->path);
}

void dump_read(struct dump *dump, struct image *image, struct bytes text, const char *log_path,
	       unsigned which)
{
	static void (*const readers[])(struct dump *dump, struct reader *body) = {
		[CW_CHUNK_HEADER] = read_header,     [CW_CHUNK_RING] = read_ring,
		[CW_CHUNK_THREADS] = read_threads,   [CW_CHUNK_COSTS] = read_costs,
		[CW_CHUNK_TEXT] = read_text_records, [CW_CHUNK_SYMBOL] = read_symbol,
		[CW_CHUNK_CPUS] = read_cpus,	     [CW_CHUNK_STACK] = read_stack,
		[CW_CHUNK_PROFILE] = read_tallies,   [CW_CHUNK_RATES] = read_rates,
		[CW_CHUNK_PEAKS] = read_peaks,	     [CW_CHUNK_PEAK] = read_peak,
		[CW_CHUNK_LINKS] = read_links,	     [CW_CHUNK_COVERAGE] = read_coverage,
		[CW_CHUNK_PROBE] = read_probe,
	};
	struct capture *capture = &dump->capture;
	bool ended = false;

	*dump = (struct dump){
		.image = image,
		.rates = array_new(struct cw_rate),
		.rings = array_new(struct ring),
		.threads = array_new(struct thread_name),
		.module_functions = array_new(struct module_function),
		.cpus = array_new(struct cpu_state),
		.frames = array_new(struct open_frame),
		.tallies = array_new(struct cw_tally),
		.text_records = array_new(struct text_record),
	};
	capture_read(capture, text, log_path, which);
	array_for_each(struct chunk, chunk, capture->chunks) {
		uint8_t room[CW_CHUNK_MAX];
		struct reader body = chunk_body(chunk, room);

		dump->version = (unsigned)chunk->version;
		if (chunk->type == CW_CHUNK_RECORDS)
			read_block(dump, chunk, &body);
		else if (chunk->type < COUNT(readers) && readers[chunk->type])
			readers[chunk->type](dump, &body);
		capture->missing += body.overrun;
		ended = chunk->type == CW_CHUNK_END;
	}

	if (capture->missing)
		warn("%lu line%s of the dump missing or damaged; any events there count as lost",
		     capture->missing, capture->missing == 1 ? "" : "s");
	if (!ended)
		warn("the dump is cut short; any events after the cut count as lost");
	dump->damaged = capture->missing || !ended || !dump->clock_hz;
	if (!dump->clock_hz)
		guess_header(dump);
	sort_rings(dump);
	sort_peaks(dump);
	keep_latest_thread_names(dump);
	if (dump->damaged && lacks_counts(dump))
		warn("the dump's totals are missing too, so more may be lost than is counted");
	find_origin(dump);
	note_clock_faults(dump);
}

void dump_open(struct dump *dump, const char *image_path, const char *log_path, unsigned which)
{
	struct image *image = g_new0(struct image, 1);

	image_open(image, image_path);
	image_find_files(image);
	dump_read(dump, image, map_file(log_path), log_path, which);
}

void dump_free(struct dump *dump)
{
	array_for_each(struct ring, ring, dump->rings)
		g_array_unref(ring->blocks);
	array_for_each(struct module_function, symbol, dump->module_functions) {
		g_free((char *)symbol->function.module);
		g_free((char *)symbol->function.file);
		g_free((char *)symbol->function.name);
	}
	g_array_unref(dump->rates);
	g_array_unref(dump->rings);
	g_array_unref(dump->threads);
	g_array_unref(dump->module_functions);
	g_array_unref(dump->cpus);
	g_array_unref(dump->frames);
	g_array_unref(dump->tallies);
	g_array_unref(dump->text_records);
	free_findings(dump);
	capture_free(&dump->capture);
}

int dump_status(const struct dump *dump)
{
	return dump->damaged ? STATUS_DAMAGED : STATUS_OK;
}
