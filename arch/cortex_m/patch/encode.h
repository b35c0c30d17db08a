/* encode.h: the shape of a Thumb site. Only the host writes one; see ../host/inspect.c. */
#ifndef CW_ENCODE_H
#define CW_ENCODE_H

#include "format/isa.h"

#define CW_ISA_ALIGNMENT /* natural */

#define ISA_ELF_ARM 40

CW_ISA_LINKAGE const struct cw_isa_ops cw_isa = {
	.name = "cortex_m",
	.elf_machine = ISA_ELF_ARM,
	.is_microcontroller = true,
	.saver_size = 2,
	.insn_size = 4,
	.site_shift = 1,
};

#endif
