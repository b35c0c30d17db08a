/*
 * snapshot_findings.c: fetches the peaks and the coverage. They need no layout: their root is a row
 * of words, and all that it leads to has the same widths on every target.
 */
#include <glib.h>

#include "base/message.h"
#include "capture/snapshot.h"

#define MAX_SIZE (UINT64_C(64) << 20)
#define WORDS	 (sizeof(struct cw_findings) / sizeof(uintptr_t))

#define WORD_OF(field) (offsetof(struct cw_findings, field) / sizeof(uintptr_t))

/* NULL if it is too much, or cannot be read. */
static void *fetch(const struct memory *memory, uint64_t address, unsigned __int128 size)
{
	void *bytes = size <= MAX_SIZE ? g_malloc((size_t)size + 1) : NULL;

	if (bytes && !memory->read(memory->source, address, bytes, (size_t)size))
		g_clear_pointer(&bytes, g_free);
	return bytes;
}

static struct cw_peaks *fetch_peaks(const struct memory *memory, uint64_t address)
{
	g_autofree struct cw_peaks *head = fetch(memory, address, sizeof(*head));
	struct cw_peaks *peaks;

	if (!head || head->chains > G_N_ELEMENTS(((struct cw_peak *)NULL)->chains))
		return NULL;
	peaks = fetch(memory, address,
		      sizeof(*head) + (unsigned __int128)head->count * cw_peak_size(head));
	/* A CPU that runs on may have changed it since. */
	if (peaks)
		*peaks = *head;
	return peaks;
}

struct cw_findings *fetch_findings(const struct memory *memory, const struct image *image,
				   uint64_t system, bool *is_damaged)
{
	struct cw_findings *findings;
	uint64_t words[WORDS] = { 0 };
	uint64_t address;
	bool is_whole = true;

	if (!image_symbol(image, "cw_findings", &address))
		return NULL;
	/* The image may lie elsewhere than it was linked. */
	address += system - need_symbol(image, "cw_system");
	for (size_t i = 0; i < WORDS; i++)
		is_whole &= memory->read(memory->source, address + i * image->word_size, &words[i],
					 image->word_size);

	findings = g_new0(struct cw_findings, 1);
	for (size_t kind = 0; kind < CW_PEAK_KINDS; kind++) {
		if (words[kind])
			findings->peaks[kind] = fetch_peaks(memory, words[kind]);
		is_whole &= !words[kind] || findings->peaks[kind];
	}
	if (words[WORD_OF(covered)]) {
		findings->site_count = words[WORD_OF(site_count)];
		findings->covered =
			fetch(memory, words[WORD_OF(covered)],
			      (unsigned __int128)findings->site_count * sizeof(struct cw_site));
		is_whole &= findings->covered != NULL;
	}
	if (words[WORD_OF(probes)]) {
		findings->probes = fetch(memory, words[WORD_OF(probes)],
					 CW_MAX_PROBES * sizeof(struct cw_probe_total));
		is_whole &= findings->probes != NULL;
	}
	if (!is_whole)
		warn("some of the findings cannot be read, or make no sense; they are left out");
	*is_damaged |= !is_whole;
	return findings;
}
