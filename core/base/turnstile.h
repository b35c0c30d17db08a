/*
 * turnstile.h: counts who is using something, and lets one party shut the others out.
 *
 * Users never wait, so they may be interrupts, NMIs or a crash. The count and the flag share a
 * word: a user either finds the turnstile closed, or is counted before it closes.
 */
#ifndef CW_BASE_TURNSTILE_H
#define CW_BASE_TURNSTILE_H

#include "base/atomic.h"

#define CW_TURNSTILE_CLOSED 1u
#define CW_TURNSTILE_USER   2u

struct cw_turnstile {
	unsigned word;
};

static inline void cw_turnstile_leave(struct cw_turnstile *turnstile)
{
	/* [turnstile-leave] This user's accesses come first; pairs with cw_turnstile_is_empty(). */
	cw_add(&turnstile->word, -CW_TURNSTILE_USER);
}

static inline bool cw_turnstile_enter(struct cw_turnstile *turnstile)
{
	/* [turnstile-enter] Pairs with cw_turnstile_open() and cw_turnstile_is_empty(). */
	unsigned before = cw_add(&turnstile->word, CW_TURNSTILE_USER);

	if (before & CW_TURNSTILE_CLOSED)
		cw_turnstile_leave(turnstile);
	return !(before & CW_TURNSTILE_CLOSED);
}

/* Those who are inside stay there: wait for cw_turnstile_is_empty(). */
static inline void cw_turnstile_close(struct cw_turnstile *turnstile)
{
	cw_set_bits(&turnstile->word, CW_TURNSTILE_CLOSED);
}

static inline void cw_turnstile_open(struct cw_turnstile *turnstile)
{
	/* [turnstile-open] What was done behind the turnstile comes first; pairs with
	 * cw_turnstile_enter(). */
	cw_clear_bits(&turnstile->word, CW_TURNSTILE_CLOSED);
}

static inline bool cw_turnstile_is_closed(const struct cw_turnstile *turnstile)
{
	return cw_load(&turnstile->word) & CW_TURNSTILE_CLOSED;
}

/* An update and not a load, so that whoever enters later sees what the caller did before. */
static inline bool cw_turnstile_is_empty(struct cw_turnstile *turnstile)
{
	/* [turnstile-empty] Pairs with cw_turnstile_leave() and cw_turnstile_enter(). */
	return cw_add(&turnstile->word, 0) < CW_TURNSTILE_USER;
}

#endif
