/* encode.h: the shape of an RV32 site. Only the host writes one; see ../host/inspect.c. */
#ifndef CW_ENCODE_H
#define CW_ENCODE_H

#include "format/isa.h"

#define CW_ISA_ALIGNMENT /* natural */

#define ISA_ELF_RISCV 243

CW_ISA_LINKAGE const struct cw_isa_ops cw_isa = {
	.name = "riscv32",
	.elf_machine = ISA_ELF_RISCV,
	.is_microcontroller = true,
	.saver_size = 8,
	.insn_size = 4,
	.site_shift = 1,
};

#endif
