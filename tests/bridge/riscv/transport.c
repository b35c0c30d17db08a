/* transport.c: the debug transport module, which is what JTAG sees. */
#include "riscv.h"

#define IR_IDCODE 0x01
#define IR_DTMCS  0x10
#define IR_DMI	  0x11

#define IDCODE	     0x20000913
#define ADDRESS_BITS 7
#define DTMCS	     (ADDRESS_BITS << 4 | 1) /* and the version */
#define DMI_BITS     (ADDRESS_BITS + 32 + 2)
#define DMI_READ     1
#define DMI_WRITE    2

struct scan chip_instruction_capture = { 1, 5 };
unsigned chip_idcode_instruction = IR_IDCODE;

static uint64_t outcome; /* of the last access, for the next scan */

void chip_attach(const char *file)
{
	memory_use_flash(file);
	harts_attach();
}

struct scan chip_capture(uint64_t instruction)
{
	switch (instruction) {
	case IR_IDCODE:
		return (struct scan){ IDCODE, 32 };
	case IR_DTMCS:
		return (struct scan){ DTMCS, 32 };
	case IR_DMI:
		return (struct scan){ outcome, DMI_BITS };
	default:
		return (struct scan){ 0, 1 };
	}
}

void chip_update(uint64_t instruction, uint64_t bits)
{
	uint64_t operation = FIELD(bits, 0, 2);
	uint64_t data = FIELD(bits, 2, 32);
	uint64_t address = FIELD(bits, 34, ADDRESS_BITS);

	if (instruction != IR_DMI)
		return;
	if (operation == DMI_READ)
		outcome = address << 34 | (uint64_t)module_read((unsigned)address) << 2;
	else if (operation == DMI_WRITE)
		module_write((unsigned)address, (uint32_t)data);
}
