/* wait.c: ticks, and waits that always end. */
#include "base/atomic.h"
#include "base/system.h"
#include "base/wait.h"

#define DEFAULT_TIMEOUT_MS 1000

uint64_t cw_ns_to_ticks(uint64_t ns)
{
	const uint64_t second = 1000000000;
	uint64_t hz = cw_system.port->clock_hz;

	return ns / second * hz + (ns % second * hz + second - 1) / second;
}

unsigned cw_timeout_ms(void)
{
	return cw_peek(&cw_system.options.timeout_ms) ?: DEFAULT_TIMEOUT_MS;
}

struct cw_wait cw_wait_begin_ms(unsigned limit_ms)
{
	uint64_t ticks = cw_system.port->clock_hz * limit_ms / 1000;

	return (struct cw_wait){ .looked_at = cw_clock(), .ticks_left = (int64_t)ticks };
}

struct cw_wait cw_wait_begin(void)
{
	return cw_wait_begin_ms(cw_timeout_ms());
}

/* It counts down, since a deadline might never come on a clock that wraps or steps back. */
bool cw_wait_more(struct cw_wait *wait)
{
	uint64_t before = wait->looked_at;
	int64_t ticks;

	if (wait->expired)
		return false;
	cw_isa_relax();
	wait->looked_at = cw_clock();
	ticks = cw_ticks_between(before, wait->looked_at);
	if (ticks > 0)
		wait->ticks_left -= ticks;
	wait->expired = wait->ticks_left <= 0;
	return true;
}

bool cw_wait_more_yielding(struct cw_wait *wait)
{
	if (cw_system.port->yield)
		cw_system.port->yield();
	return cw_wait_more(wait);
}
