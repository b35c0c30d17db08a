/* module.c: the debug module, and the few instructions that its program buffer can run. */
#include "riscv.h"

#define DATA0	     0x04
#define DATA1	     0x05
#define DMCONTROL    0x10
#define DMSTATUS     0x11
#define ABSTRACTCS   0x16
#define COMMAND	     0x17
#define ABSTRACTAUTO 0x18
#define PROGBUF0     0x20

#define DATA_WORDS    2
#define PROGRAM_WORDS 16

#define CONTROL_ACTIVE	   BIT(0)
#define CONTROL_HART_SHIFT 16
#define CONTROL_HART_BITS  10
#define CONTROL_RESUME	   BIT(30)
#define CONTROL_HALT	   BIT(31)

/* Most are a pair of bits, for any and for all of the selected harts. */
#define STATUS_VERSION	     2u
#define STATUS_AUTHENTICATED (1u << 7)
#define STATUS_HALTED	     (3u << 8)
#define STATUS_RUNNING	     (3u << 10)
#define STATUS_NONEXISTENT   (3u << 14)
#define STATUS_RESUMED	     (3u << 16)

#define ABSTRACTCS_ERROR_SHIFT	 8
#define ABSTRACTCS_PROGRAM_SHIFT 24

#define COMMAND_WRITE	 BIT(16)
#define COMMAND_TRANSFER BIT(17)
#define COMMAND_EXECUTE	 BIT(18)
#define FIRST_REGISTER	 0x1000
#define SIZE_64_BITS	 3

#define OPCODE_LOAD	 0x03
#define OPCODE_FENCE	 0x0f
#define OPCODE_IMMEDIATE 0x13
#define OPCODE_STORE	 0x23
#define OPCODE_SYSTEM	 0x73
#define EBREAK		 0x00100073

enum error {
	ERROR_NONE = 0,
	ERROR_UNSUPPORTED = 2,
	ERROR_EXCEPTION = 3,
	ERROR_NOT_HALTED = 4,
};

static struct module {
	bool active;
	unsigned hart;
	uint32_t data[DATA_WORDS];
	uint32_t program[PROGRAM_WORDS];
	uint32_t command;
	uint32_t repeats; /* a bit for each data word that runs the command again when touched */
	enum error error;
} module;

static uint64_t sign_extend(uint64_t value, unsigned bits)
{
	return (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits));
}

/* `kind` is 1 to write, 2 to set bits, or 3 to clear them. */
static bool change_csr(unsigned csr, unsigned kind, uint64_t operand, uint64_t *old)
{
	if (!kind || !hart_read_csr(module.hart, csr, old))
		return false;
	if (kind == 1)
		return hart_write_csr(module.hart, csr, operand);
	return !operand ||
	       hart_write_csr(module.hart, csr, kind == 2 ? *old | operand : *old & ~operand);
}

/* Returns false for an exception. */
static bool execute(uint32_t instruction, uint64_t *x)
{
	unsigned rd = FIELD(instruction, 7, 5);
	unsigned rs1 = FIELD(instruction, 15, 5);
	unsigned width = FIELD(instruction, 12, 2);
	bool variant = FIELD(instruction, 14, 1); /* an unsigned load; an immediate for a CSR */
	unsigned immediate = FIELD(instruction, 20, 12);
	uint64_t result = 0;

	switch (FIELD(instruction, 0, 7)) {
	case OPCODE_FENCE:
		return true;
	case OPCODE_STORE:
		return memory_write(x[rs1] + sign_extend((immediate & ~31u) | rd, 12),
				    &x[immediate % 32], BIT(width));
	case OPCODE_LOAD:
		if (!memory_read(x[rs1] + sign_extend(immediate, 12), &result, BIT(width)))
			return false;
		result = variant ? result : sign_extend(result, 8u << width);
		break;
	case OPCODE_IMMEDIATE:
		if (width || variant) /* not ADDI */
			return false;
		result = x[rs1] + sign_extend(immediate, 12);
		break;
	case OPCODE_SYSTEM:
		if (!change_csr(immediate, width, variant ? rs1 : x[rs1], &result))
			return false;
		break;
	default:
		return false;
	}
	if (rd)
		x[rd] = result;
	return true;
}

static enum error access_register(uint32_t command)
{
	unsigned number = (unsigned)FIELD(command, 0, 16) - FIRST_REGISTER;
	bool transfers = command & COMMAND_TRANSFER;
	uint64_t size = FIELD(command, 20, 3);
	uint64_t *x;

	if (FIELD(command, 24, 8) || (transfers && (number >= 32 || size > SIZE_64_BITS)))
		return ERROR_UNSUPPORTED;
	if (module.hart >= HARTS || !hart_is_halted(module.hart))
		return ERROR_NOT_HALTED;

	x = hart_registers(module.hart);
	if (transfers && !(command & COMMAND_WRITE)) {
		module.data[0] = (uint32_t)x[number];
		module.data[1] = (uint32_t)(x[number] >> 32);
	} else if (transfers && number) {
		x[number] = (size == SIZE_64_BITS ? (uint64_t)module.data[1] << 32 : 0) |
			    module.data[0];
	}

	for (int i = 0; command & COMMAND_EXECUTE && module.program[i] != EBREAK; i++) {
		if (i == PROGRAM_WORDS - 1 || !execute(module.program[i], x))
			return ERROR_EXCEPTION;
	}
	return ERROR_NONE;
}

static void run_command(void)
{
	if (!module.error)
		module.error = access_register(module.command);
}

static void touch_data(unsigned word)
{
	if (module.repeats & BIT(word))
		run_command();
}

static void control(uint32_t value)
{
	if (!(value & CONTROL_ACTIVE)) {
		module = (struct module){ 0 };
		return;
	}
	module.active = true;
	module.hart = FIELD(value, CONTROL_HART_SHIFT, CONTROL_HART_BITS);
	if (module.hart < HARTS && value & CONTROL_HALT)
		hart_halt(module.hart);
	else if (module.hart < HARTS && value & CONTROL_RESUME)
		hart_resume(module.hart);
}

/* Nothing here takes time, so a hart that was told to resume always has. */
static uint32_t hart_status(void)
{
	if (module.hart >= HARTS)
		return STATUS_NONEXISTENT;
	return STATUS_RESUMED | (hart_is_halted(module.hart) ? STATUS_HALTED : STATUS_RUNNING);
}

uint32_t module_read(unsigned address)
{
	uint32_t value;

	switch (address) {
	case DATA0:
	case DATA1:
		value = module.data[address - DATA0];
		touch_data(address - DATA0);
		return value;
	case DMCONTROL:
		return module.hart << CONTROL_HART_SHIFT | module.active;
	case DMSTATUS:
		return STATUS_VERSION | STATUS_AUTHENTICATED | hart_status();
	case ABSTRACTCS:
		return PROGRAM_WORDS << ABSTRACTCS_PROGRAM_SHIFT |
		       module.error << ABSTRACTCS_ERROR_SHIFT | DATA_WORDS;
	default:
		return 0;
	}
}

void module_write(unsigned address, uint32_t value)
{
	switch (address) {
	case DATA0:
	case DATA1:
		module.data[address - DATA0] = value;
		touch_data(address - DATA0);
		break;
	case DMCONTROL:
		control(value);
		break;
	case ABSTRACTCS:
		module.error &= ~(value >> ABSTRACTCS_ERROR_SHIFT);
		break;
	case COMMAND:
		module.command = value;
		run_command();
		break;
	case ABSTRACTAUTO:
		module.repeats = value;
		break;
	default:
		if (address - PROGBUF0 < PROGRAM_WORDS)
			module.program[address - PROGBUF0] = value;
	}
}
