/*
 * isa.h: what the patcher needs from an architecture.
 *
 *   -8  pointer to the subscriber
 *    0  landing pad, if any          the function's symbol
 *       LR-saver or nop              saver_size bytes; none on some architectures
 *       call or nop                  insn_size bytes
 *       the function's own code      the resume address
 */
#ifndef CW_FORMAT_ISA_H
#define CW_FORMAT_ISA_H

#include <callwake/base.h>

#define CW_POINTER_SIZE 8
#define CW_VENEER_WORDS 4

/* An instruction's bytes, the first in the low bits. */
typedef uint64_t cw_insn;

/* The order of cw_trampolines[] in <callwake/trampolines.inc>. */
enum cw_trampoline {
	CW_TRAMPOLINE_COMMON,
	CW_TRAMPOLINE_FUNCTION,
	CW_TRAMPOLINE_GRAPH,
	CW_TRAMPOLINE_PROFILE,
	CW_TRAMPOLINE_FILTERED_FUNCTION,
	CW_TRAMPOLINE_FILTERED_GRAPH,
	CW_TRAMPOLINE_WATCHED_GRAPH,
	CW_TRAMPOLINE_MAXSTACK,
	CW_TRAMPOLINE_COVER,
	CW_TRAMPOLINES,
};

/* The first release had only these. A module has veneers for no more, and uses C for the rest. */
#define CW_FIRST_TRAMPOLINES (CW_TRAMPOLINE_PROFILE + 1)

/* The registers that emulating a site's or a key's instruction can change. */
struct cw_emulation {
	uintptr_t pc;
	uintptr_t sp;
	uintptr_t link;
};

/*
 * arch/<isa>/patch/encode.h defines one of these, `cw_isa`. Its functions are pure. `at` is the
 * address of the instruction itself. An encoder returns false if its target is out of reach.
 */
struct cw_isa_ops {
	const char *name;
	uint16_t elf_machine;
	bool is_microcontroller; /* it has 32 bits and no patcher, and needs only the sizes below */
	uint8_t insn_size;
	uint8_t saver_size; /* insn_size or 0 */
	uint8_t trap_size;
	uint8_t site_shift; /* shifts a resume address so that its two low bits are 0 */
	bool qemu_tears;    /* QEMU fetches in parts, and so can see half of a swap */
	bool fixed_window;  /* the LR-saver holds part of the address that is called */
	bool has_landing_pads;
	bool has_short_nops; /* a compiler may fill an instruction's place with several */
	cw_insn nop;
	cw_insn basic_nop; /* for a CPU that faults on `nop` */
	cw_insn trap;

	/* The size of the landing pad at a function's start, or 0. */
	size_t (*landing_pad)(const uint8_t *function);
	/* Whether these bytes are nops, in any form that a compiler or this library writes. */
	bool (*is_padding)(const uint8_t *code, size_t size);
	/* The same, and quicker, for the bytes that one instruction takes. */
	bool (*is_nops)(cw_insn insn);
	/* Whether a function can be hooked at this address, given its pointer's alignment. */
	bool (*is_aligned)(uintptr_t function);

	bool (*saver)(uintptr_t at, const uintptr_t *trampolines, cw_insn *insn);
	bool (*call)(uintptr_t at, const uintptr_t *trampolines, enum cw_trampoline which,
		     cw_insn *insn);
	bool (*jump)(uintptr_t at, uintptr_t target, cw_insn *insn);

	/* A long jump that leaves a trampoline's registers alone. NULL if calls reach far. */
	bool (*veneer)(uintptr_t at, uintptr_t target, uint32_t words[CW_VENEER_WORDS]);

	/* Whether one may replace the other, by one store, while other CPUs execute there. */
	bool (*may_race)(uintptr_t at, cw_insn before, cw_insn after);
	/* Does what `insn` would do at pc. Takes whatever may race with the trap. */
	void (*emulate)(cw_insn insn, struct cw_emulation *registers);
};

/*
 * In the library `cw_isa` is a constant that the compiler can see, so its functions are inlined.
 * The host tool compiles each architecture's with external linkage, and links them side by side.
 */
#ifndef CW_ISA_LINKAGE
#define CW_ISA_LINKAGE static
#endif

/* Makes this CPU fetch the instructions that cw_isa_publish() has been called for, on any CPU. */
void cw_isa_resync(void);

/* Writes data back to RAM, for a debugger or the next boot to read. */
void cw_isa_clean_data(const void *start, size_t size);

/* With a constant size it is smaller than a call of it, which -Os does not foresee. */
static inline __attribute__((always_inline)) cw_insn cw_insn_read(const volatile uint8_t *code,
								  size_t size)
{
	cw_insn insn = 0;

	for (size_t i = 0; i < size; i++)
		insn |= (cw_insn)code[i] << (8 * i);
	return insn;
}

/* Whether `value` can be held in a two's-complement field of that many bits. */
static inline bool cw_fits_signed(int64_t value, unsigned bits)
{
	return ((uint64_t)value + (UINT64_C(1) << (bits - 1))) >> bits == 0;
}

static inline int64_t cw_sign_extend(uint64_t field, unsigned bits)
{
	return (int64_t)(field << (64 - bits)) >> (64 - bits);
}

#endif
