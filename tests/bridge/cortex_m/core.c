/* core.c: the core and its memory, through QEMU's GDB server. QEMU must have been given -S. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cortex_m.h"

#define RAM	 0x20000000
#define RAM_SIZE (16 << 10)

#define RESET_VECTOR   4
#define THUMB_STATE    BIT(24)
#define STORE_R1_AT_R0 0x6001
#define BKPT	       0xbe
#define ROUTINE_HALVES 64 /* more than any that OpenOCD runs here */

enum core_state core_state;

static bool qemu_is_running;
static uint32_t routine;
static uint16_t routine_code[ROUTINE_HALVES];

uint32_t core_get(unsigned number)
{
	uint32_t value;

	if (!gdb_unhex(gdb_ask("p%x", number), &value, sizeof(value)))
		errx(EXIT_FAILURE, "cannot read register %u", number);
	return value;
}

void core_set(unsigned number, uint32_t value)
{
	if (!gdb_do("P%x=%s", number, gdb_hex(&value, sizeof(value))))
		errx(EXIT_FAILURE, "cannot write register %u", number);
}

bool core_read(uint32_t address, void *data, size_t size)
{
	return gdb_unhex(gdb_ask("m%x,%zx", address, size), data, size);
}

static bool write_ram(uint32_t address, unsigned size, uint32_t value)
{
	return gdb_do("M%x,%x:%s", address, size, gdb_hex(&value, size));
}

void core_step(void)
{
	gdb_ask("s");
}

/* A debugger's write would pass devices by, and the flash controller too. So the core stores it. */
static void store(uint32_t address, uint32_t value)
{
	const unsigned numbers[] = { 0, 1, PC, XPSR };
	const uint32_t values[] = { address, value, RAM, THUMB_STATE };
	uint32_t saved[4];
	uint32_t covered;

	core_read(RAM, &covered, sizeof(covered));
	write_ram(RAM, 2, STORE_R1_AT_R0);
	for (size_t i = 0; i < 4; i++) {
		saved[i] = core_get(numbers[i]);
		core_set(numbers[i], values[i]);
	}
	core_step();
	for (size_t i = 0; i < 4; i++)
		core_set(numbers[i], saved[i]);
	write_ram(RAM, sizeof(covered), covered);
}

bool core_write(uint32_t address, unsigned size, uint32_t value)
{
	if (address - RAM < RAM_SIZE)
		return write_ram(address, size, value);
	if (size == sizeof(value))
		store(address, value);
	return size == sizeof(value);
}

void core_break_at(uint32_t address, bool is_set)
{
	gdb_ask("%c0,%x,2", is_set ? 'Z' : 'z', address);
}

static void break_in_routine(bool is_set)
{
	for (uint32_t i = 0; routine && i < ROUTINE_HALVES; i++) {
		if (routine_code[i] >> 8 == BKPT)
			core_break_at(routine + 2 * i, is_set);
	}
}

/* OpenOCD's routines in RAM end in a BKPT, of which QEMU would make a HardFault. */
void core_resume(void)
{
	uint32_t pc = core_get(PC);

	break_in_routine(false);
	routine = pc - RAM < RAM_SIZE ? pc : 0;
	core_read(routine, routine_code, sizeof(routine_code));
	break_in_routine(true);
	core_state = RUNNING;
}

/* A chip with nothing in its flash locks up, which would end QEMU. */
static void leave_reset(void)
{
	uint32_t vector = 0;

	core_read(RESET_VECTOR, &vector, sizeof(vector));
	core_state = vector % 2 && vector != UINT32_MAX ? RUNNING : LOCKED_UP;
}

void core_reset(void)
{
	static const char command[] = "system_reset";

	if (!gdb_do("qRcmd,%s", gdb_hex(command, strlen(command))))
		errx(EXIT_FAILURE, "QEMU does not reset");
	leave_reset();
}

void chip_attach(const char *file)
{
	static const struct dap dap = { .idcode = 0x0bb11477, .memory_port_id = AHB_AP };

	(void)file;
	dap_attach(&dap);
	/* QEMU refuses single registers to a client that has not read this. */
	gdb_ask("qXfer:features:read:target.xml:0,7ff");
	leave_reset();
}

void chip_run(void)
{
	if (qemu_is_running || core_state != RUNNING)
		return;
	gdb_continue(";c");
	qemu_is_running = true;
}

void chip_stop(void)
{
	if (!qemu_is_running)
		return;
	qemu_is_running = false;
	gdb_interrupt();
	if (strncmp(gdb_receive(), "T05", 3) == 0)
		core_state = AT_BREAKPOINT;
}
