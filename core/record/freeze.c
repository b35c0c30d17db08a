/* freeze.c: stops the trace for good, from any context. */
#include <callwake.h>

#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/turnstile.h"
#include "base/header.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/thread.h"
#include "hook/dispatch.h"
#include "format/isa.h"
#include "record/freeze.h"
#include "record/stops.h"

/* When the trace freezes, if CW_STOP_SOON is set. */
static uint64_t freeze_at;

static void clean(const void *start, size_t size)
{
	if (cw_system.port->clean_cache)
		cw_system.port->clean_cache(start, size);
	else if (!CW_MICROCONTROLLER)
		cw_isa_clean_data(start, size);
}

static bool clean_thread(struct cw_thread *thread, void *unused)
{
	const struct cw_frame *top = cw_load(&thread->top);

	(void)unused;
	clean(thread, sizeof(*thread));
	/* An overflowing stack may have run over the thread. */
	if (thread->bottom <= top && top <= cw_frames_end(thread))
		clean(thread->bottom, (size_t)(top + 1 - thread->bottom) * sizeof(*top));
	return false;
}

/* A debugger may read past the cache, and a reset drops it. */
static void clean_trace(void)
{
	struct cw_header *header = cw_system.header;

	cw_for_each_ring(header, ring) {
		const cw_ring_slot *end = cw_load(&ring->laps) ? ring->end : cw_load(&ring->next);
		const struct cw_tallies *tallies = cw_ring_tallies(ring);

		clean(ring->start, (size_t)(end - ring->start) * sizeof(*end));
		if (tallies)
			clean(tallies,
			      sizeof(*tallies) + (size_t)tallies->size * sizeof(*tallies->entries));
	}
	clean(header, cw_header_size(&header->is));
	clean(&cw_system, sizeof(cw_system));
	/* Last, since these lie in the firmware's memory, and a damaged link may fault. */
	cw_for_each_cpu(cpu)
		clean(cpu, offsetof(struct cw_cpu, first_thread));
	cw_threads_any(clean_thread, NULL);
}

void cw_write_back_frozen_trace(void)
{
	if (CW_MICROCONTROLLER && !cw_system.port->clean_cache)
		return;
	/* [freeze-enters] While the turnstile is closed, the trace is being emptied anyway. */
	if (cw_turnstile_enter(&cw_lockless_readers)) {
		clean_trace();
		cw_turnstile_leave(&cw_lockless_readers);
	}
}

void cw_freeze(void)
{
	if (cw_system.port && cw_freeze_after(0))
		cw_write_back_frozen_trace();
}

bool cw_freeze_after(uint64_t ticks)
{
	if (!ticks)
		return !(cw_stops_add(CW_STOP_FROZEN) & CW_STOP_FROZEN);
	if (!(cw_load(&cw_stops) & (CW_STOP_SOON | CW_STOP_FROZEN))) {
		/* Of two CPUs that come here at once, either's time will do. */
		cw_store(&freeze_at, cw_clock() + ticks);
		cw_stops_add(CW_STOP_SOON);
	}
	return false;
}

bool cw_freeze_if_due(void)
{
	if (cw_ticks_between(cw_load(&freeze_at), cw_clock()) < 0)
		return false;
	/* The caller may be a trampoline, and port.clean_cache is ordinary C. */
	cw_hook_call_saving_fp(NULL, NULL, cw_freeze);
	return true;
}

bool cw_is_frozen(void)
{
	/* [freeze-time-asked] Pairs with cw_stops_add(), after the store of `freeze_at`. */
	unsigned stops = cw_load_acquire(&cw_stops);

	/* Or a `clear` could come between the look and the freeze. */
	cw_assert_locked();
	if (CW_CONSOLE && stops & CW_STOP_SOON)
		cw_freeze_if_due();
	return cw_load(&cw_stops) & CW_STOP_FROZEN;
}
