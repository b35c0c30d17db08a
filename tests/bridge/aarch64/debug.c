/* debug.c: each core's debug registers and cross-trigger interface, on the chip's debug bus. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "aarch64.h"

#define BLOCK_SIZE 0x1000

#define EDECR	  0x024
#define DTRRX	  0x080
#define EDITR	  0x084
#define EDSCR	  0x088
#define DTRTX	  0x08c
#define EDRCR	  0x090
#define EDPRSR	  0x314
#define BVR0	  0x400
#define EDDFR	  0xd28
#define CTI_PULSE 0x01c
#define CTI_GATE  0x140

#define ECR_STEP	  BIT(2)
#define SCR_FAULTED	  BIT(6)
#define SCR_ALL_64_BITS	  0x3c00
#define SCR_MEMORY_ACCESS BIT(20)
#define SCR_WRITABLE	  (BIT(14) | SCR_MEMORY_ACCESS | BIT(22) | BIT(23))
#define SCR_READY	  (BIT(24) | BIT(29)) /* for an instruction, and with a word to send */
#define PRSR_POWERED	  BIT(0)
#define PRSR_HALTED	  BIT(4)
#define PRSR_RESTARTED	  BIT(11)
#define DFR_A53		  0x10305106
#define CHANNEL_HALT	  BIT(0)
#define CHANNEL_RESTART	  BIT(1)

static const struct chip {
	const char *name;
	struct dap dap;
	uint32_t debug_base, debug_step;
	uint32_t trigger_base, trigger_step;
	bool powers_all_cores;
} chips[] = {
	{ "rpi3", { 0x4ba00477, 0, APB_AP, 0 }, 0x80010000, 0x2000, 0x80018000, 0x1000, true },
	{ "rpi4", { 0x4ba00477, 0, APB_AP, 0 }, 0x80410000, 0x100000, 0x80420000, 0x100000, true },
	{ "zcu102",
	  { 0x5ba00477, 1, APB_AP, 0x04738093 },
	  0x80410000,
	  0x100000,
	  0x80420000,
	  0x100000,
	  false },
};

static const struct chip *chip;

static struct {
	uint32_t execution_control;
	uint32_t control;
	uint32_t gate;
	bool has_restarted;
} debug[CORES];

void chip_attach(const char *file)
{
	for (size_t i = 0; file && i < sizeof(chips) / sizeof(*chips); i++) {
		if (!strcmp(file, chips[i].name))
			chip = &chips[i];
	}
	if (!chip)
		errx(EXIT_FAILURE, "no such chip");
	dap_attach(&chip->dap);
	cores_attach(chip->powers_all_cores);
}

static uint32_t power_status(unsigned id)
{
	uint32_t value = debug[id].has_restarted ? PRSR_RESTARTED : 0;

	debug[id].has_restarted = false;
	value |= cores[id].status == RUNNING ? 0 : PRSR_HALTED;
	return core_is_powered(&cores[id]) ? value | PRSR_POWERED : 0;
}

static uint32_t read_register(unsigned id, uint32_t offset)
{
	struct core *core = &cores[id];
	uint32_t sent = core->sent;

	switch (offset) {
	case EDECR:
		return debug[id].execution_control;
	case EDSCR:
		return debug[id].control | core->status | SCR_ALL_64_BITS | SCR_READY |
		       (uint32_t)FIELD(core->saved.pstate, 2, 2) << 8 |
		       (core->has_faulted ? SCR_FAULTED : 0);
	case DTRRX:
		return core->received;
	case DTRTX:
		if (debug[id].control & SCR_MEMORY_ACCESS)
			core->sent = core_load(core, sizeof(sent));
		return sent;
	case EDPRSR:
		return power_status(id);
	default:
		return offset == EDDFR ? DFR_A53 : 0;
	}
}

static void write_register(unsigned id, uint32_t offset, uint32_t value)
{
	struct core *core = &cores[id];

	if (offset == EDECR)
		debug[id].execution_control = value;
	else if (offset == EDSCR)
		debug[id].control = value & SCR_WRITABLE;
	else if (offset == DTRRX && debug[id].control & SCR_MEMORY_ACCESS)
		core_store(core, sizeof(value), value);
	else if (offset == DTRRX)
		core->received = value;
	else if (offset == DTRTX)
		core->sent = value;
	else if (offset == EDITR && core->status != RUNNING)
		core_execute(core, value);
	else if (offset == EDRCR)
		core->has_faulted = false;
	else if (offset - BVR0 < sizeof(core->breakpoints))
		memcpy((char *)core->breakpoints + offset - BVR0, &value, sizeof(value));
}

/* An event reaches the other cores if their gates and the sender's are open. */
static void pulse(unsigned sender, uint32_t channel)
{
	chip_stop();
	for (unsigned id = 0; id < CORES; id++) {
		if (id != sender && !(debug[id].gate & debug[sender].gate & channel))
			continue;
		if (channel & CHANNEL_HALT)
			core_halt(&cores[id]);
		if (channel & CHANNEL_RESTART && cores[id].status != RUNNING) {
			core_restart(&cores[id], debug[id].execution_control & ECR_STEP);
			debug[id].has_restarted = true;
		}
	}
}

/* Which core's block holds the address, or CORES. */
static unsigned owner(uint32_t address, uint32_t base, uint32_t step)
{
	uint32_t id = (address - base) / step;

	return id < CORES && (address - base) % step < BLOCK_SIZE ? id : CORES;
}

bool bus_read(uint32_t address, unsigned size, uint32_t *value)
{
	unsigned id = owner(address, chip->debug_base, chip->debug_step);
	uint32_t offset = address % BLOCK_SIZE;

	(void)size;
	if (id < CORES) {
		*value = read_register(id, offset);
		return offset == EDPRSR || core_is_powered(&cores[id]);
	}
	id = owner(address, chip->trigger_base, chip->trigger_step);
	*value = id < CORES && offset == CTI_GATE ? debug[id].gate : 0;
	return id < CORES;
}

bool bus_write(uint32_t address, unsigned size, uint32_t value)
{
	unsigned id = owner(address, chip->debug_base, chip->debug_step);
	uint32_t offset = address % BLOCK_SIZE;

	(void)size;
	if (id < CORES) {
		write_register(id, offset, value);
		return core_is_powered(&cores[id]);
	}
	id = owner(address, chip->trigger_base, chip->trigger_step);
	if (id < CORES && offset == CTI_GATE)
		debug[id].gate = value;
	if (id < CORES && offset == CTI_PULSE)
		pulse(id, value);
	return id < CORES;
}
