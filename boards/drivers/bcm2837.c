/* bcm2837.c: a Raspberry Pi's pins, its waiting cores, and its nearest thing to power-off. */
#include "platform.h"

#define GPIO_FUNCTION(pin) (BOARD_GPIO + (pin) / 10 * 4)
#define FUNCTION_BITS	   3
#define FUNCTION_INPUT	   0u
#define FUNCTION_ALT0	   4u

#define HEADER_TX_PIN	 14
#define BLUETOOTH_TX_PIN 32 /* each has its RX on the next pin */

#define COUNTER_CONTROL	  (BOARD_LOCAL_BLOCK + 0x00)
#define COUNTER_PRESCALER (BOARD_LOCAL_BLOCK + 0x08)
#define FROM_CRYSTAL	  0
#define UNDIVIDED	  (1u << 31)

#define SPIN_TABLE 0xd8

#define RESET_CONTROL  (BOARD_POWER + 0x1c)
#define RESET_STATUS   (BOARD_POWER + 0x20)
#define WATCHDOG       (BOARD_POWER + 0x24)
#define PASSWORD       0x5a000000u
#define RESET_KIND     0x30u
#define FULL_RESET     0x20u
#define STAY_HALTED    0x555u
#define WATCHDOG_TICKS 10

/* What openocd.cfg leaves in x0. Firmware passes a device tree, which is aligned. */
#define FROM_DEBUGGER 1

static bool has_debugger;

static void set_function(unsigned pin, uint32_t function)
{
	unsigned shift = pin % 10 * FUNCTION_BITS;
	uint32_t others = k_read32(GPIO_FUNCTION(pin)) & ~(((1u << FUNCTION_BITS) - 1) << shift);

	k_write32(GPIO_FUNCTION(pin), others | function << shift);
}

/* The firmware gives the PL011 to the Bluetooth chip. */
static void connect_uart_to_header(void)
{
	for (unsigned i = 0; i < 2; i++) {
		set_function(BLUETOOTH_TX_PIN + i, FUNCTION_INPUT);
		set_function(HEADER_TX_PIN + i, FUNCTION_ALT0);
	}
}

/* Now, because page 0 will not be mapped. The cores then wait in _start instead. */
static void release_from_firmware(unsigned core)
{
	uintptr_t slot = SPIN_TABLE + core * sizeof(uint64_t);

	/* The address before the event; pairs with the WFE and load in the firmware's loop. */
	__asm__ volatile("str %0, [%1]; dsb sy; sev" : : "r"(k_arch_entry), "r"(slot) : "memory");
}

void k_machine_probe(struct k_machine *machine, uintptr_t boot_argument)
{
	has_debugger = boot_argument == FROM_DEBUGGER;
	connect_uart_to_header();
	if (k_arch_entry_level == 3) {
		k_write32(COUNTER_CONTROL, FROM_CRYSTAL);
		k_write32(COUNTER_PRESCALER, UNDIVIDED);
	}

	machine->ram_end = BOARD_RAM_END;
	machine->cpu_count = BOARD_MAX_CPUS;
	for (unsigned core = 1; core < BOARD_MAX_CPUS; core++) {
		machine->hardware_ids[core] = core;
		release_from_firmware(core);
	}
}

bool k_cpu_start(unsigned index, uintptr_t hardware_id)
{
	k_arch_call_cpu(index, hardware_id);
	return true;
}

/* A reset, after which the firmware sees the mark and halts. It would cut off a debugger. */
void k_power_off(void)
{
	if (has_debugger)
		return;
	k_uart_drain();
	k_write32(RESET_STATUS, PASSWORD | k_read32(RESET_STATUS) | STAY_HALTED);
	k_write32(WATCHDOG, PASSWORD | WATCHDOG_TICKS);
	k_write32(RESET_CONTROL, PASSWORD | (k_read32(RESET_CONTROL) & ~RESET_KIND) | FULL_RESET);
}
