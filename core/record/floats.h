/* floats.h: floating-point arguments and results. Interrupts are masked. */
#ifndef CW_RECORD_FLOATS_H
#define CW_RECORD_FLOATS_H

#include "hook/return.h"

/* How many frames cw_floats_hook_return() takes, above those of a call with this scope. */
size_t cw_floats_frames(uint64_t scope);
void cw_floats_hook_return(struct cw_thread *thread, struct cw_regs *regs, uint64_t scope);

/* These add to the record before. The second is for a held call, given its top frame. */
void cw_floats_add_arguments(struct cw_cpu *cpu, uint64_t scope);
void cw_floats_add_held(struct cw_cpu *cpu, const struct cw_frame *held, uint64_t scope);
void cw_floats_add_result(struct cw_cpu *cpu, const uintptr_t *result);

/*
 * From the architecture: the low 64 bits of each FP argument register. False if floats go in
 * integer registers. The library's C changes none, so they are still as the trampoline found them.
 */
bool cw_isa_read_floats(uint64_t registers[CW_MAX_ARGUMENTS]);

#endif
