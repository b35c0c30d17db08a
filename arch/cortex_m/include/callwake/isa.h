/* isa.h: the public face of Cortex-M: ARMv6-M, ARMv7-M and ARMv8-M. */
#ifndef CALLWAKE_ISA_H
#define CALLWAKE_ISA_H

#define CW_MICROCONTROLLER 1
#define CW_CODE_BIT	   1

/* The cores that lack Thumb-2, which are the M0, M0+, M1 and M23, mask interrupts instead. */
#if __ARM_ARCH_ISA_THUMB >= 2
#define CW_LOCK_FREE 1
#endif

#define CW_REGS_FP     16
#define CW_REGS_SP     20
#define CW_REGS_CALLER 24
#define CW_REGS_PC     28
#define CW_REGS_SIZE   32

#define CW_SITE_SHIFT 1 /* cw_isa.site_shift, for the paths that run at each call */
#define CW_SITE_SIZE  6 /* from a function's address to its own code */

/* The widest enum cw_fp whose registers the library can save, as it is being compiled. */
#ifdef __ARM_FP
#define CW_WIDEST_FP CW_FP_BASIC
#else
#define CW_WIDEST_FP CW_FP_NONE
#endif

#ifndef __ASSEMBLER__

#include <stdint.h>

/* The registers at a function's entry. */
struct cw_regs {
	uintptr_t arg[4];
	uintptr_t fp;
	uintptr_t sp;
	uintptr_t caller;
	uintptr_t pc; /* just after the site, with the Thumb bit */
};

static inline __attribute__((always_inline)) uintptr_t cw_regs_function(const struct cw_regs *regs)
{
	return regs->pc - CW_CODE_BIT - CW_SITE_SIZE;
}

/* GCC's Thumb code keeps no chain of frame records, so a port leaves `is_stack` out. */
#define CW_FRAME_RECORD_OFFSET 0

#define cw_plain_address(address)	   (address)
#define cw_signed_like(model, address, sp) (address)

#endif
#endif
