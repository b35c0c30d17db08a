/* port.c: a JTAG debug port, and one memory access port behind it, after Arm's ADIv5. */
#include "dap.h"

#define IR_DPACC  0xa
#define IR_APACC  0xb
#define IR_IDCODE 0xe

#define IR_BITS	     4
#define NEXT_IR_BITS 12
#define NEXT_BYPASS  0xfff

#define ACCESS_BITS 35
#define ACK_OK	    2

#define DP_IDR	   0x0
#define DP_CONTROL 0x4
#define DP_SELECT  0x8

#define STICKY_ERROR   BIT(5)
#define POWER_REQUESTS (BIT(28) | BIT(30)) /* each has its answer in the next bit */

#define AP_CSW	  0x00
#define AP_TAR	  0x04
#define AP_DRW	  0x0c
#define AP_BANKED 0x10
#define AP_IDR	  0xfc

#define CSW_SIZE      3
#define CSW_INCREMENT BIT(4)
#define CSW_ENABLED   BIT(6)
#define TAR_BLOCK     1024 /* it counts no further */

struct scan chip_instruction_capture = { 1, IR_BITS };
unsigned chip_idcode_instruction = IR_IDCODE;

static const struct dap *dap;

static struct {
	uint32_t result; /* of the last read, for the next scan */
	uint32_t control;
	uint32_t select;
	uint32_t csw;
	uint32_t tar;
} port;

void dap_attach(const struct dap *chip)
{
	dap = chip;
	if (dap->next_idcode)
		chip_instruction_capture =
			(struct scan){ 1 | BIT(IR_BITS), IR_BITS + NEXT_IR_BITS };
}

static struct scan capture_own(uint64_t instruction)
{
	if (instruction == IR_IDCODE)
		return (struct scan){ dap->idcode, 32 };
	if (instruction == IR_DPACC || instruction == IR_APACC)
		return (struct scan){ (uint64_t)port.result << 3 | ACK_OK, ACCESS_BITS };
	return (struct scan){ 0, 1 };
}

struct scan chip_capture(uint64_t instruction)
{
	struct scan scan = capture_own(FIELD(instruction, 0, IR_BITS));

	if (dap->next_idcode && instruction >> IR_BITS == NEXT_BYPASS) {
		scan.length++;
	} else if (dap->next_idcode) {
		scan.bits |= (uint64_t)dap->next_idcode << scan.length;
		scan.length += 32;
	}
	return scan;
}

static uint32_t access_debug_port(unsigned offset, bool is_read, uint32_t value)
{
	if (is_read && offset == DP_IDR)
		return dap->idcode;
	if (is_read && offset == DP_CONTROL)
		return port.control | (port.control & POWER_REQUESTS) << 1;
	if (!is_read && offset == DP_CONTROL)
		port.control = (value & POWER_REQUESTS) | (port.control & ~value & STICKY_ERROR);
	if (!is_read && offset == DP_SELECT)
		port.select = value;
	return 0;
}

/* A narrow value travels in the lanes of its address. */
static uint32_t transfer(uint32_t address, unsigned size, bool is_read, uint32_t value)
{
	unsigned lane = address % 4 * 8;

	if (port.control & STICKY_ERROR)
		return 0;
	if (is_read ? !bus_read(address, size, &value) : !bus_write(address, size, value >> lane))
		port.control |= STICKY_ERROR;
	return value << lane;
}

static uint32_t access_memory_port(unsigned offset, bool is_read, uint32_t value)
{
	unsigned size = 1u << (port.csw & CSW_SIZE);

	if (offset / 16 == AP_BANKED / 16)
		return transfer(port.tar / 16 * 16 + offset % 16, 4, is_read, value);
	switch (offset) {
	case AP_CSW:
		port.csw = is_read ? port.csw : value & (CSW_SIZE | CSW_INCREMENT);
		return port.csw | CSW_ENABLED;
	case AP_TAR:
		port.tar = is_read ? port.tar : value;
		return port.tar;
	case AP_DRW:
		value = transfer(port.tar, size, is_read, value);
		if (port.csw & CSW_INCREMENT)
			port.tar = port.tar / TAR_BLOCK * TAR_BLOCK + (port.tar + size) % TAR_BLOCK;
		return value;
	default:
		return offset == AP_IDR ? dap->memory_port_id : 0;
	}
}

void chip_update(uint64_t instruction, uint64_t bits)
{
	bool is_read = bits & 1;
	unsigned offset = (unsigned)FIELD(bits, 1, 2) * 4;
	uint32_t value = (uint32_t)FIELD(bits, 3, 32);
	bool is_memory_port = FIELD(port.select, 24, 8) == dap->memory_port;

	instruction = FIELD(instruction, 0, IR_BITS);
	if (instruction == IR_DPACC)
		port.result = access_debug_port(offset, is_read, value);
	else if (instruction == IR_APACC && is_memory_port)
		port.result = access_memory_port((port.select & 0xf0) + offset, is_read, value);
	else if (instruction == IR_APACC)
		port.result = 0;
}
