/* inspect.h: what the host tool needs from an architecture, in arch/<isa>/host/inspect.c. */
#ifndef INSPECT_H
#define INSPECT_H

#include "format/isa.h"

/* Each defines one, under the name that the build gives as INSPECTOR. */

/* What some instruction of a function does. */
enum trait {
	RETURNS_FROM_TRAP = 1,
	LOADS_SP = 2, /* from memory, or from a register other than the frame pointer */
	SETS_FP = 4,
	SAVES_SCRATCH = 8, /* keeps for its caller a register that ordinary C may change */
	SWITCHES_SP = 16,  /* by a special register, which no compiler does */
	READS_LINK = 32,   /* goes by its return address, as a naked handler does by EXC_RETURN */
};

/* The addresses that a gated site is made of. */
struct gate_place {
	uint64_t function;
	uint64_t trampoline;
	uint64_t table; /* of all gates */
	uint64_t gate;
};

/* A microcontroller's sites. `code` is a function's first byte, and `before` bytes precede it. */
struct site_writer {
	size_t before;
	bool (*is_padding)(const uint8_t *code, size_t size);
	bool (*gate)(uint8_t *code, const struct gate_place *place); /* false if out of reach */
	void (*skip)(uint8_t *code);
};

struct instruction;

struct inspector {
	const char *site_nops; /* for -fpatchable-function-entry */
	unsigned argument_registers;
	bool large_result_takes_one; /* its address goes in the first of them */
	bool returns_one_word;	     /* of a structure in registers, and not two */
	uint32_t hard_float_flags;   /* in e_flags; 0 if floats never go in integer registers */
	uint32_t single_float_flags; /* those among them that leave doubles to the integer ones */
	bool packs_floats; /* two to a register; and a pair of integer ones begins at an even one */
	uint8_t frame_pointer; /* its number in DWARF */
	bool keeps_vectors;    /* every build of the library can save vector registers */
	uint8_t variant_mark;  /* in st_other, for a convention that the library does not keep */
	unsigned (*traits)(const uint8_t *code, size_t size);
	/*
	 * For code that must keep all registers. Finds the calls and tail calls around which it
	 * does not save them, and returns their number. `callees` has room for `size` offsets from
	 * `code`. May be NULL.
	 */
	size_t (*unguarded_calls)(const uint8_t *code, size_t size, int64_t *callees);
	/* In a return trampoline, turns each jump to the caller into a return. May be NULL. */
	void (*return_without_jumps)(uint8_t *code, size_t size);
	/*
	 * If the instruction at `code + at` sets the base of the vectors, gives that base. `code`
	 * lies at `address`. 0 if it is another, or the base cannot be told. May be NULL.
	 */
	uint64_t (*vector_base)(const uint8_t *code, size_t at, uint64_t address);
	unsigned vector_alignment;
	/* For probes. It gets an instruction with only its address; false if there is none. */
	bool (*decode)(const uint8_t *code, size_t size, struct instruction *instruction);
	uint8_t general_registers;
	uint8_t first_float_register;	  /* its number in DWARF */
	const struct site_writer *writer; /* NULL where the library's own encoders serve */
	uint8_t code_bit;		  /* is set in the address of a function's symbol */
	bool site_takes_static_chain;	  /* from a nested function */
	bool icount_starves;		  /* QEMU then never leaves a spinning CPU for another */
	bool qemu_sees_only_tlb;	  /* its GDB server walks no page tables */
};

#endif
