/* memory.h: a target's memory, through a GDB server or from a file. */
#ifndef MEMORY_H
#define MEMORY_H

#include "base/files.h"
#include "base/options.h"
#include "image/image.h"

struct memory {
	/* What was asked for. */
	const char *server;
	const char *ram_path;
	uint64_t header;
	uint64_t newest;
	bool previous;
	bool stay_halted;

	struct gdb *gdb;
	bool sees_only_tlb;
	struct bytes ram;
	uint64_t ram_start;
};

#define MEMORY_OPTIONS                                                                    \
	{ "gdb", required_argument, NULL, 'g' }, { "ram", required_argument, NULL, 'r' }, \
		{ "header", required_argument, NULL, 'a' }, { "halt", no_argument, NULL, 'H' }

void memory_take_option(struct memory *memory, int option);

/* Finds the header. */
void memory_open(struct memory *memory, const struct image *image);
bool memory_read(struct memory *memory, uint64_t address, void *to, size_t size);
void memory_close(struct memory *memory);

/* snapshot.c: the text of the dump that the target would send. Sets *is_whole. */
struct bytes pull_dump(struct memory *memory, const struct image *image, bool *is_whole);

#endif
