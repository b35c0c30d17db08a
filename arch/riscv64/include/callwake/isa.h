/* isa.h: the public face of RISC-V. In struct cw_breakpoint, `link` is t0. */
#ifndef CALLWAKE_ISA_H
#define CALLWAKE_ISA_H

#define CW_REGS_T2     64
#define CW_REGS_FP     104
#define CW_REGS_SP     112
#define CW_REGS_CALLER 120
#define CW_REGS_PC     128
#define CW_REGS_SIZE   136

/* For <callwake/probe.h>: how many general registers there are, and DWARF's numbers for two. */
#define CW_GENERAL_REGISTERS 32
#define CW_STACK_POINTER     2
#define CW_FRAME_POINTER     8

#define CW_PROBE_SLOT_SIZE 12 /* any instruction and a jump, or a branch and two */

#define CW_SITE_SHIFT 0 /* cw_isa.site_shift, for the paths that run at each call */

#define CW_CLOCK_MAY_TRAP 1 /* the trampolines then have cw_clock_traps() */

/*
 * 1 has the library save V's registers. Prefer it to a `v` in -march, with which GCC 14 uses them
 * in the library's own code.
 */
#ifndef CW_SAVES_VECTORS
#ifdef __riscv_vector
#define CW_SAVES_VECTORS 1
#else
#define CW_SAVES_VECTORS 0
#endif
#endif

/* The widest enum cw_fp whose registers the library can save, as it is being compiled. */
#if CW_SAVES_VECTORS
#define CW_WIDEST_FP CW_FP_WIDE
#elif defined(__riscv_flen) || defined(__riscv_zfinx)
#define CW_WIDEST_FP CW_FP_BASIC
#else
#define CW_WIDEST_FP CW_FP_NONE
#endif

#ifndef __ASSEMBLER__

#include <stdint.h>

/* The registers at a function's entry. Changes to all but `fp` and `sp` take effect. */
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

/*
 * For <callwake/key.h>. Label 1 is the instruction that gets patched. The alignment comes before
 * `norvc`, or the assembler would reserve no padding for the linker to keep when it relaxes.
 */
#define CW_JUMP_SITE      \
	".balign 4\n"     \
	".option push\n"  \
	".option norvc\n" \
	"1: nop\n"        \
	".option pop\n"

#define CW_STATIC_CALL_BODY(key) CW_JUMP_SITE "ld t1, " key "\njr t1\n"

#endif
#endif
