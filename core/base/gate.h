/*
 * gate.h: counts who is using something, and lets one party shut the others out.
 *
 * Users never wait, so they may be interrupts, NMIs or a crash. The count and the flag share a
 * word: a user either finds the gate closed, or is counted before it closes.
 */
#ifndef CW_BASE_GATE_H
#define CW_BASE_GATE_H

#include "base/atomic.h"

#define CW_GATE_CLOSED 1u
#define CW_GATE_USER   2u

struct cw_gate {
	unsigned word;
};

static inline void cw_gate_leave(struct cw_gate *gate)
{
	/* [gate-leave] This user's accesses come first; pairs with cw_gate_is_empty(). */
	cw_add(&gate->word, -CW_GATE_USER);
}

static inline bool cw_gate_enter(struct cw_gate *gate)
{
	/* [gate-enter] Pairs with cw_gate_open() and cw_gate_is_empty(). */
	unsigned before = cw_add(&gate->word, CW_GATE_USER);

	if (before & CW_GATE_CLOSED)
		cw_gate_leave(gate);
	return !(before & CW_GATE_CLOSED);
}

/* Those who are inside stay there: wait for cw_gate_is_empty(). */
static inline void cw_gate_close(struct cw_gate *gate)
{
	cw_set_bits(&gate->word, CW_GATE_CLOSED);
}

static inline void cw_gate_open(struct cw_gate *gate)
{
	/* [gate-open] What was done behind the gate comes first; pairs with cw_gate_enter(). */
	cw_clear_bits(&gate->word, CW_GATE_CLOSED);
}

static inline bool cw_gate_is_closed(const struct cw_gate *gate)
{
	return cw_load(&gate->word) & CW_GATE_CLOSED;
}

/* An update and not a load, so that whoever enters later sees what the caller did before. */
static inline bool cw_gate_is_empty(struct cw_gate *gate)
{
	/* [gate-empty] Pairs with cw_gate_leave() and cw_gate_enter(). */
	return cw_add(&gate->word, 0) < CW_GATE_USER;
}

#endif
