/* findings.c: reads the chunks of peaks, coverage and probes. */
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "capture/dump.h"

#define MAX_LINKS 4096

/* NULL for a kind from a later library. */
static struct peaks *read_kind(struct dump *dump, struct reader *body)
{
	uint64_t kind = read_number(body);

	if (kind >= CW_PEAK_KINDS)
		return NULL;
	dump->peaks[kind].all = dump->peaks[kind].all ?: array_new(struct peak);
	return &dump->peaks[kind];
}

void read_peaks(struct dump *dump, struct reader *body)
{
	struct peaks *peaks = read_kind(dump, body);

	if (peaks)
		peaks->missed = read_number(body);
}

void read_peak(struct dump *dump, struct reader *body)
{
	struct peaks *peaks = read_kind(dump, body);
	struct peak *peak;
	struct bytes name;

	if (!peaks)
		return;
	peak = array_add(peaks->all, struct peak);
	peak->index = read_number(body);
	peak->is.size = read_number(body);
	peak->is.whole = read_number(body);
	peak->is.own = read_number(body);
	peak->is.end = read_number(body);
	peak->is.cpu = (uint32_t)read_number(body);
	peak->is.thread = read_number(body) & CW_THREAD_ID_MASK;
	peak->is.cause = read_number(body) & CW_THREAD_ID_MASK;
	peak->is.records = (uint32_t)read_number(body);
	for (size_t chain = 0; chain < COUNT(peak->links); chain++) {
		peak->is.chains[chain].flags = (uint32_t)read_number(body);
		peak->links[chain] = array_new(struct cw_link);
	}
	name = read_bytes(body);
	memcpy(peak->is.name, name.data, MIN(name.size, CW_NAME_SIZE - 1));
	mend_utf8(peak->is.name);
}

/* They follow their peak, unless that is damaged. */
void read_links(struct dump *dump, struct reader *body)
{
	struct peaks *peaks = read_kind(dump, body);
	uint64_t index = read_number(body);
	uint64_t chain = read_number(body);
	uint64_t place = read_number(body);
	struct peak *peak;

	if (!peaks || !peaks->all->len)
		return;
	peak = array_at(peaks->all, struct peak, peaks->all->len - 1);
	if (peak->index != index || chain >= COUNT(peak->links))
		return;
	for (; has_more(body) && place < MAX_LINKS; place++) {
		struct cw_link *link = array_at(peak->links[chain], struct cw_link, place);
		uint64_t times;

		link->what = (uint32_t)read_number(body);
		times = read_number(body);
		link->times = (uint32_t)MIN(times, MAX_LINKS);
		link->amount = read_number(body);
	}
}

void read_coverage(struct dump *dump, struct reader *body)
{
	uint32_t offset = 0;

	dump->coverage = dump->coverage ?: array_new(struct covered);
	while (has_more(body)) {
		uint64_t number = read_number(body);

		offset += (uint32_t)(number >> 1);
		*array_add(dump->coverage, struct covered) = (struct covered){ offset, number & 1 };
	}
}

void read_probe(struct dump *dump, struct reader *body)
{
	struct cw_probe_total probe = { .number = read_number(body) };
	struct bytes text;

	probe.hits = read_number(body);
	text = read_bytes(body);
	memcpy(probe.text, text.data, MIN(text.size, sizeof(probe.text) - 1));
	mend_utf8(probe.text);
	dump->probes = dump->probes ?: array_new(struct cw_probe_total);
	if (dump->probes->len < CW_MAX_PROBES)
		g_array_append_val(dump->probes, probe);
}

const struct cw_probe_total *dump_probe(const struct dump *dump, uint32_t number)
{
	for (size_t i = 0; dump->probes && i < dump->probes->len; i++) {
		if (g_array_index(dump->probes, struct cw_probe_total, i).number == number)
			return &g_array_index(dump->probes, struct cw_probe_total, i);
	}
	return NULL;
}

static int compare_peaks(const void *left, const void *right)
{
	const struct peak *a = left;
	const struct peak *b = right;

	return compare_numbers(b->is.size, a->is.size) ?: compare_numbers(a->index, b->index);
}

void sort_peaks(struct dump *dump)
{
	for (size_t kind = 0; kind < CW_PEAK_KINDS; kind++) {
		if (dump->peaks[kind].all)
			g_array_sort(dump->peaks[kind].all, compare_peaks);
	}
}

void free_findings(struct dump *dump)
{
	for (struct peaks *peaks = dump->peaks; peaks < dump->peaks + CW_PEAK_KINDS; peaks++) {
		if (!peaks->all)
			continue;
		array_for_each(struct peak, peak, peaks->all) {
			g_array_unref(peak->links[0]);
			g_array_unref(peak->links[1]);
		}
		g_array_unref(peaks->all);
	}
	g_clear_pointer(&dump->coverage, g_array_unref);
	g_clear_pointer(&dump->probes, g_array_unref);
}

const struct peak *dump_worst(const struct dump *dump, enum cw_peak_kind kind)
{
	const GArray *all = dump->peaks[kind].all;
	const struct peak *peak = all && all->len ? &g_array_index(all, struct peak, 0) : NULL;

	return peak && peak->is.size ? peak : NULL;
}
