/* clock.h: the time, for deadlines. */
#ifndef BASE_CLOCK
#define BASE_CLOCK

#include <glib.h>
#include <stdint.h>

static inline int64_t now_ms(void)
{
	return g_get_monotonic_time() / 1000;
}

#endif
