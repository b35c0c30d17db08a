/* dump_findings.c: the part of a dump that holds the peaks and the coverage. */
#include "record/dump.h"
#include "record/reader.h"

#if CW_FINDINGS

static const struct cw_peaks *peaks_of(const struct cw_dump *dump, size_t kind)
{
	/* [peaks-found] Pairs with the release in allocate(). */
	return CW_PEAKS && dump->findings ? cw_load_acquire(&dump->findings->peaks[kind]) : NULL;
}

static void send_links(struct cw_chunk *chunk, size_t kind, size_t index, size_t chain,
		       const struct cw_link *links, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!i || !cw_chunk_has_room(chunk, CW_CHUNK_ITEM_MAX)) {
			cw_chunk_begin(chunk, CW_CHUNK_LINKS);
			CW_CHUNK_NUMBERS(chunk, kind, index, chain, i);
		}
		CW_CHUNK_NUMBERS(chunk, links[i].what, links[i].times, links[i].amount);
	}
}

static void send_peak(struct cw_chunk *chunk, size_t kind, const struct cw_peaks *peaks,
		      size_t index)
{
	const struct cw_peak *peak = cw_peak_at(peaks, index);
	uint64_t own = cw_load(&peak->own);

	if (!peak->size && !peak->end && !own)
		return;
	cw_chunk_begin(chunk, CW_CHUNK_PEAK);
	CW_CHUNK_NUMBERS(chunk, kind, index, peak->size, peak->whole, own, peak->end, peak->cpu,
			 peak->thread, peak->cause, peak->records, peak->chains[0].flags,
			 peak->chains[1].flags);
	cw_chunk_bytes(chunk, peak->name, CW_NAME_SIZE - 1);
	/* A crash may come while a peak is changing. */
	for (size_t chain = 0; chain < peaks->chains; chain++) {
		if (peak->chains[chain].links <= peaks->links)
			send_links(chunk, kind, index, chain, cw_peak_links(peaks, peak, chain),
				   peak->chains[chain].links);
	}
}

static void send_coverage(struct cw_chunk *chunk, const struct cw_site *sites, size_t count)
{
	uint32_t previous = 0;

	for (const struct cw_site *site = sites; site < sites + count; site++) {
		if (!site->has_run && !(site->marks & CW_SITE_COVERED))
			continue;
		if (cw_chunk_continue(chunk, CW_CHUNK_COVERAGE, CW_CHUNK_ITEM_MAX))
			previous = 0;
		cw_chunk_number(chunk, (uint64_t)(site->offset - previous) << 1 | site->has_run);
		previous = site->offset;
	}
}

static void send_probes(struct cw_chunk *chunk, const struct cw_probe_total *all)
{
	for (const struct cw_probe_total *probe = all; all && probe < all + CW_MAX_PROBES;
	     probe++) {
		if (!probe->number)
			continue;
		cw_chunk_begin(chunk, CW_CHUNK_PROBE);
		CW_CHUNK_NUMBERS(chunk, probe->number, cw_load(&probe->hits));
		cw_chunk_bytes(chunk, probe->text, CW_PROBE_TEXT_SIZE - 1);
	}
}

void cw_dump_findings(const struct cw_dump *dump)
{
	if (CW_PROBES && dump->findings) {
		/* [probes-found] Pairs with the release in the probes' allocate(). */
		send_probes(dump->chunk, cw_load_acquire(&dump->findings->probes));
	}
	for (size_t kind = 0; kind < CW_PEAK_KINDS; kind++) {
		const struct cw_peaks *peaks = peaks_of(dump, kind);

		if (!peaks)
			continue;
		cw_chunk_begin(dump->chunk, CW_CHUNK_PEAKS);
		CW_CHUNK_NUMBERS(dump->chunk, kind, peaks->missed);
		for (size_t i = 0; i < peaks->count; i++)
			send_peak(dump->chunk, kind, peaks, i);
	}
	if (CW_COVER && dump->findings && dump->findings->covered)
		send_coverage(dump->chunk, dump->findings->covered, dump->findings->site_count);
}

/* A copy of some of a ring's records, newest first. */
struct excerpt {
	const struct cw_slot *slot;
	const struct cw_slot *end;
	struct cw_reader at; /* just after `slot` */
};

static struct excerpt excerpt_of(const struct cw_peaks *peaks, size_t cpu_index)
{
	const struct cw_peak *peak =
		peaks && cpu_index < peaks->count ? cw_peak_at(peaks, cpu_index) : NULL;
	const struct cw_slot *first = peak ? cw_peak_records(peaks, peak) : NULL;

	if (!peak || !peak->records || peak->records > peaks->records || peak->records > peak->end)
		return (struct excerpt){ 0 };
	return (struct excerpt){ first,
				 first + peak->records,
				 { .number = peak->end, .thread = peak->thread } };
}

static void step_back(struct excerpt *excerpt)
{
	excerpt->at.number--;
	excerpt->at.thread = cw_thread_before(excerpt->slot++, excerpt->at.thread);
}

/* A word goes by the time of the record that it adds to, and is no use without that. */
static void pack(const struct cw_dump *dump, const struct cw_ring *ring, struct excerpt *excerpt)
{
	const struct cw_slot *timed = excerpt->slot;
	uint64_t time;

	while (timed < excerpt->end && !cw_slot_has_time(timed))
		timed++;
	if (timed == excerpt->end) {
		excerpt->end = excerpt->slot;
		return;
	}
	time = timed->time;
	cw_chunk_begin(dump->chunk, CW_CHUNK_RECORDS);
	CW_CHUNK_NUMBERS(dump->chunk, ring->cpu, ring->lane, excerpt->at.number, excerpt->at.thread,
			 time);
	while (excerpt->slot < excerpt->end &&
	       cw_chunk_has_room(dump->chunk, CW_CHUNK_RECORD_MAX)) {
		uint64_t ticks = cw_slot_has_time(excerpt->slot) ? time - excerpt->slot->time : 0;

		if (ticks > UINT64_MAX >> CW_CODE_BITS)
			return;
		cw_chunk_record(dump->chunk, excerpt->slot, ticks, dump->header->is.site_shift);
		time -= ticks;
		step_back(excerpt);
	}
}

/* Sends what lies below record number `sent`, and returns the lowest that has now been sent. */
static uint64_t send_excerpt(const struct cw_dump *dump, const struct cw_ring *ring,
			     struct excerpt excerpt, uint64_t sent)
{
	while (excerpt.slot < excerpt.end && excerpt.at.number > sent)
		step_back(&excerpt);
	while (excerpt.slot < excerpt.end) {
		pack(dump, ring, &excerpt);
		sent = excerpt.at.number;
	}
	return sent;
}

/* They keep their numbers, so the host sees one ring that has holes. */
void cw_dump_kept_records(const struct cw_dump *dump)
{
	cw_for_each_ring(dump->header, ring) {
		size_t cpu_index = (size_t)(ring - dump->header->rings) / CW_LANES_IN_USE;
		struct excerpt one = excerpt_of(peaks_of(dump, CW_PEAK_IRQSOFF), cpu_index);
		struct excerpt other = excerpt_of(peaks_of(dump, CW_PEAK_WAKEUP), cpu_index);
		bool is_newer = one.at.number > other.at.number;

		if (ring->lane == CW_LANE_MAIN)
			send_excerpt(dump, ring, is_newer ? other : one,
				     send_excerpt(dump, ring, is_newer ? one : other,
						  cw_ring_oldest(ring)));
	}
}

#endif
