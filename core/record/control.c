/* control.c: the calls that pause, empty and resize the rings. */
#include <callwake.h>

#include "base/error.h"
#include "base/turnstile.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/system.h"
#include "record/buffer.h"
#include "record/coverage.h"
#include "record/handover.h"
#include "record/hold.h"
#include "record/maxstack.h"
#include "record/peak.h"
#include "record/probe.h"
#include "record/recording.h"
#include "record/stops.h"
#include "record/tallies.h"

static int pause_rings(void)
{
	int error = cw_buffers_hold();

	cw_stops_add(CW_STOP_PAUSED);
	return cw_buffers_release() ?: error;
}

int cw_pause(void)
{
	return cw_lock() ?: cw_unlock(pause_rings());
}

static int finish_rings(void)
{
	bool was_whole = !(cw_load(&cw_system.flags) & CW_DUMP_WAS_PAUSED);
	int error = pause_rings();

	if (was_whole)
		cw_clear_bits(&cw_system.flags, CW_DUMP_WAS_PAUSED);
	return error;
}

int cw_finish(void)
{
	return cw_lock() ?: cw_unlock(finish_rings());
}

static int resume_rings(void)
{
	/* A run that goes on after cw_finish() has a gap after all. */
	if (cw_stops_remove(CW_STOP_PAUSED) & CW_STOP_PAUSED)
		cw_set_bits(&cw_system.flags, CW_DUMP_WAS_PAUSED);
	return cw_buffers_release();
}

int cw_resume(void)
{
	return cw_lock() ?: cw_unlock(resume_rings());
}

static char *slots_in_use(void)
{
	return (char *)cw_system.header->rings->start;
}

/* The rings are held, but a freeze or a crash can come at any time and read them. */
static int lay_out_anew(char *memory, size_t bytes_per_cpu, enum cw_keep keep)
{
	unsigned flags;
	int error;

	/* [readers-shut-out] */
	cw_turnstile_close(&cw_lockless_readers);
	/* [readers-awaited] */
	error = cw_await_lockless_readers();
	if (!error) {
		cw_recording.keep = keep;
		cw_buffers_lay_out(cw_system.port, memory, bytes_per_cpu);
		cw_stops_remove(CW_STOP_FROZEN | CW_STOP_SOON);
		flags = cw_flags_for(cw_load(&cw_stops));
		cw_store(&cw_system.flags, flags);
		cw_store(&cw_system.rates, NULL);
		if (CW_PEAKS)
			cw_peaks_clear();
		if (CW_MAXSTACK)
			cw_maxstack_forget();
		cw_probes_clear();
	}
	cw_turnstile_open(&cw_lockless_readers);
	return error;
}

/* Frees whichever memory is left over: the old, or after an error the new. */
static int replace_buffers(char *memory, size_t bytes_per_cpu, enum cw_keep keep)
{
	char *previous = slots_in_use();
	char *unused;
	int error = cw_refuse_in_stream() ?: cw_buffers_hold();

	error = error ?: lay_out_anew(memory, bytes_per_cpu, keep);
	unused = error ? memory : previous;
	if (unused != slots_in_use() && unused != cw_own_slots(cw_system.header))
		cw_free(unused);
	return cw_buffers_release() ?: error;
}

static int clear(void)
{
	int error = replace_buffers(slots_in_use(), cw_recording.bytes_per_cpu, cw_recording.keep);

	if (error || !CW_CONSOLE)
		return error;
	return cw_profile_clear() ?: CW_COVER ? cw_coverage_clear() : 0;
}

int cw_clear(void)
{
	return cw_lock() ?: cw_unlock(clear());
}

/* NULL if there is not that much. */
static char *find_memory(size_t bytes_per_cpu, unsigned cpus)
{
	struct cw_header *header = cw_system.header;
	char *own = cw_own_slots(header);
	size_t total;

	if (__builtin_mul_overflow(bytes_per_cpu, cpus, &total))
		return NULL;
	if (total <= header->is.size - (size_t)(own - (char *)header))
		return own;
	/* A writer that has reserved its slot may fill it at any later time. */
	if (CW_LOCK_FREE)
		return NULL;
	return bytes_per_cpu == cw_recording.bytes_per_cpu ? slots_in_use() : cw_alloc(total);
}

static int set_buffer(size_t bytes_per_cpu, enum cw_keep keep)
{
	unsigned cpus = cw_cpu_limit(cw_system.port);
	size_t share = bytes_per_cpu / CW_CACHE_LINE * CW_CACHE_LINE;
	char *memory;

	if (keep != CW_KEEP_NEWEST && keep != CW_KEEP_OLDEST)
		return cw_fail(CW_EINVAL, "a buffer keeps either the newest or the oldest events");
	if (share < CW_MIN_BYTES_PER_CPU)
		return cw_fail(CW_EINVAL, "a buffer needs at least %u bytes", CW_MIN_BYTES_PER_CPU);
	memory = find_memory(share, cpus);
	if (!memory)
		return cw_fail(CW_ENOMEM, "no memory for %zu bytes on each of %u CPUs", share,
			       cpus);
	return replace_buffers(memory, share, keep);
}

int cw_set_buffer(size_t bytes_per_cpu, enum cw_keep keep)
{
	return cw_lock() ?: cw_unlock(set_buffer(bytes_per_cpu, keep));
}
