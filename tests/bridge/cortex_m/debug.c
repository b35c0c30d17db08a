/* debug.c: the registers of halting debug and of the breakpoint unit, which QEMU lacks. */
#include "cortex_m.h"

#define FICR_PROTECTED 0x10000028
#define FICR_END       0x10001000
#define DWT	       0xe0001000
#define BP_CTRL	       0xe0002000
#define BP_COMP0       0xe0002008
#define AIRCR	       0xe000ed0c
#define DFSR	       0xe000ed30
#define DHCSR	       0xe000edf0
#define DCRSR	       0xe000edf4
#define DCRDR	       0xe000edf8
#define DEMCR	       0xe000edfc

#define SYSTEM_RESET	  0x05fa0004
#define DFSR_HALTED	  BIT(0)
#define DFSR_BREAKPOINT	  BIT(1)
#define DHCSR_KEY	  0xa05f
#define DHCSR_ENABLE	  BIT(0)
#define DHCSR_HALT	  BIT(1)
#define DHCSR_STEP	  BIT(2)
#define DHCSR_READY	  BIT(16)
#define DHCSR_IS_HALTED	  BIT(17)
#define DHCSR_IS_LOCKED	  BIT(19)
#define DHCSR_WAS_RESET	  BIT(25)
#define DCRSR_WRITE	  BIT(16)
#define DEMCR_CATCH_RESET BIT(0)

#define SP	    13
#define SELECT_XPSR 16
#define SELECT_MSP  17

#define COMPARATORS   4
#define COMP_ENABLE   BIT(0)
#define COMP_ADDRESS  0x1ffffffc
#define COMP_LOW_HALF 30

static struct {
	uint32_t control;
	uint32_t data;
	uint32_t catches;
	uint32_t comparators[COMPARATORS];
	bool breaks;
	bool was_reset;
} debug;

static uint32_t status(void)
{
	uint32_t value = debug.control | DHCSR_READY | (debug.was_reset ? DHCSR_WAS_RESET : 0);

	debug.was_reset = false;
	if (core_state >= HALTED)
		return value | DHCSR_HALT | DHCSR_IS_HALTED;
	return value | (core_state == LOCKED_UP ? DHCSR_IS_LOCKED : 0);
}

static void control(uint32_t value)
{
	bool halts = value & DHCSR_ENABLE && value & DHCSR_HALT;

	if (value >> 16 != DHCSR_KEY)
		return;
	debug.control = (uint32_t)FIELD(value, 0, 4);
	if (core_state < HALTED && halts)
		core_state = HALTED;
	else if (core_state >= HALTED && !halts && value & DHCSR_STEP)
		core_step();
	else if (core_state >= HALTED && !halts)
		core_resume();
}

/* The run-time uses only the main stack, and the other special registers read as 0. */
static void move_register(uint32_t request)
{
	unsigned number = (unsigned)FIELD(request, 0, 7);

	if (number > SELECT_MSP) {
		debug.data = 0;
		return;
	}
	number = number == SELECT_XPSR ? XPSR : number == SELECT_MSP ? SP : number;
	if (request & DCRSR_WRITE)
		core_set(number, debug.data);
	else
		debug.data = core_get(number);
}

static void compare(uint32_t comparator, bool is_set)
{
	for (unsigned half = 0; half < 2 && comparator & COMP_ENABLE; half++) {
		if (comparator & BIT(COMP_LOW_HALF + half))
			core_break_at((comparator & COMP_ADDRESS) + 2 * half, is_set);
	}
}

static void reset(void)
{
	core_reset();
	debug.was_reset = true;
	debug.control &= ~DHCSR_HALT;
	if (debug.control & DHCSR_ENABLE && debug.catches & DEMCR_CATCH_RESET)
		core_state = HALTED;
}

static uint32_t *plain_register(uint32_t address)
{
	if (address - BP_COMP0 < sizeof(debug.comparators))
		return &debug.comparators[(address - BP_COMP0) / 4];
	return address == DCRDR ? &debug.data : address == DEMCR ? &debug.catches : NULL;
}

bool bus_read(uint32_t address, unsigned size, uint32_t *value)
{
	chip_stop();
	*value = 0;
	if (plain_register(address))
		*value = *plain_register(address);
	else if (address == DHCSR)
		*value = status();
	else if (address == DFSR)
		*value = core_state == AT_BREAKPOINT ? DFSR_BREAKPOINT : DFSR_HALTED;
	else if (address == BP_CTRL)
		*value = COMPARATORS << 4 | debug.breaks;
	else if (address >= FICR_PROTECTED && address < FICR_END)
		*value = UINT32_MAX; /* QEMU's says that the first 8 KiB of flash are protected */
	else if (address < DWT || address > BP_CTRL)
		return core_read(address, value, size);
	return true;
}

bool bus_write(uint32_t address, unsigned size, uint32_t value)
{
	chip_stop();
	if (address - BP_COMP0 < sizeof(debug.comparators)) {
		compare(*plain_register(address), false);
		compare(value, true);
	}
	if (plain_register(address))
		*plain_register(address) = value;
	else if (address == DHCSR)
		control(value);
	else if (address == DCRSR)
		move_register(value);
	else if (address == BP_CTRL)
		debug.breaks = value & 1;
	else if (address == AIRCR && value == SYSTEM_RESET)
		reset();
	else if (address < DWT)
		return core_write(address, size, value);
	return true;
}
