/*
 * isa.h: the public face of x86-64. In struct cw_breakpoint, `link` is unused, and `pc` is one less
 * than the address that INT3 pushed. An emulated call writes the word below `sp`, so move the
 * hardware's frame out of its way before calling cw_breakpoint().
 */
#ifndef CALLWAKE_ISA_H
#define CALLWAKE_ISA_H

#define CW_REGS_RAX    48
#define CW_REGS_R10    56
#define CW_REGS_SP     64
#define CW_REGS_FP     72
#define CW_REGS_LINK   88
#define CW_REGS_PC     96
#define CW_REGS_CALLER 104
#define CW_REGS_SIZE   112

/* For <callwake/probe.h>: how many general registers there are, and DWARF's numbers for two. */
#define CW_GENERAL_REGISTERS 16
#define CW_STACK_POINTER     7
#define CW_FRAME_POINTER     6

#define CW_PROBE_SLOT_SIZE 20 /* any instruction and a jump, or a branch and two */

#define CW_SITE_SHIFT 2 /* cw_isa.site_shift, for the paths that run at each call */

/* The widest enum cw_fp whose registers the library can save, as it is being compiled. */
#define CW_WIDEST_FP CW_FP_WIDE

#ifndef __ASSEMBLER__

#include <stdint.h>

/* The registers at a function's entry. Changes to all but `fp` and `sp` take effect. */
struct cw_regs {
	uintptr_t arg[6]; /* rdi, rsi, rdx, rcx, r8, r9 */
	uintptr_t rax;	  /* counts a variadic call's vector arguments */
	uintptr_t r10;	  /* the static chain */
	uintptr_t sp;	  /* above the return address, where any further arguments lie */
	uintptr_t fp;

	/* With their neighbours, two frame records that keep caller and function in a backtrace. */
	uintptr_t first_caller;
	uintptr_t link;

	uintptr_t pc; /* just after the site */
	uintptr_t caller;
};

/* Before a site lies ENDBR64, or the top of a pointer. No canonical address ends as that does. */
static inline __attribute__((always_inline)) uintptr_t cw_regs_function(const struct cw_regs *regs)
{
	const uintptr_t site_size = 5;
	const uintptr_t endbr64_size = 4;
	const uint8_t endbr64_last = 0xfa;
	uintptr_t site = regs->pc - site_size;

	return ((const uint8_t *)site)[-1] == endbr64_last ? site - endbr64_size : site;
}

/* From a frame pointer to the caller's, which the return address follows. */
#define CW_FRAME_RECORD_OFFSET 0

/* Return addresses carry no signature. */
static inline __attribute__((always_inline)) uintptr_t cw_plain_address(uintptr_t address)
{
	return address;
}

#define cw_signed_like(model, address, sp) (address)

/* For <callwake/key.h>. Label 1 is the instruction that gets patched. */
#define CW_JUMP_SITE "1: .byte 0x0f, 0x1f, 0x44, 0x00, 0x00\n"

#ifdef __CET__
#define CW_STATIC_CALL_BODY(key) "endbr64\n" CW_JUMP_SITE "jmp *" key "(%rip)\n"
#else
#define CW_STATIC_CALL_BODY(key) CW_JUMP_SITE "jmp *" key "(%rip)\n"
#endif

#endif
#endif
