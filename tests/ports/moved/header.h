/* header.h: what moved.ld puts at the start of an image. */
#ifndef HEADER_H
#define HEADER_H

#include <stddef.h>
#include <stdint.h>

struct header {
	uintptr_t entry;
	uintptr_t relocations;
	uintptr_t relocations_size;
	uintptr_t size;
};

struct relocation {
	uintptr_t offset;
	uint32_t type;
	uint32_t symbol;
	uintptr_t addend;
};

/* Applies only the relative relocations. */
static inline void relocate(uintptr_t base)
{
	const struct header *header = (const struct header *)base;
	const struct relocation *table = (const struct relocation *)(base + header->relocations);

	for (size_t i = 0; i < header->relocations_size / sizeof(*table); i++) {
		if (table[i].type && !table[i].symbol)
			*(uintptr_t *)(base + table[i].offset) = base + table[i].addend;
	}
}

#endif
