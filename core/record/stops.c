/* stops.c: stops and starts the recording of all CPUs. */
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/header.h"
#include "base/system.h"
#include "record/recording.h"
#include "record/stops.h"

struct cw_recording cw_recording;

unsigned cw_stops = CW_STOP_IDLE;

void cw_profile_cut(uint64_t time)
{
	/* Of two CPUs that come here at once, either's time will do. */
	cw_store(&cw_system.profile_cut_at, time);
	/* [epoch-ended] The time first; pairs with the acquire in cw_profile_settle(). */
	cw_add(&cw_system.profile_epoch, 1);
	/* [epoch-before-tallies] Pairs with the fence in cw_profile_follow(). */
	cw_fence();
	cw_for_each_cpu(cpu)
		cw_store(&cpu->tallies, NULL);
}

unsigned cw_stops_add(unsigned stops)
{
	/* [stop-added] Whatever the bit announces comes first; pairs with is_recording(). */
	unsigned before = cw_set_bits(&cw_stops, stops);

	/* [stops-before-limits] Pairs with the fence in cw_ring_set_limit(). */
	cw_fence();
	cw_for_each_ring(cw_system.header, ring)
		cw_store(&ring->limit, NULL);
	if (stops & CW_STOPS_BY_USER)
		cw_set_bits(&cw_system.flags, cw_flags_for(stops));
	if (CW_CONSOLE && stops & CW_STOPS_BY_USER && !(before & CW_STOPS_BY_USER))
		cw_profile_cut(cw_clock());
	return before;
}

unsigned cw_stops_remove(unsigned stops)
{
	/* [stop-removed] What a command did to the rings comes first; pairs with is_recording(). */
	return cw_clear_bits(&cw_stops, stops);
}
