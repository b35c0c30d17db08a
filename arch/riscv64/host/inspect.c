/* inspect.c: RV64, as the host tool sees it. */
#include <elf.h>

#include "decode.h"
#include "traits.h"

const struct inspector INSPECTOR = {
	.icount_starves = true,
	.site_nops = "8,4",
	.argument_registers = 8,
	.frame_pointer = 8,
	.single_float_flags = EF_RISCV_FLOAT_ABI_SINGLE,
	.large_result_takes_one = true,
	.hard_float_flags = EF_HARD_FLOAT,
	.variant_mark = STO_VARIANT_CC,
	.traits = traits,
	.decode = decode,
	.general_registers = 32,
	.first_float_register = 32,
};
