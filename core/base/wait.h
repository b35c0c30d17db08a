/* wait.h: ticks, and waits that always end. */
#ifndef CW_BASE_WAIT_H
#define CW_BASE_WAIT_H

#include <callwake/base.h>

/* Rounds up, so that a limit is never lower than was asked for. */
uint64_t cw_ns_to_ticks(uint64_t ns);

/*
 * Bounds a wait: `while (!done) if (!cw_wait_more(&wait)) fail;`. It gives up only after one more
 * look past the deadline, so a waiter that was itself held up blames nobody.
 */
struct cw_wait {
	uint64_t looked_at;
	int64_t ticks_left;
	bool expired;
};

struct cw_wait cw_wait_begin(void); /* for the time-out of the patch options */
struct cw_wait cw_wait_begin_ms(unsigned limit_ms);
bool cw_wait_more(struct cw_wait *wait);
bool cw_wait_more_yielding(struct cw_wait *wait);
unsigned cw_timeout_ms(void);

/* From the architecture: a hint that this CPU is spinning. */
void cw_isa_relax(void);

#endif
