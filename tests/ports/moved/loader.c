/* loader.c: runs IMAGE away from its link address, and applies only its relative relocations. */
#include <stdbool.h>

#include "header.h"
#include "print.h"

#ifndef IMAGE
#define IMAGE "moved.bin"
#endif

#define ROOM (1024 * 1024)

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

	for (size_t i = 0; i < ROOM && image + i < image_end; i++)
		((volatile char *)memory)[i] = image[i];
	if (header->size > ROOM)
		return false;

	relocate(base);
	return ((bool (*)(void))(base + header->entry))();
}

void solo_start(void)
{
	print_number("exit", !run_image());
	machine_power_off();
}
