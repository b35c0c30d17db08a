/* time.c: the clock in C's units. It counts from reset, which the calendar takes for 1970. */
#include <sys/time.h>
#include <sys/times.h>

#include "internal.h"

static uint64_t scale_up(uint64_t value, uint64_t multiplier, uint64_t divisor)
{
	return value / divisor * multiplier +
	       (value % divisor * multiplier + divisor - 1) / divisor;
}

uint64_t k_ticks_of_ns(uint64_t ns)
{
	return scale_up(ns, k_clock_hz(), K_NS_PER_SECOND);
}

/* Saturates far below K_FOREVER, so that the present can be added. */
uint64_t k_ticks_of(const struct timespec *time)
{
	uint64_t limit = K_FOREVER / 4 / k_clock_hz();
	uint64_t seconds = (uint64_t)time->tv_sec;

	if (time->tv_sec < 0 || time->tv_nsec < 0)
		return 0;
	return (seconds < limit ? seconds : limit) * k_clock_hz() +
	       k_ticks_of_ns((uint64_t)time->tv_nsec);
}

uint64_t k_time_ns(void)
{
	return scale_up(k_clock(), K_NS_PER_SECOND, k_clock_hz());
}

int timespec_get(struct timespec *now, int base)
{
	uint64_t ns = k_time_ns();

	if (base != TIME_UTC)
		return 0;
	now->tv_sec = (time_t)(ns / K_NS_PER_SECOND);
	now->tv_nsec = (long)(ns % K_NS_PER_SECOND);
	return base;
}

int thrd_sleep(const struct timespec *duration, struct timespec *remaining)
{
	static const uint32_t never_woken;

	(void)remaining;
	if (duration->tv_sec < 0 || (uint64_t)duration->tv_nsec >= K_NS_PER_SECOND)
		return -2;
	k_wait(&never_woken, 0, k_clock() + k_ticks_of(duration), NULL);
	return 0;
}

int _gettimeofday_r(struct _reent *reent, struct timeval *now, void *zone)
{
	uint64_t ns = k_time_ns();

	(void)reent;
	(void)zone;
	now->tv_sec = (time_t)(ns / K_NS_PER_SECOND);
	now->tv_usec = (suseconds_t)(ns % K_NS_PER_SECOND / 1000);
	return 0;
}

_CLOCK_T_ _times_r(struct _reent *reent, struct tms *times)
{
	(void)reent;
	*times = (struct tms){ .tms_utime = k_time_ns() / (K_NS_PER_SECOND / CLOCKS_PER_SEC) };
	return times->tms_utime;
}
