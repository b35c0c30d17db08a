/* inspect.c: RV32, as the host tool sees it. The sites are drawn in <callwake/trampolines.inc>. */
#include <elf.h>

#include <string.h>

#include "../../riscv64/host/traits.h"
#include "../../riscv64/patch/encode.h"

#define SITE_SIZE 12
#define LUI_T1	  0x00000337u
#define LBU_T1_T1 0x00034303u
#define RD_T0	  (5u << 7)

static bool gate(uint8_t *code, const struct gate_place *place)
{
	uint32_t words[] = { LUI_T1 | (uint32_t)isa_hi_of(place->gate) << ISA_LO_BITS,
			     LBU_T1_T1 | (uint32_t)place->gate << ISA_LO_SHIFT, RD_T0 };
	cw_insn jump;
	bool reaches = isa_jump(place->function + 2 * sizeof(*words), place->trampoline, &jump);

	words[2] |= (uint32_t)jump;
	memcpy(code, words, sizeof(words));
	return reaches;
}

static void skip(uint8_t *code)
{
	uint32_t words[] = { 0, ISA_NOP, ISA_NOP };
	cw_insn jump;

	isa_jump(0, SITE_SIZE, &jump);
	words[0] = (uint32_t)jump;
	memcpy(code, words, sizeof(words));
}

static const struct site_writer writer = {
	.is_padding = isa_is_padding,
	.gate = gate,
	.skip = skip,
};

const struct inspector INSPECTOR = {
	.site_nops = "6 (3 without compressed instructions)",
	.argument_registers = 8,
	.frame_pointer = 8,
	.single_float_flags = EF_RISCV_FLOAT_ABI_SINGLE,
	.large_result_takes_one = true,
	.hard_float_flags = EF_HARD_FLOAT,
	.variant_mark = STO_VARIANT_CC,
	.traits = traits,
	.writer = &writer,
};
