/* devicetree.c: finds RAM and CPUs in a flattened device tree. */
#include <string.h>

#include "internal.h"

#define FDT_MAGIC      0xd00dfeed
#define FDT_BEGIN_NODE 1
#define FDT_END_NODE   2
#define FDT_PROPERTY   3
#define FDT_END	       9

#define HEADER_STRUCTURE 2 /* in words */
#define HEADER_STRINGS	 3

/* A board can learn of each device, by its first "compatible" name. */
#ifndef BOARD_SEE_DEVICE
#define BOARD_SEE_DEVICE(compatible) ((void)0)
#endif

static uint64_t read_cells(const uint32_t *cells, size_t count)
{
	uint64_t value = 0;

	/* Bytewise, as this runs before the MMU is on and some CPUs have no byte swap. */
	for (size_t i = 0; i < 4 * count; i++)
		value = value << 8 | ((const volatile uint8_t *)cells)[i];
	return value;
}

static bool is_node(const char *name, const char *kind)
{
	size_t length = strlen(kind);

	return !strncmp(name, kind, length) && (name[length] == '@' || !name[length]);
}

static void take_reg(struct k_machine *machine, const char *node, const uint32_t *cells,
		     size_t count)
{
	if (is_node(node, "cpu") && machine->cpu_count < BOARD_MAX_CPUS)
		machine->hardware_ids[machine->cpu_count++] = read_cells(cells, count);

	for (size_t i = 0; is_node(node, "memory") && i + 4 <= count; i += 4) {
		uint64_t start = read_cells(cells + i, 2);
		uint64_t size = read_cells(cells + i + 2, 2);

		if ((uintptr_t)cw_text_start - start < size)
			machine->ram_end = start + size;
	}
}

void k_machine_probe(struct k_machine *machine, uintptr_t boot_argument)
{
	const uint32_t *header = (const uint32_t *)(boot_argument ?: BOARD_DEVICETREE);
	const uint32_t *next;
	const char *strings;
	const char *node = "";

	if (!header || read_cells(header, 1) != FDT_MAGIC)
		k_panic("no device tree at %p", (const void *)header);
	next = header + read_cells(header + HEADER_STRUCTURE, 1) / 4;
	strings = (const char *)header + read_cells(header + HEADER_STRINGS, 1);

	for (uint64_t token; (token = read_cells(next++, 1)) != FDT_END;) {
		if (token == FDT_BEGIN_NODE) {
			node = (const char *)next;
			next += strlen(node) / 4 + 1;
		} else if (token == FDT_END_NODE) {
			node = "";
		} else if (token == FDT_PROPERTY) {
			size_t count = (read_cells(next, 1) + 3) / 4;
			const char *name = strings + read_cells(next + 1, 1);

			if (!strcmp(name, "reg"))
				take_reg(machine, node, next + 2, count);
			else if (!strcmp(name, "compatible"))
				BOARD_SEE_DEVICE((const char *)(next + 2));
			next += 2 + count;
		}
	}
}
