/* pull.c: `pull` and `stacks`, which need no target code to run. */
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "capture/dump.h"
#include "capture/memory.h"
#include "target/verbs.h"

int verb_pull(int argc, char **argv)
{
	static const struct option options[] = {
		MEMORY_OPTIONS,
		{ "newest", required_argument, NULL, 'n' },
		{ "previous", no_argument, NULL, 'p' },
		{ 0 },
	};
	struct memory memory = { 0 };
	const char *output = "-";
	struct image image;
	struct bytes text;
	bool is_whole;
	FILE *out;

	for (int option; (option = next_option(argc, argv, "o:", options)) != -1;) {
		memory_take_option(&memory, option);
		memory.previous |= option == 'p';
		if (option == 'n')
			memory.newest = parse_number("--newest", optarg, 1, UINT32_MAX);
		else if (option == 'o')
			output = optarg;
	}
	image_open(&image, operands(argc, argv, 1)[0]);
	refuse_to_overwrite(output, image.path);
	refuse_to_overwrite(output, memory.ram_path ?: image.path);

	/* First, as a probe can take minutes. */
	out = output_open(output);
	text = pull_dump(&memory, &image, &is_whole);
	progress_end();
	fwrite(text.data, 1, text.size, out);
	output_close(out);
	free(text.data);
	return is_whole ? STATUS_OK : STATUS_DAMAGED;
}

static void print_place(const struct dump *dump, uint64_t address, bool with_offset)
{
	const struct function *function =
		dump_function(dump, dump_function_at(dump, address - 1, AT_THE_END));

	put_terminal_text(stdout, function->full_name);
	if (with_offset && !function->module)
		printf(function->size ? "+0x%lx" : " 0x%lx", address - function->address);
}

/* Several subscribers can hook one call. */
static bool is_same_call(const struct open_frame *a, const struct open_frame *b)
{
	return a->thread == b->thread && a->resume == b->resume && a->sp == b->sp;
}

/* Prints the thread whose frames begin at `first`, and returns where the next one's do. */
static size_t print_frames(const struct dump *dump, size_t first)
{
	const struct open_frame *frames = dump->frames;
	unsigned number = 0;
	size_t i;

	for (i = first; i < dump->frame_count && frames[i].thread == frames[first].thread; i++) {
		bool is_last =
			i + 1 == dump->frame_count || frames[i + 1].thread != frames[i].thread;

		if (!frames[i].resume || (!is_last && is_same_call(&frames[i], &frames[i + 1])))
			continue;
		printf("  #%-2u ", number++);
		print_place(dump, frames[i].resume, false);
		if (frames[i].caller == dump->image->return_trampoline) {
			fputs(" <- a tail call", stdout);
		} else {
			fputs(" <- ", stdout);
			print_place(dump, frames[i].caller, true);
		}
		putchar('\n');
	}
	if (!number)
		puts("  no hooked call is open");
	return i;
}

static void print_thread_name(const struct dump *dump, uint32_t thread)
{
	put_terminal_text(stdout, dump_thread_name(dump, thread));
	printf("-%u", thread);
}

static bool is_running(const struct dump *dump, uint32_t thread)
{
	for (size_t i = 0; i < dump->cpu_state_count; i++) {
		if (dump->cpus[i].thread == thread)
			return true;
	}
	return false;
}

static void print_stacks(const struct dump *dump)
{
	for (const struct cpu_state *cpu = dump->cpus; cpu < dump->cpus + dump->cpu_state_count;
	     cpu++) {
		size_t first = 0;

		printf("CPU %u: ", cpu->id);
		print_thread_name(dump, cpu->thread);
		puts(!cpu->online ? ", offline" : cpu->trap_depth ? ", in an interrupt" : "");
		while (first < dump->frame_count && dump->frames[first].thread != cpu->thread)
			first++;
		if (first < dump->frame_count)
			print_frames(dump, first);
	}
	for (size_t i = 0; i < dump->frame_count;) {
		if (is_running(dump, dump->frames[i].thread)) {
			i++;
			continue;
		}
		fputs("Not running: ", stdout);
		print_thread_name(dump, dump->frames[i].thread);
		putchar('\n');
		i = print_frames(dump, i);
	}
}

int verb_stacks(int argc, char **argv)
{
	static const struct option options[] = { MEMORY_OPTIONS, DUMP_OPTION, { 0 } };
	struct memory memory = { .newest = 1 };
	bool is_whole = true;
	struct image image;
	struct dump dump;
	bool is_live;
	char **paths;

	for (int option; (option = next_option(argc, argv, "", options)) != -1;)
		memory_take_option(&memory, option);
	is_live = memory.server || memory.ram_path;
	paths = operands(argc, argv, is_live ? 1 : 2);
	image_open(&image, paths[0]);
	if (is_live)
		dump_read(&dump, &image, pull_dump(&memory, &image, &is_whole), "memory");
	else
		dump_read(&dump, &image, read_file(paths[1]), paths[1]);

	if (!dump.cpu_state_count && !dump.frame_count)
		die("the dump holds no stacks, %s; `callwake show` has its last calls",
		    dump.damaged ? "whose lines may be missing" : "which a reset does not keep");
	print_stacks(&dump);
	return is_whole ? dump_status(&dump) : STATUS_DAMAGED;
}
