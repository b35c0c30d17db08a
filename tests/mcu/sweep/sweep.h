/* sweep.h: what the sweep needs from an architecture. */
#ifndef SWEEP_H
#define SWEEP_H

#include <callwake/base.h>

/* Words of registers that a switch keeps for a task. */
#define CONTEXT_WORDS 26

enum disturbance {
	INTERRUPT,
	NMI,
	SWITCH,
};

/* Runs `body` on a stack that can be switched away from, and prepares a second task. */
void run_as_task(void (*body)(void));
void make_context(uint32_t context[CONTEXT_WORDS], void (*entry)(void));
void yield(void);

/* Has the handler called once, after about that many instructions. */
void arm_timer(enum disturbance kind, unsigned instructions);
void set_privilege(bool is_privileged);

/* Sets all registers to a pattern and calls probed(). Both call check_registers(). */
void call_probed(void);
void probed(void);
void spin(unsigned instructions);

/* From sweep.c. The first says whether to switch, and the second swaps the context for another. */
bool disturb(uintptr_t pc);
void choose_task(uint32_t context[CONTEXT_WORDS]);
void check_registers(const uint32_t *registers, size_t count, uint32_t first_pattern);

/* The calls that the architecture's own gated handlers have added. */
extern volatile unsigned handler_calls;

/* records.c: checks all that was recorded since the last time. */
void check_records(bool may_be_spoilt);
unsigned spoilt_records(void);
_Noreturn void fail(const char *what);

#endif
