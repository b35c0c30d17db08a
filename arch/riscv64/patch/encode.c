/*
 * encode.c: the RISC-V instructions of a site.
 *
 *         compiled      plain  armed         live
 *   +0    c.nop; c.nop  nop    auipc t0, hi  auipc t0, hi
 *   +4    c.nop; c.nop  nop    nop           jalr t0, lo(t0)
 *
 * `hi` fixes a window of 4 KiB, whose edges depend on the site's own address. `trampolines` are
 * the entries of a jump table, and a second copy follows it: an edge can split only one of them.
 */
#include "format/isa.h"

#define ELF_RISCV 243

#define INSN_SIZE	4
#define COMPRESSED_SIZE 2
#define TABLE_SIZE	(CW_TRAMPOLINES * INSN_SIZE)

#define C_NOP	   0x0001u
#define C_EBREAK   0x9002u
#define NOP	   0x00000013u
#define JAL_ZERO   0x0000006fu
#define AUIPC_T0   0x00000297u
#define JALR_T0_T0 0x000282e7u

#define UNCOMPRESSED  3u /* the low bits of every instruction longer than two bytes */
#define OPCODE_AND_RD 0xfffu
#define LO_BITS	      12
#define LO_SHIFT      20
#define HI_BITS	      20
#define JAL_BITS      21

/* JAL scatters its offset: `width` bits from bit `from` of it go to bit `to`. */
static const struct {
	uint8_t from, width, to;
} jal_fields[] = { { 1, 10, 21 }, { 11, 1, 20 }, { 12, 8, 12 }, { 20, 1, 31 } };

#define JAL_FIELDS (sizeof(jal_fields) / sizeof(jal_fields[0]))

static uint64_t bits_of(uint64_t value, unsigned from, unsigned width)
{
	return value >> from & ((UINT64_C(1) << width) - 1);
}

static size_t landing_pad(const uint8_t *function)
{
	(void)function;
	return 0;
}

static bool is_padding(const uint8_t *code, size_t size)
{
	for (size_t i = 0; i < size;) {
		if (size - i >= COMPRESSED_SIZE && cw_insn_read(code + i, COMPRESSED_SIZE) == C_NOP)
			i += COMPRESSED_SIZE;
		else if (size - i >= INSN_SIZE && cw_insn_read(code + i, INSN_SIZE) == NOP)
			i += INSN_SIZE;
		else
			return false;
	}
	return true;
}

static bool is_aligned(uintptr_t function)
{
	return function % CW_POINTER_SIZE == 0;
}

/* An offset is (hi << 12) + lo, both signed. */
static int64_t lo_of(uintptr_t offset)
{
	return cw_sign_extend(offset, LO_BITS);
}

static int64_t hi_of(uintptr_t offset)
{
	return (int64_t)(offset - (uintptr_t)lo_of(offset)) >> LO_BITS;
}

/* From the AUIPC at `at` to an entry of the copy that lies in one window. */
static uintptr_t offset_to(uintptr_t at, const uintptr_t *trampolines, enum cw_trampoline which)
{
	bool split = hi_of(trampolines[0] - at) != hi_of(trampolines[CW_TRAMPOLINES - 1] - at);

	return trampolines[which] + (split ? TABLE_SIZE : 0) - at;
}

static bool saver(uintptr_t at, const uintptr_t *trampolines, cw_insn *insn)
{
	int64_t hi = hi_of(offset_to(at, trampolines, CW_TRAMPOLINE_COMMON));

	if (!cw_fits_signed(hi, HI_BITS))
		return false;
	*insn = AUIPC_T0 | (uint32_t)hi << LO_BITS;
	return true;
}

static bool call(uintptr_t at, const uintptr_t *trampolines, enum cw_trampoline which,
		 cw_insn *insn)
{
	uintptr_t offset = offset_to(at - INSN_SIZE, trampolines, which);
	int64_t hi = hi_of(offset_to(at - INSN_SIZE, trampolines, CW_TRAMPOLINE_COMMON));

	if (offset % COMPRESSED_SIZE || hi_of(offset) != hi || !cw_fits_signed(hi, HI_BITS))
		return false;
	*insn = JALR_T0_T0 | (uint32_t)lo_of(offset) << LO_SHIFT;
	return true;
}

static bool jump(uintptr_t at, uintptr_t target, cw_insn *insn)
{
	uintptr_t offset = target - at;

	if (offset % COMPRESSED_SIZE || !cw_fits_signed((int64_t)offset, JAL_BITS))
		return false;
	*insn = JAL_ZERO;
	for (size_t i = 0; i < JAL_FIELDS; i++)
		*insn |= bits_of(offset, jal_fields[i].from, jal_fields[i].width)
			 << jal_fields[i].to;
	return true;
}

static uintptr_t jump_offset(cw_insn insn)
{
	uint64_t offset = 0;

	for (size_t i = 0; i < JAL_FIELDS; i++)
		offset |= bits_of(insn, jal_fields[i].to, jal_fields[i].width)
			  << jal_fields[i].from;
	return (uintptr_t)cw_sign_extend(offset, JAL_BITS);
}

/*
 * No CPU goes on from the trap to the half after it, so the trap counts as filling its word. It
 * is the short one so that each step of the trap protocol changes only one half: that is safe
 * even without Ziccif, as in QEMU 7.2, which fetches the halves one after the other.
 */
static bool fills_word(cw_insn insn)
{
	return (insn & UNCOMPRESSED) == UNCOMPRESSED || insn == C_EBREAK;
}

/*
 * Ziccif, "Instruction fetch atomicity": an aligned instruction of 32 bits is fetched whole, so
 * any such may replace any other. It may not replace two short ones: a CPU could be between them.
 */
static bool may_race(uintptr_t at, cw_insn before, cw_insn after)
{
	return at % INSN_SIZE == 0 && fills_word(before) && fills_word(after);
}

static void emulate(cw_insn insn, struct cw_emulation *registers)
{
	uintptr_t pc = registers->pc;

	registers->pc = pc + INSN_SIZE;
	switch (insn & OPCODE_AND_RD) {
	case JAL_ZERO:
		registers->pc = pc + jump_offset(insn);
		break;
	case AUIPC_T0:
		registers->link = pc + (uintptr_t)cw_sign_extend(insn & ~OPCODE_AND_RD, 32);
		break;
	case (JALR_T0_T0 & OPCODE_AND_RD):
		registers->pc = registers->link + (uintptr_t)lo_of(insn >> LO_SHIFT);
		registers->link = pc + INSN_SIZE;
		break;
	default:
		break;
	}
}

const struct cw_isa_ops cw_isa = {
	.name = "riscv64",
	.elf_machine = ELF_RISCV,
	.insn_size = INSN_SIZE,
	.saver_size = INSN_SIZE,
	.trap_size = COMPRESSED_SIZE,
	.qemu_tears = true,
	.fixed_window = true,
	.nop = NOP,
	.basic_nop = NOP,
	.trap = C_EBREAK,
	.landing_pad = landing_pad,
	.is_padding = is_padding,
	.is_aligned = is_aligned,
	.saver = saver,
	.call = call,
	.jump = jump,
	.may_race = may_race,
	.emulate = emulate,
};
