/* stops.c: stops and starts the recording of all CPUs. */
#include "base/atomic.h"
#include "base/header.h"
#include "base/system.h"
#include "record/recording.h"
#include "record/stops.h"

struct cw_recording cw_recording;

unsigned cw_stops = CW_STOP_IDLE;

unsigned cw_stops_add(unsigned stops)
{
	/* [stop-added] Whatever the bit announces comes first; pairs with is_recording(). */
	unsigned before = cw_set_bits(&cw_stops, stops);

	/* [stops-before-limits] Pairs with the fence in cw_ring_set_limit(). */
	cw_fence();
	cw_for_each_ring(cw_system.header, ring)
		cw_store(&ring->limit, NULL);
	return before;
}

unsigned cw_stops_remove(unsigned stops)
{
	/* [stop-removed] What a command did to the rings comes first; pairs with is_recording(). */
	return cw_clear_bits(&cw_stops, stops);
}
