/* reload.c: a module that has gone leaves no redirect and no tally behind. */
#include "check.h"

#include "base/system.h"

extern const char many_start[], many_end[];

SUBJECT static long resident(void)
{
	return OPAQUE(1);
}

static void load(void)
{
	CHECK_EQUAL(k_module_load(many_start, (size_t)(many_end - many_start)), 0);
}

static void redirects_are_freed(void)
{
	char command[64];

	load();
	for (int i = 0; i < 32; i++) {
		snprintf(command, sizeof(command), "fail many_%c%d --return 0", 'a' + i / 8, i % 8);
		COMMAND(command);
	}
	CHECK_EQUAL(cw_command("fail resident --return 7"), CW_ENOMEM);
	CHECK_EQUAL(k_module_unload("many"), 0);
	COMMAND("fail resident --return 7");
	CHECK_EQUAL(resident(), 7);
	COMMAND("restore resident");
}

/* The test expects one call of each of the module's functions, and all of resident(). */
static void tallies_are_freed(void)
{
	const struct cw_ring *ring = cw_system.header->rings;
	uint32_t room;

	COMMAND("profile resident *:mod:many");
	resident();
	room = ring->tallies->room;
	for (int i = 0; i < 4; i++) {
		load();
		CHECK_EQUAL(ring->tallies->room, room - 32);
		CHECK_EQUAL(k_module_unload("many"), 0);
		resident();
		CHECK_EQUAL(ring->tallies->room, room);
	}
	load();
	COMMAND("dump");
}

int main(void)
{
	run_on(0);
	redirects_are_freed();
	tallies_are_freed();
	return 0;
}
