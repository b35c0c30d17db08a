/* isa.h: the public face of LoongArch. In struct cw_breakpoint, `link` is ra. */
#ifndef CALLWAKE_ISA_H
#define CALLWAKE_ISA_H

#define CW_REGS_T8     64
#define CW_REGS_FP     72
#define CW_REGS_SP     80
#define CW_REGS_CALLER 88
#define CW_REGS_PC     96
#define CW_REGS_SIZE   104

/* For <callwake/probe.h>: how many general registers there are, and DWARF's numbers for two. */
#define CW_GENERAL_REGISTERS 32
#define CW_STACK_POINTER     3
#define CW_FRAME_POINTER     22

#define CW_PROBE_SLOT_SIZE 12 /* any instruction and a jump, or a branch and two */

#define CW_SITE_SHIFT 0 /* cw_isa.site_shift, for the paths that run at each call */

/* The widest enum cw_fp whose registers the library can save, as it is being compiled. */
#if defined(__loongarch_frlen) && __loongarch_frlen
#define CW_WIDEST_FP CW_FP_WIDE
#else
#define CW_WIDEST_FP CW_FP_NONE
#endif

#ifndef __ASSEMBLER__

#include <stdint.h>

/* The registers at a function's entry. Changes to all but `fp` and `sp` take effect. */
struct cw_regs {
	uintptr_t arg[8];
	uintptr_t t8; /* the static chain */
	uintptr_t fp;
	uintptr_t sp;
	uintptr_t caller;
	uintptr_t pc; /* just after the site */
};

static inline __attribute__((always_inline)) uintptr_t cw_regs_function(const struct cw_regs *regs)
{
	return regs->pc - 8;
}

/* From a frame pointer to the caller's, which the return address follows. */
#define CW_FRAME_RECORD_OFFSET (-16)

/* Return addresses carry no signature. */
static inline __attribute__((always_inline)) uintptr_t cw_plain_address(uintptr_t address)
{
	return address;
}

#define cw_signed_like(model, address, sp) (address)

/* For <callwake/key.h>. Label 1 is the instruction that gets patched. */
#define CW_JUMP_SITE "1: nop\n"

#define CW_STATIC_CALL_BODY(key)                          \
	CW_JUMP_SITE "pcalau12i $t1, %pc_hi20(" key ")\n" \
		     "ld.d $t1, $t1, %pc_lo12(" key ")\n" \
		     "jr $t1\n"

#endif
#endif
