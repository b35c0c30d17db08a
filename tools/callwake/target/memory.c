/* memory.c: see memory.h. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "base/system.h"
#include "capture/memory.h"
#include "image/inspect.h"
#include "record/validate.h"
#include "target/gdb.h"

void memory_take_option(struct memory *memory, int option)
{
	if (option == 'g')
		memory->server = optarg;
	else if (option == 'r')
		memory->ram_path = optarg;
	else if (option == 'a')
		memory->header = parse_address("--header", optarg);
	memory->stay_halted |= option == 'H';
}

/* Mapped, since RAM can be large. */
static struct bytes map_file(const char *path)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	void *data = MAP_FAILED;

	if (descriptor < 0 || fstat(descriptor, &status))
		die("cannot open %s: %s", path, strerror(errno));
	if (status.st_size)
		data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
	close(descriptor);
	return data == MAP_FAILED ? read_file(path)
				  : (struct bytes){ data, (size_t)status.st_size };
}

/* A header says where it lies, and so where the file begins. */
static void search_ram(struct memory *memory)
{
	const uint64_t magic = CW_HEADER_MAGIC;
	const uint8_t *end = memory->ram.data + memory->ram.size;
	struct cw_identity chosen = { .magic = 0 };
	struct cw_header header;
	size_t found = 0;

	for (const uint8_t *at = memory->ram.data;
	     (at = memmem(at, (size_t)(end - at), &magic, sizeof(magic))) &&
	     sizeof(header) <= (size_t)(end - at);
	     at++) {
		memcpy(&header, at, sizeof(header));
		if (!cw_header_is_valid(&header) ||
		    (memory->header && memory->header != header.is.address))
			continue;
		if (!found++ || (header.is.boot < chosen.boot) == memory->previous) {
			chosen = header.is;
			memory->ram_start = chosen.address - (uint64_t)(at - memory->ram.data);
		}
	}
	if (!found)
		die("%s holds no sound header; save all of the firmware's RAM, after cw_start()",
		    memory->ram_path);
	if (memory->previous && found == 1)
		die("%s holds the trace of only one boot", memory->ram_path);
	memory->header = chosen.address;
}

void memory_open(struct memory *memory, const struct image *image)
{
	uint64_t system;

	if (!memory->server == !memory->ram_path)
		die("give one of --gdb SERVER and --ram FILE");
	if (memory->ram_path) {
		memory->ram = map_file(memory->ram_path);
		search_ram(memory);
		return;
	}

	if (memory->previous)
		die("--previous needs --ram; or give the firmware `dump --previous`");
	if (!image_symbol(image, "cw_system", &system))
		die("%s does not hold the library", image->path);
	memory->sees_only_tlb = image->inspector->qemu_sees_only_tlb;
	memory->gdb = gdb_connect(memory->server, !memory->stay_halted);
	if (!memory->header && !memory_read(memory, system + offsetof(struct cw_system, header),
					    &memory->header, sizeof(memory->header)))
		die("the target has no memory at 0x%lx; is %s what it runs?", system, image->path);
}

bool memory_read(struct memory *memory, uint64_t address, void *to, size_t size)
{
	uint64_t offset = address - memory->ram_start;
	bool done;

	if (memory->gdb)
		return gdb_read(memory->gdb, address, to, size) ||
		       (memory->sees_only_tlb && gdb_read_physical(memory->gdb, address, to, size));
	done = offset <= memory->ram.size && size <= memory->ram.size - offset;
	if (done && size)
		memcpy(to, memory->ram.data + offset, size);
	return done;
}

void memory_close(struct memory *memory)
{
	if (memory->gdb)
		gdb_close(memory->gdb);
	memory->gdb = NULL;
}
