/* acpi.c: finds the CPUs in the ACPI tables, and powers off as they say. */
#include <string.h>

#include "pc.h"

#define SIGNATURE_SIZE 4

#define MADT_PROCESSOR	  0
#define PROCESSOR_ENABLED 1

#define SPACE_MEMORY 0

#define AML_PACKAGE	   0x12
#define AML_BYTE	   0x0a
#define AML_LENGTH_SIZE(b) (1 + ((b) >> 6))

/* The sleep type, and above it the bit that enters it, lie higher in the older register. */
#define SLEEP_ENABLE	    (1u << 3)
#define SLEEP_CONTROL_SHIFT 2
#define PM1_CONTROL_SHIFT   10

struct root_pointer {
	char signature[8];
	uint8_t checksum;
	char maker[6];
	uint8_t revision;
	uint32_t narrow_root;
	uint32_t length; /* from here on, only if revision is not 0 */
	uint64_t wide_root;
} __attribute__((packed));

struct table {
	char signature[SIGNATURE_SIZE];
	uint32_t length;
	uint8_t origin[28];
} __attribute__((packed));

struct madt {
	struct table header;
	uint32_t local_apic;
	uint32_t flags;
} __attribute__((packed));

struct madt_entry {
	uint8_t type;
	uint8_t length;
	uint8_t processor;
	uint8_t apic_id;
	uint32_t flags;
} __attribute__((packed));

struct fadt {
	struct table header;
	uint32_t facs;
	uint32_t narrow_dsdt;
	uint8_t events[20];
	uint32_t pm1_control;
	uint8_t features[72];
	uint64_t wide_dsdt;
	uint8_t wide_registers[96];
	uint8_t sleep_control_space;
	uint8_t sleep_control_layout[3];
	uint64_t sleep_control;
} __attribute__((packed));

static struct {
	uint16_t pm1_control;	 /* an I/O port */
	uintptr_t sleep_control; /* in memory, on a machine with reduced hardware */
	uint8_t off;
} power;

static const struct table *find_table(const struct root_pointer *pointer, const char *signature)
{
	size_t width = pointer->revision ? sizeof(uint64_t) : sizeof(uint32_t);
	const struct table *root = (const struct table *)(pointer->revision ? pointer->wide_root
									    : pointer->narrow_root);

	for (size_t at = sizeof(*root); at + width <= root->length; at += width) {
		const struct table *table = NULL;

		memcpy(&table, (const char *)root + at, width);
		if (table && !memcmp(table->signature, signature, SIGNATURE_SIZE))
			return table;
	}
	k_panic("the ACPI tables have no %s", signature);
}

static void find_cpus(struct k_machine *machine, const struct table *madt)
{
	const struct madt_entry *entry;

	for (size_t at = sizeof(struct madt); at < madt->length; at += entry->length) {
		entry = (const struct madt_entry *)((const char *)madt + at);
		if (!entry->length)
			break;
		if (entry->type == MADT_PROCESSOR && (entry->flags & PROCESSOR_ENABLED) &&
		    machine->cpu_count < BOARD_MAX_CPUS)
			machine->hardware_ids[machine->cpu_count++] = entry->apic_id;
	}
}

/* The first element of the package named _S5_. Firmware gives it as a constant. */
static uint8_t find_sleep_type_for_off(const struct table *dsdt)
{
	static const uint8_t name[] = { '_', 'S', '5', '_', AML_PACKAGE };
	const uint8_t *end = (const uint8_t *)dsdt + dsdt->length - sizeof(name);

	for (const uint8_t *code = (const uint8_t *)(dsdt + 1); code < end; code++) {
		if (*code != name[0] || memcmp(code, name, sizeof(name)) != 0)
			continue;
		code += sizeof(name);
		code += AML_LENGTH_SIZE(*code) + 1; /* and the number of elements */
		return *code == AML_BYTE ? code[1] : *code;
	}
	return 0;
}

static void find_power_switch(const struct table *table)
{
	struct fadt fadt = { 0 };

	memcpy(&fadt, table, table->length < sizeof(fadt) ? table->length : sizeof(fadt));
	power.pm1_control = (uint16_t)fadt.pm1_control;
	if (fadt.sleep_control_space == SPACE_MEMORY &&
	    fadt.sleep_control - BOARD_SLEEP_CONTROL < K_PAGE_SIZE)
		power.sleep_control = fadt.sleep_control;
	power.off =
		find_sleep_type_for_off((const struct table *)(fadt.wide_dsdt ?: fadt.narrow_dsdt));
}

void k_acpi_probe(struct k_machine *machine, uintptr_t root_pointer)
{
	const struct root_pointer *pointer = (const struct root_pointer *)root_pointer;

	if (!pointer)
		k_panic("the loader found no ACPI tables");
	find_power_switch(find_table(pointer, "FACP"));
	find_cpus(machine, find_table(pointer, "APIC"));
}

void k_power_off(void)
{
	unsigned request = power.off | SLEEP_ENABLE;

	k_uart_drain();
	/* The power takes a moment to go; see k_arch_sleep(). */
	write_control(cr8, ALL_PRIORITIES);
	if (power.sleep_control)
		k_write8(power.sleep_control, (uint8_t)(request << SLEEP_CONTROL_SHIFT));
	else if (power.pm1_control)
		k_out16(power.pm1_control, (uint16_t)(request << PM1_CONTROL_SHIFT));
}
