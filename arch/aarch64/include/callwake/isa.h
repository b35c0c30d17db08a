/* isa.h: the public face of AArch64. In struct cw_breakpoint, `link` is x30. */
#ifndef CALLWAKE_ISA_H
#define CALLWAKE_ISA_H

#define CW_REGS_X8     64
#define CW_REGS_FP     80
#define CW_REGS_CALLER 96
#define CW_REGS_SIZE   112

/* For <callwake/probe.h>: how many general registers there are, and DWARF's numbers for two. */
#define CW_GENERAL_REGISTERS 32
#define CW_STACK_POINTER     31
#define CW_FRAME_POINTER     29

#define CW_PROBE_SLOT_SIZE 12 /* any instruction and a jump, or a branch and two */

#define CW_SITE_SHIFT 0 /* cw_isa.site_shift, for the paths that run at each call */

/* The widest enum cw_fp whose registers the library can save, as it is being compiled. */
#define CW_WIDEST_FP CW_FP_WIDE

#ifndef __ASSEMBLER__

#include <stdint.h>

/* The registers at a function's entry. Changes to all but `fp` and `sp` take effect. */
struct cw_regs {
	uintptr_t arg[8];
	uintptr_t x8;  /* where a large result goes */
	uintptr_t x18; /* the static chain */
	uintptr_t fp;
	uintptr_t sp;
	uintptr_t caller;
	uintptr_t pc; /* just after the site */
};

/* Rounding down skips a landing pad, if there is one. */
static inline __attribute__((always_inline)) uintptr_t cw_regs_function(const struct cw_regs *regs)
{
	return (regs->pc & ~(uintptr_t)7) - 8;
}

/* From a frame pointer to the caller's, which the return address follows. */
#define CW_FRAME_RECORD_OFFSET 0

/* XPACLRI strips a pointer authentication code, and is a nop on older CPUs. */
static inline __attribute__((always_inline)) uintptr_t cw_plain_address(uintptr_t address)
{
#ifdef __aarch64__
	register uintptr_t link __asm__("x30") = address;

	__asm__("hint #7" : "+r"(link));
	address = link;
#endif
	return address;
}

/* Signs `address` for `sp` if `model` is signed. PACIA1716 and PACIB1716 are nops on older CPUs. */
static inline __attribute__((always_inline)) uintptr_t cw_signed_like(uintptr_t model,
								      uintptr_t address,
								      uintptr_t sp)
{
#ifdef __aarch64__
	uintptr_t plain = cw_plain_address(model);

	__asm__("mov x16, %1; mov x17, %2; hint #8; cmp x17, %3; b.ne 1f\n"
		"mov x17, %0; hint #8; mov %0, x17; b 2f\n"
		"1: mov x17, %2; hint #10; cmp x17, %3; b.ne 2f\n"
		"mov x17, %0; hint #10; mov %0, x17\n"
		"2:"
		: "+&r"(address)
		: "r"(sp), "r"(plain), "r"(model)
		: "x16", "x17", "cc");
#else
	(void)model;
	(void)sp;
#endif
	return address;
}

/* For <callwake/key.h>. Label 1 is the instruction that gets patched. */
#define CW_JUMP_SITE "1: nop\n"

#define CW_STATIC_CALL_BODY(key)                     \
	"bti c\n" CW_JUMP_SITE "adrp x16, " key "\n" \
	"ldr x16, [x16, :lo12:" key "]\n"            \
	"br x16\n"

#endif
#endif
