/*
 * findings.h: the root of what `irqsoff`, `wakeup`, `maxstack`, `cover` and `probe` have found. The
 * host finds it by its symbol, and so a library without them needs no room for it.
 */
#ifndef CW_BASE_FINDINGS_H
#define CW_BASE_FINDINGS_H

#include <callwake/format.h>

#include "format/site.h"

#define CW_FINDINGS (CW_PEAKS || CW_COVER || CW_PROBES)

/* `count` peaks follow it. Each is followed by the links of its chains, and then by its records. */
struct cw_peaks {
	uint32_t count;
	uint32_t chains;
	uint32_t links; /* room in each chain */
	uint32_t records;
	uint64_t missed; /* threads or wake-ups that found no room */
};

/* Nothing here is ever freed. Every field is one word. */
struct cw_findings {
	struct cw_peaks *peaks[CW_PEAK_KINDS];
	const struct cw_site *covered; /* the image's table, once `cover` has run */
	size_t site_count;
	struct cw_probe_total *probes; /* CW_MAX_PROBES of them, once one has been set */
};

extern struct cw_findings cw_findings;

static inline size_t cw_peak_size(const struct cw_peaks *peaks)
{
	return sizeof(struct cw_peak) + sizeof(struct cw_link) * peaks->chains * peaks->links +
	       sizeof(struct cw_slot) * peaks->records;
}

static inline struct cw_peak *cw_peak_at(const struct cw_peaks *peaks, size_t index)
{
	return (struct cw_peak *)((char *)(peaks + 1) + index * cw_peak_size(peaks));
}

static inline struct cw_link *cw_peak_links(const struct cw_peaks *peaks,
					    const struct cw_peak *peak, size_t chain)
{
	return (struct cw_link *)(peak + 1) + chain * peaks->links;
}

/* Newest first. */
static inline struct cw_slot *cw_peak_records(const struct cw_peaks *peaks,
					      const struct cw_peak *peak)
{
	return (struct cw_slot *)cw_peak_links(peaks, peak, peaks->chains);
}

#endif
