/* four_harts.c: the RAM and harts of a board with four U54s. */
#include "platform.h"

/* A debugger leaves no device tree, and every such board is the same. */
void k_machine_probe(struct k_machine *machine, uintptr_t boot_argument)
{
	(void)boot_argument;
	machine->ram_end = BOARD_RAM_END;
	machine->cpu_count = BOARD_MAX_CPUS;
	for (unsigned i = 0; i < machine->cpu_count; i++)
		machine->hardware_ids[i] = BOARD_FIRST_HART + i;
}
