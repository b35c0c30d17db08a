/* isa.h: the public face of RV32, in machine mode. */
#ifndef CALLWAKE_ISA_H
#define CALLWAKE_ISA_H

#define CW_MICROCONTROLLER 1

/* RV32E has no a6, a7 or t3 to t6. Their places stay unused. */
#define CW_REGS_T2     32
#define CW_REGS_FP     52
#define CW_REGS_SP     56
#define CW_REGS_CALLER 60
#define CW_REGS_PC     64
#define CW_REGS_SIZE   68

#define CW_SITE_SHIFT 1	 /* cw_isa.site_shift, for the paths that run at each call */
#define CW_SITE_SIZE  12 /* from a function's address to its own code */

#define CW_SAVES_VECTORS 0

/* The widest enum cw_fp whose registers the library can save, as it is being compiled. */
#if defined(__riscv_flen) || defined(__riscv_zfinx)
#define CW_WIDEST_FP CW_FP_BASIC
#else
#define CW_WIDEST_FP CW_FP_NONE
#endif

#ifndef __ASSEMBLER__

#include <stdint.h>

/* The registers at a function's entry. */
struct cw_regs {
	uintptr_t arg[8];
	uintptr_t t2_to_t6[5]; /* t2 is the static chain; clang passes arguments in all five */
	uintptr_t fp;
	uintptr_t sp;
	uintptr_t caller;
	uintptr_t pc; /* just after the site */
};

static inline __attribute__((always_inline)) uintptr_t cw_regs_function(const struct cw_regs *regs)
{
	return regs->pc - CW_SITE_SIZE;
}

/* From a frame pointer to the caller's, which the return address follows. */
#define CW_FRAME_RECORD_OFFSET (-8)

#define cw_plain_address(address)	   (address)
#define cw_signed_like(model, address, sp) (address)

#endif
#endif
