/* text.c: lists the text log, and rebuilds the text as it was at any instant. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "format/line.h"
#include "format/printf.h"
#include "model/merge.h"
#include "view/verbs.h"

struct instant {
	uint64_t batch;
	uint64_t time_ns;
};

/* Code that came from outside the image. Once it is removed, its size is 0. */
struct region {
	uint64_t address;
	struct bytes code;
};

static void print_bytes(uint64_t bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		printf("%02x", (unsigned)(bytes >> (8 * i) & 0xff));
}

static void print_place(const struct image *image, uint64_t address)
{
	const struct function *function = image_function_at(image, address);
	char place[1024] = "";

	if (function)
		cw_format(place, sizeof(place), "  %s+%lu", function->name,
			  address - function->address);
	puts(place);
}

static void print_record(const struct dump *dump, const struct cw_text_record *record)
{
	switch (record->type) {
	case CW_TEXT_CHANGE:
		printf("  0x%lx  ", record->address);
		print_bytes(record->before, record->size);
		fputs(" -> ", stdout);
		print_bytes(record->after, record->size);
		print_place(dump->image,
			    record->address - dump->text_start + dump->image->text_start);
		break;
	case CW_TEXT_ADDED:
	case CW_TEXT_REMOVED:
		printf("  0x%lx  %lu bytes of code %s\n", record->address, record->after,
		       record->type == CW_TEXT_ADDED ? "added" : "removed");
		break;
	case CW_TEXT_CONTENT:
		printf("    0x%lx  ", record->address);
		print_bytes(record->after, record->size);
		putchar('\n');
		break;
	default:
		break;
	}
}

static uint8_t *bytes_at(const struct dump *dump, GArray *regions, uint64_t address, size_t size)
{
	array_for_each(struct region, region, regions) {
		uint64_t offset = address - region->address;

		if (offset < region->code.size && size <= region->code.size - offset)
			return region->code.data + offset;
	}
	return image_bytes(dump->image, address - dump->text_start + dump->image->text_start, size);
}

static void apply_region(const struct dump *dump, GArray *regions,
			 const struct cw_text_record *record)
{
	array_for_each(struct region, region, regions) {
		if (region->address == record->address)
			region->code.size = 0;
	}
	if (record->type == CW_TEXT_REMOVED)
		return;
	if (record->after / sizeof(record->after) > dump->text_records->len)
		die("the log adds more code at 0x%lx than it holds", record->address);
	*array_add(regions, struct region) =
		(struct region){ record->address, { g_malloc0(record->after), record->after } };
}

static void apply_record(const struct dump *dump, GArray *regions,
			 const struct cw_text_record *record)
{
	uint8_t *bytes = bytes_at(dump, regions, record->address, record->size);

	if (record->type == CW_TEXT_ADDED || record->type == CW_TEXT_REMOVED)
		apply_region(dump, regions, record);
	else if (!bytes)
		die("the log changes 0x%lx, where there is no code", record->address);
	else if (record->type == CW_TEXT_CHANGE &&
		 memcmp(bytes, &record->before, record->size) != 0)
		die("the log changes 0x%lx from bytes that were not there", record->address);
	else
		memcpy(bytes, &record->after, record->size);
}

static void write_text(const struct dump *dump, GArray *regions, const char *path)
{
	write_file(path, dump->image->file.data, dump->image->file.size);
	array_for_each(struct region, region, regions) {
		g_autofree char *name = g_strdup_printf("%s.0x%lx", path, region->address);

		if (region->code.size)
			write_file(name, region->code.data, region->code.size);
	}
}

/* Returns how many batches it went through. Batch 0 is the text as the log found it. */
static uint64_t replay_log(const struct dump *dump, GArray *regions, struct instant until,
			   bool list)
{
	const struct text_record *log = (struct text_record *)dump->text_records->data;
	uint64_t batches = 0;

	for (size_t i = 0; i < dump->text_records_made; i++) {
		const struct cw_text_record *record;
		uint64_t ns;

		if (i >= dump->text_records->len || log[i].number != i ||
		    log[i].record.size > sizeof(record->after))
			die("the text log is damaged in batch %lu; only earlier ones can be used",
			    batches ? batches - 1 : 0);
		record = &log[i].record;
		if (record->type != CW_TEXT_COMMIT) {
			apply_record(dump, regions, record);
			if (list)
				print_record(dump, record);
			continue;
		}

		ns = cw_is_before(record->address, dump->origin) && dump->origin
			     ? 0
			     : dump_ns(dump, record->address - dump->origin);
		if (batches > until.batch || ns > until.time_ns)
			break;
		if (list)
			printf("batch %lu at %lu ns%s\n", batches, ns,
			       batches ? "" : ": the log starts");
		batches++;
	}
	return batches;
}

static uint64_t time_of_event(struct dump *dump, uint64_t wanted)
{
	struct record record = { 0 };
	struct merge merge;
	uint64_t events = 0;

	merge_begin(&merge, dump);
	while (events < wanted && merge_next(&merge, &record))
		events += cw_slot_is_event(&record.slot);
	merge_end(&merge);
	if (events < wanted)
		die("there is no event %lu: the trace holds %lu", wanted, events);
	return dump_ns(dump, record.slot.time);
}

int verb_text(int argc, char **argv)
{
	static const struct option options[] = {
		{ "batch", required_argument, NULL, 'b' },
		{ "event", required_argument, NULL, 'e' },
		{ "time", required_argument, NULL, 't' },
		DUMP_OPTION,
		{ 0 },
	};
	struct instant until = { UINT64_MAX, UINT64_MAX };
	g_autoptr(GArray) regions = array_new(struct region);
	const char *output = NULL;
	unsigned which_dump = 0;
	uint64_t event = 0;
	uint64_t batches;
	struct dump dump;
	char **paths;

	for (int option; (option = next_option(argc, argv, "o:", options)) != -1;) {
		if (option == 'b')
			until.batch = parse_number("--batch", optarg, 0, UINT32_MAX);
		else if (option == 'e')
			event = parse_number("--event", optarg, 1, UINT64_MAX);
		else if (option == 't')
			until.time_ns = parse_number("--time", optarg, 0, UINT64_MAX);
		else if (option == 'D')
			which_dump = parse_dump_number(optarg);
		else
			output = optarg;
	}
	paths = operands(argc, argv, 2);
	for (size_t i = 0; output && i < 2; i++)
		refuse_to_overwrite(output, paths[i]);
	dump_open(&dump, paths[0], paths[1], which_dump);
	if (!dump.text_records_made)
		die("the dump holds no text log; start one with `patch log SIZE`");
	if (event)
		until.time_ns = time_of_event(&dump, event);

	batches = replay_log(&dump, regions, until, !output);
	if (!batches)
		die("that instant is before the text log started");
	if (until.batch != UINT64_MAX && until.time_ns == UINT64_MAX && batches <= until.batch)
		die("there is no batch %lu: the last is %lu", until.batch, batches - 1);
	if (output)
		write_text(&dump, regions, output);
	return dump_status(&dump);
}
