/* loader.c: runs IMAGE away from its link address, and applies only its relative relocations. */
#include <stdbool.h>

#include "print.h"

#ifndef IMAGE
#define IMAGE "moved.bin"
#endif

#define ROOM (512 * 1024)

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

__asm__(".pushsection .rodata\n"
	".globl image, image_end\n"
	"image: .incbin \"" IMAGE "\"\n"
	"image_end:\n"
	".popsection");

extern const char image[], image_end[];

static _Alignas(4096) char memory[ROOM];

static bool run_image(void)
{
	const struct header *header = (const struct header *)memory;
	uintptr_t base = (uintptr_t)memory;
	const struct relocation *table;

	for (size_t i = 0; i < ROOM && image + i < image_end; i++)
		((volatile char *)memory)[i] = image[i];
	if (header->size > ROOM)
		return false;

	table = (const struct relocation *)(base + header->relocations);
	for (size_t i = 0; i < header->relocations_size / sizeof(*table); i++) {
		if (table[i].type && !table[i].symbol)
			*(uintptr_t *)(base + table[i].offset) = base + table[i].addend;
	}
	return ((bool (*)(void))(base + header->entry))();
}

void solo_start(void)
{
	print_number("exit", !run_image());
	machine_power_off();
}
