/* unit.h: what each architecture's unit.S gives floats.c. */
#ifndef UNIT_H
#define UNIT_H

/* VECTORS is the size of one register in bytes. RISC-V also has three words of settings. */
#ifdef __riscv
#define VECTOR_STATE_SIZE (32 * VECTORS + 3 * 8)
#else
#define VECTOR_STATE_SIZE (32 * VECTORS)
#endif

void turn_units_on(void);
unsigned read_fp_status(void);

/* They change all that a callback is free to. */
void overwrite_floats(void);
void overwrite_vectors(void);

/* Loads the registers from `before`, to which it adds the settings. Stores them after the call. */
void call_with_vectors(void (*function)(void), void *before, void *after);

#endif
