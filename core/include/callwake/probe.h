/* probe.h: breakpoints at any instruction. The command `probe` sets them, as the host plans. */
#ifndef CALLWAKE_PROBE_H
#define CALLWAKE_PROBE_H

#include <callwake/base.h>
#include <callwake/isa.h>

#if !CW_MICROCONTROLLER

CW_BEGIN_DECLS

struct cw_probe_regs {
	uintptr_t reg[CW_GENERAL_REGISTERS]; /* by their numbers in DWARF */
	uintptr_t pc;			     /* of the breakpoint instruction itself */
};

/*
 * Runs before the probed instruction, with interrupts masked, and may use floating point. What it
 * calls reaches no callback. Changing `pc` skips the instruction. Other changes take effect too,
 * but not those of the stack pointer, or of a register that the port keeps for itself.
 */
typedef void cw_probe_callback(struct cw_probe_regs *regs, void *data);

/*
 * Gives a callback to the probe that is set at `place`, which is spelt as in its command. NULL
 * takes it away. Once this returns 0, no CPU is in the one that it had. A production build refuses
 * it.
 */
int cw_probe_attach(const char *place, cw_probe_callback *callback, void *data);

/* How often that probe has been passed, or a negative error. */
int64_t cw_probe_hits(const char *place);

/*
 * For a port with `reports_probes`. Call it on every breakpoint, before cw_breakpoint() and under
 * the same rules. It touches no floating-point register. On true, resume with `regs`.
 */
cw_bool cw_probe_hit(struct cw_probe_regs *regs);

/* For a fault handler: a probed instruction runs as a copy, and this finds the original. */
uintptr_t cw_real_pc(uintptr_t pc);

CW_END_DECLS

#endif
#endif
