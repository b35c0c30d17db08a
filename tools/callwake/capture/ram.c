/* ram.c: a target's memory, from a raw image of RAM that may begin at any address. */
#include <glib.h>
#include <string.h>

#include "base/files.h"
#include "base/header.h"
#include "base/message.h"
#include "capture/memory.h"

struct ram {
	struct bytes bytes;
	uint64_t start; /* the address of the first byte */
};

static bool read_ram(void *source, uint64_t address, void *to, size_t size)
{
	const struct ram *ram = source;
	uint64_t offset = address - ram->start;

	if (offset > ram->bytes.size || size > ram->bytes.size - offset)
		return false;
	if (size)
		memcpy(to, ram->bytes.data + offset, size);
	return true;
}

/* A header holds its own address, which tells at what address the file begins. */
void memory_of_ram_image(struct memory *memory, const char *path, bool previous)
{
	const uint64_t magic = GUINT64_TO_LE(CW_HEADER_MAGIC);
	const struct layout *layout = memory->layout;
	struct ram *ram = g_new0(struct ram, 1);
	uint64_t wanted = memory->header;
	uint64_t chosen_boot = 0;
	size_t found = 0;
	const uint8_t *end;

	ram->bytes = map_file(path);
	end = ram->bytes.data + ram->bytes.size;
	for (const uint8_t *at = ram->bytes.data;
	     (at = memmem(at, (size_t)(end - at), &magic, sizeof(magic))) &&
	     size_of(layout, HEADER) <= (size_t)(end - at);
	     at++) {
		struct copy header = { layout, at };
		uint64_t address = number_in(header, HEADER_ADDRESS);
		uint64_t boot = number_in(header, HEADER_BOOT);

		if (!is_valid_header(header) || (wanted && wanted != address))
			continue;
		if (!found++ || (boot < chosen_boot) == previous) {
			chosen_boot = boot;
			memory->header = address;
			ram->start = address - (uint64_t)(at - ram->bytes.data);
		}
	}
	if (!found)
		die("%s holds no sound header; save all of the firmware's RAM, after cw_start()",
		    path);
	if (previous && found == 1)
		die("%s holds the trace of only one boot", path);
	memory->read = read_ram;
	memory->source = ram;
}
