/* findings.c: the lines of `status` that sum up the peaks and the coverage. */
#include "base/findings.h"
#include "base/print.h"
#include "base/system.h"
#include "console/probe.h"
#include "console/status.h"
#include "format/line.h"
#include "format/printf.h"
#include "symbol/names.h"

#define PLACE_SIZE 48

/* A microcontroller's names are on the host. */
static const char *place_of(const struct cw_link *link, char spare[PLACE_SIZE])
{
	uintptr_t address = (uintptr_t)cw_widen(link->what, 0, (uintptr_t)cw_image.text_start);
	size_t offset;

	cw_format(spare, PLACE_SIZE, "0x%zx", address);
	return (CW_MICROCONTROLLER ? NULL : cw_symbol_at(address - 1, CW_NOW, &offset)) ?: spare;
}

/* A peak may change while it is being printed; a dump holds them still. */
static void print_peak(enum cw_peak_kind kind, const struct cw_peaks *peaks,
		       const struct cw_peak *peak)
{
	const struct cw_link *links = cw_peak_links(peaks, peak, 0);
	uint64_t size = cw_load(&peak->size);
	uint64_t ns = cw_ticks_to_ns(size, cw_system.port->clock_hz);
	char spare[2][PLACE_SIZE];

	if (!size)
		return;
	if (kind == CW_PEAK_STACK)
		cw_print_line("maxstack: %" CW_PRIu64 " bytes in %s, at %s", size, peak->name,
			      place_of(links, spare[0]));
	else if (kind == CW_PEAK_WAKEUP)
		cw_print_line("wakeup:   %" CW_PRIu64 ".%03u us for %s, on CPU %u", ns / 1000,
			      (unsigned)(ns % 1000), peak->name, (unsigned)peak->cpu);
	else
		cw_print_line("irqsoff:  %" CW_PRIu64 ".%03u us on CPU %u, from %s <-%s", ns / 1000,
			      (unsigned)(ns % 1000), (unsigned)peak->cpu, place_of(links, spare[0]),
			      peak->chains[0].links > 1 ? place_of(links + 1, spare[1]) : "?");
}

static void print_coverage(const struct cw_site *sites, size_t count)
{
	size_t known = 0;
	size_t run = 0;

	for (const struct cw_site *site = sites; site < sites + count; site++) {
		known += site->has_run || site->marks & CW_SITE_COVERED;
		run += site->has_run;
	}
	cw_print_line("cover:    %zu of %zu functions have run", run, known);
}

void cw_print_findings(void)
{
	for (enum cw_peak_kind kind = 0; CW_PEAKS && kind < CW_PEAK_KINDS; kind++) {
		const struct cw_peaks *peaks = cw_findings.peaks[kind];

		for (size_t i = 0; peaks && i < peaks->count; i++)
			print_peak(kind, peaks, cw_peak_at(peaks, i));
	}
	if (CW_COVER && cw_findings.covered)
		print_coverage(cw_findings.covered, cw_findings.site_count);
	if (CW_PROBES)
		cw_print_probes();
}
