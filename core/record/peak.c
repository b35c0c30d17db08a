/* peak.c: the memory for worst cases, and the records that are kept with them. */
#include "base/cpus.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "record/counter.h"
#include "record/hold.h"
#include "record/peak.h"
#include "record/reader.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "record/ring.h"

#define MOST_RECORDS  (CW_MICROCONTROLLER ? 64 : 4096)
#define LEAST_RECORDS 8 /* the note at a stretch's end, and its values */

struct cw_findings cw_findings;

static size_t size_of_peaks(const struct cw_peaks *peaks)
{
	return peaks->count * cw_peak_size(peaks);
}

/* It makes do with fewer records if it has to. */
static int allocate(enum cw_peak_kind kind, struct cw_peak_room room)
{
	struct cw_peaks head = { room.count, room.chains, room.links,
				 room.keeps_records ? MOST_RECORDS : 0, 0 };
	struct cw_peaks *peaks;
	size_t size;

	if (!cw_system.port->alloc)
		return cw_fail(CW_EUNSUPPORTED, "this needs port.alloc");
	for (;; head.records /= 2) {
		size = sizeof(head) + size_of_peaks(&head) + room.count * room.scratch;
		peaks = cw_alloc(size);
		if (peaks)
			break;
		if (head.records <= LEAST_RECORDS)
			return cw_fail(CW_ENOMEM, "no memory for %zu bytes", size);
	}
	__builtin_memset(peaks, 0, size);
	*peaks = head;
	/* [peaks-published] For a crash, which has no lock; pairs with cw_dump_findings(). */
	cw_store_release(&cw_findings.peaks[kind], peaks);
	return 0;
}

static void empty(struct cw_peaks *peaks)
{
	peaks->missed = 0;
	for (size_t i = 0; i < peaks->count; i++)
		*cw_peak_at(peaks, i) = (struct cw_peak){ 0 };
}

int cw_peaks_prepare(enum cw_peak_kind kind, struct cw_peak_room room)
{
	int error = cw_findings.peaks[kind] ? 0 : allocate(kind, room);
	struct cw_peaks *peaks = cw_findings.peaks[kind];

	if (error)
		return error;
	error = cw_buffers_hold();
	if (error)
		return cw_buffers_release() ?: error;
	empty(peaks);
	__builtin_memset(cw_peaks_scratch(peaks), 0, peaks->count * room.scratch);
	error = cw_cpus_fence();
	return error ? cw_buffers_release() ?: error : 0;
}

int cw_peaks_start(unsigned source)
{
	return cw_sources_set(cw_recording.sources | source);
}

void cw_peaks_clear(void)
{
	for (size_t kind = 0; kind < CW_PEAK_KINDS; kind++) {
		if (cw_findings.peaks[kind])
			empty(cw_findings.peaks[kind]);
	}
}

/* An NMI may lie on top of a change that is half made. */
bool cw_peaks_may_change(struct cw_cpu *cpu)
{
	return !(CW_SMP && cw_load(&cpu->nmi_depth)) && cw_ring_is_recording(cpu) &&
	       !(cw_load(&cw_stops) & ~CW_STOP_SOON);
}

static void keep_records(const struct cw_peaks *peaks, struct cw_peak *peak,
			 const struct cw_ring *ring, uint64_t began)
{
	struct cw_slot *kept = cw_peak_records(peaks, peak);
	uint64_t oldest = cw_ring_oldest(ring);
	uint64_t number = cw_ring_newest_end(ring);

	peak->end = number;
	while (number-- > oldest && peak->records < peaks->records) {
		*kept = *cw_ring_at(ring, number);
		if (cw_slot_is_note(kept, CW_NOTE_SPOILT) ||
		    (cw_slot_has_time(kept) &&
		     cw_ticks_between(began, cw_clock_at(kept->time)) < 0))
			return;
		kept++;
		peak->records++;
	}
}

void cw_peak_keep_stretch(enum cw_peak_kind kind, struct cw_cpu *cpu, uint64_t began,
			  uint64_t ticks)
{
	const struct cw_peaks *peaks = cw_findings.peaks[kind];
	struct cw_peak *peak = cw_peak_at(peaks, cw_cpu_index(cpu));

	peak->whole = ticks;
	peak->cpu = cpu->id;
	peak->thread = cpu->thread->id;
	peak->records = 0;
	cw_copy_name(peak->name, cpu->thread->name);
	cw_ring_catch_up(cpu);
	if (cw_ring_note(cpu, CW_NOTE_PEAK, kind, 0) &&
	    cw_ring_add_value(cpu, CW_VALUE_ELAPSED, ticks) &&
	    cw_ring_add_value(cpu, CW_VALUE_USER, (uint64_t)cw_ticks_between(began, cw_clock())))
		keep_records(peaks, peak, cpu->ring, began);
}
