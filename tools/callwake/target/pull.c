/* pull.c: `pull` and `stacks`, which need no target code to run. */
#include <glib.h>
#include <stdio.h>

#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "capture/dump.h"
#include "capture/snapshot.h"
#include "target/gdb.h"
#include "target/verbs.h"
#include "view/stacks.h"

#define MEMORY_OPTIONS                                                                    \
	{ "gdb", required_argument, NULL, 'g' }, { "ram", required_argument, NULL, 'r' }, \
		{ "header", required_argument, NULL, 'a' }, { "halt", no_argument, NULL, 'H' }

struct request {
	const char *server;
	const char *ram_path;
	uint64_t header;
	uint64_t newest;
	bool previous;
	bool stay_halted;
	const char *output;
	unsigned which_dump;
};

struct debugger {
	struct gdb *gdb;
	bool sees_only_tlb;
	bool is_physical;
	uint64_t to_physical; /* from an address in the image */
};

static void take_option(struct request *request, int option)
{
	if (option == 'g')
		request->server = optarg;
	else if (option == 'r')
		request->ram_path = optarg;
	else if (option == 'a')
		request->header = parse_address("--header", optarg);
	else if (option == 'n')
		request->newest = parse_number("--newest", optarg, 1, UINT32_MAX);
	else if (option == 'o')
		request->output = optarg;
	else if (option == 'D')
		request->which_dump = parse_dump_number(optarg);
	request->previous |= option == 'p';
	request->stay_halted |= option == 'H';
}

static bool read_through_gdb(void *source, uint64_t address, void *to, size_t size)
{
	const struct debugger *debugger = source;

	if (debugger->is_physical)
		return gdb_read_physical(debugger->gdb, address + debugger->to_physical, to, size);
	return gdb_read(debugger->gdb, address, to, size) ||
	       (debugger->sees_only_tlb && gdb_read_physical(debugger->gdb, address, to, size));
}

/* 0 if that cannot be read. */
static uint64_t read_field(const struct memory *memory, uint64_t address, enum field structure,
			   enum field field)
{
	size_t size = size_of(memory->layout, structure);
	uint8_t *bytes = g_malloc(size);
	bool is_read = address && memory->read(memory->source, address, bytes, size);
	uint64_t number = is_read ? number_in((struct copy){ memory->layout, bytes }, field) : 0;

	g_free(bytes);
	return number;
}

/* Sets `header` if the debugger can see one. */
static bool finds_header(struct memory *memory, uint64_t system)
{
	uint64_t header = memory->header ?: read_field(memory, system, SYSTEM, SYSTEM_HEADER);

	if (read_field(memory, header, HEADER, HEADER_MAGIC) != CW_HEADER_MAGIC)
		return false;
	memory->header = header;
	return true;
}

static uint64_t distance_to_physical(const struct image *image, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
			return segment.p_paddr - segment.p_vaddr;
	}
	return 0;
}

/* A CPU in user mode may have page tables without the kernel, or other memory in its place. */
static void find_header(struct memory *memory, const struct image *image, uint64_t system)
{
	struct debugger *debugger = memory->source;
	g_auto(GStrv) cpus = NULL;
	uint8_t byte;
	bool is_mapped;

	if (finds_header(memory, system))
		return;
	is_mapped = memory->read(debugger, system, &byte, sizeof(byte));
	cpus = gdb_list_cpus(debugger->gdb);
	for (char **cpu = cpus; *cpu; cpu++) {
		if (gdb_choose_cpu(debugger->gdb, *cpu) && finds_header(memory, system))
			return;
	}
	debugger->is_physical = true;
	debugger->to_physical = distance_to_physical(image, system);
	if (!finds_header(memory, system) && !is_mapped)
		die("the target has no memory at 0x%lx; is %s what it runs, and is any CPU out of "
		    "user mode?",
		    system, image->path);
}

static struct snapshot snapshot_through_gdb(const struct request *request,
					    const struct image *image, struct memory memory)
{
	struct debugger debugger = { .sees_only_tlb = image->inspector->qemu_sees_only_tlb };
	struct snapshot snapshot;
	uint64_t system;

	if (request->previous)
		die("--previous needs --ram; or give the firmware `dump --previous`");
	if (!image_symbol(image, "cw_system", &system))
		die("%s does not hold the library", image->path);

	debugger.gdb = gdb_connect(request->server, !request->stay_halted);
	memory.read = read_through_gdb;
	memory.source = &debugger;
	find_header(&memory, image, system);
	snapshot = take_snapshot(&memory, image, request->newest);
	gdb_close(debugger.gdb);
	return snapshot;
}

/* Returns the text of the dump that the target would send. */
static struct bytes pull_dump(const struct request *request, const struct image *image,
			      bool *is_damaged)
{
	struct memory memory = { .layout = layout_for(image->word_size),
				 .header = request->header };
	struct snapshot snapshot;

	if (!request->server == !request->ram_path)
		die("give one of --gdb SERVER and --ram FILE");
	if (request->server) {
		snapshot = snapshot_through_gdb(request, image, memory);
	} else {
		memory_of_ram_image(&memory, request->ram_path, request->previous);
		snapshot = take_snapshot(&memory, image, request->newest);
	}
	if (!snapshot.system && !request->previous)
		warn("only the buffers are there, without the threads' stacks; was the target reset?");
	*is_damaged = snapshot.is_damaged;
	return snapshot_as_dump(&snapshot);
}

int verb_pull(int argc, char **argv)
{
	static const struct option options[] = {
		MEMORY_OPTIONS,
		{ "newest", required_argument, NULL, 'n' },
		{ "previous", no_argument, NULL, 'p' },
		{ 0 },
	};
	struct request request = { .output = "-" };
	struct image image;
	struct bytes text;
	bool is_damaged;
	FILE *out;

	for (int option; (option = next_option(argc, argv, "o:", options)) != -1;)
		take_option(&request, option);
	image_open(&image, operands(argc, argv, 1)[0]);
	refuse_to_overwrite(request.output, image.path);
	if (request.ram_path)
		refuse_to_overwrite(request.output, request.ram_path);

	/* A probe can take minutes, so a path that cannot be written is found out first. */
	out = output_open(request.output);
	text = pull_dump(&request, &image, &is_damaged);
	progress_end();
	fwrite(text.data, 1, text.size, out);
	output_close(out);
	g_free(text.data);
	return is_damaged ? STATUS_DAMAGED : STATUS_OK;
}

int verb_stacks(int argc, char **argv)
{
	static const struct option options[] = { MEMORY_OPTIONS, DUMP_OPTION, { 0 } };
	struct request request = { .newest = 1 };
	bool is_damaged = false;
	struct image image;
	struct bytes text;
	struct dump dump;
	bool is_live;
	char **paths;

	for (int option; (option = next_option(argc, argv, "", options)) != -1;)
		take_option(&request, option);
	is_live = request.server || request.ram_path;
	paths = operands(argc, argv, is_live ? 1 : 2);
	image_open(&image, paths[0]);
	text = is_live ? pull_dump(&request, &image, &is_damaged) : read_file(paths[1]);
	dump_read(&dump, &image, text, is_live ? "memory" : paths[1], request.which_dump);

	if (!dump.cpus->len && !dump.frames->len)
		die("the dump holds no stacks, %s; `callwake show` has its last calls",
		    dump.damaged ? "whose lines may be missing" : "which a reset does not keep");
	print_stacks(&dump);
	g_free(text.data);
	return is_damaged ? STATUS_DAMAGED : dump_status(&dump);
}
