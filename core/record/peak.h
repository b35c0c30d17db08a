/*
 * peak.h: tables of worst cases.
 *
 * A peak changes only with interrupts masked, and only while nothing stops the recording. So a
 * command that holds the rings holds the peaks too.
 */
#ifndef CW_RECORD_PEAK_H
#define CW_RECORD_PEAK_H

#include "base/findings.h"
#include "base/system.h"

/* What a kind of peak needs. */
struct cw_peak_room {
	unsigned count;
	unsigned chains;
	unsigned links;
	bool keeps_records;
	size_t scratch; /* bytes for each peak, which the host never reads */
};

/*
 * Under the command lock. The first gives an empty table with zeroed scratch, and leaves the rings
 * held. The second makes the table a source of the trace, and releases them.
 */
int cw_peaks_prepare(enum cw_peak_kind kind, struct cw_peak_room room);
int cw_peaks_start(unsigned source);
void cw_peaks_clear(void); /* with the rings held */

static inline void *cw_peaks_scratch(const struct cw_peaks *peaks)
{
	return cw_peak_at(peaks, peaks->count);
}

/* CPUs may have any ids, and this counts them from 0. */
static inline size_t cw_cpu_index(const struct cw_cpu *cpu)
{
	return CW_SMP ? (size_t)(cpu->lanes - cw_system.header->rings) / CW_LANES : 0;
}

static inline unsigned cw_cpu_room(void)
{
	return (unsigned)(cw_ring_count(cw_system.header) / CW_LANES_IN_USE);
}

/* The rest run with interrupts masked. */
bool cw_peaks_may_change(struct cw_cpu *cpu);

/* For a stretch that ends now: notes it in the trace, and keeps this CPU's records of it. */
void cw_peak_keep_stretch(enum cw_peak_kind kind, struct cw_cpu *cpu, uint64_t began,
			  uint64_t ticks);

#endif
