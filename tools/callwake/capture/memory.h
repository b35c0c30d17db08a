/* memory.h: a target's memory, wherever it is read from. */
#ifndef CAPTURE_MEMORY_H
#define CAPTURE_MEMORY_H

#include "capture/layout.h"

struct memory {
	/* Returns false if any of it is not there. */
	bool (*read)(void *source, uint64_t address, void *to, size_t size);
	void *source;
	const struct layout *layout;
	uint64_t header; /* the address of the library's header; 0 if it has not been started */
};

/*
 * ram.c. Opens a raw image of RAM. `layout` must be set. Unless `header` is set too, it
 * finds one: the latest boot's, or with `previous` the earliest's. Dies if there is none.
 */
void memory_of_ram_image(struct memory *memory, const char *path, bool previous);

#endif
