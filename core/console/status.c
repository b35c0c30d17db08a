/* status.c: what is being traced, and how much of it was kept. */
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/findings.h"
#include "base/header.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "console/status.h"
#include "format/printf.h"
#include "record/buffer.h"
#include "record/freeze.h"
#include "record/handover.h"
#include "record/mapping.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "record/retain.h"
#include "record/ring.h"
#include "record/send.h"
#include "record/validate.h"
#include "site/site.h"

/* Each in the order of its enum, up to a NULL. */
const char *const cw_protocol_names[] = { "swap", "trap", "rendezvous", NULL };
const char *const cw_arming_names[] = { "boot", "demand", NULL };
const char *const cw_keep_names[] = { "newest", "oldest", NULL };

const char *cw_recorder_name(enum cw_recorder recorder)
{
	static const char *const names[] = { "off", "function", "graph", "function and graph" };

	return names[recorder];
}

static size_t count_sites(unsigned recorder)
{
	size_t count = 0;

	if (!CW_BARE_GATES)
		return cw_recorder_hook(recorder) ? cw_recorder_hook(recorder)->sites : 0;
	for (size_t i = 0; i < cw_site_counts.usable; i++)
		count += cw_gates[i] == recorder;
	return count;
}

static void describe(struct cw_status *status)
{
	status->recorder = cw_recording.sources & CW_RECORDER_BOTH;
	status->keep = cw_recording.keep;
	status->paused = cw_load(&cw_stops) & CW_STOP_PAUSED;
	status->frozen = cw_is_frozen();
	status->streaming = cw_is_streaming();
	status->has_previous = cw_previous_header();
	status->has_trace = cw_has_trace();
	status->bytes_per_cpu = cw_recording.bytes_per_cpu;
	status->dumps = cw_recording.dumps;
	status->functions = CW_BARE_GATES ? cw_site_counts.usable : cw_site_count();
	status->traced = count_sites(CW_RECORDER_FUNCTION) + count_sites(CW_RECORDER_GRAPH);
	status->profiled = count_sites(CW_SOURCE_PROFILE);
}

static void print_counts(const char *label, const struct cw_counts *counts)
{
	cw_print_line("%-9s made %" CW_PRIu64 ", kept %" CW_PRIu64 ", lost %" CW_PRIu64
		      ", unhooked %" CW_PRIu64,
		      label, counts->made, counts->kept, counts->lost, counts->unhooked);
}

static void count_events(struct cw_counts *total, bool print)
{
	total->made = 0;
	total->kept = 0;
	total->lost = 0;
	total->unhooked = 0;
	cw_for_each_cpu(cpu) {
		struct cw_counts counts;
		char label[16];

		cw_cpu_count_events(cpu, &counts);
		total->made += counts.made;
		total->kept += counts.kept;
		total->lost += counts.lost;
		total->unhooked += counts.unhooked;
		if (CW_SMP && print) {
			cw_format(label, sizeof(label), "cpu %u:", cpu->id);
			print_counts(label, &counts);
		}
	}
}

int cw_get_status(struct cw_status *status)
{
	int error = cw_lock();

	if (error)
		return error;
	describe(status);
	count_events(&status->events, false);
	return cw_unlock(0);
}

static void warn_of_unusable_sites(void)
{
	if (cw_unusable_sites)
		cw_print_line(
			"warning:  %zu sites are misaligned, out of reach or not made of nops",
			cw_unusable_sites);
}

int cw_print_patch_status(void)
{
	struct cw_patch_status status;
	int error = cw_get_patch_status(&status);

	if (error)
		return error;
	cw_print_line("patching: protocol %s, arming %s, timeout %u ms, qemu-rewrite %s",
		      cw_protocol_names[status.options.protocol],
		      cw_arming_names[status.options.arming], status.options.timeout_ms,
		      status.options.qemu_rewrite ? "on" : "off");
	cw_print_line("batches:  swap %" CW_PRIu64 ", trap %" CW_PRIu64 ", rendezvous %" CW_PRIu64
		      "; traps emulated %" CW_PRIu64,
		      status.batches[CW_PROTOCOL_SWAP], status.batches[CW_PROTOCOL_TRAP],
		      status.batches[CW_PROTOCOL_RENDEZVOUS], status.traps_emulated);
	if (status.logging)
		cw_print_line("text log: %zu of %zu bytes", status.log_used, status.log_size);
	if (status.batch_pending)
		cw_print_line("warning:  a batch is pending; the next change completes it");
	warn_of_unusable_sites();
	return 0;
}

static void print_modules(void)
{
	for (const struct cw_mapping *module = cw_mappings; module < cw_mappings + CW_MAPPINGS;
	     module++) {
		if (module->names && module->until == CW_NOW)
			cw_print_line("module:   %s at 0x%zx", module->name, module->start);
	}
}

static bool is_retained(void)
{
	return CW_RETENTION && cw_system.port->buffer_is_retained &&
	       cw_ring_is_inside(cw_system.header->rings, cw_system.header);
}

int cw_print_status(void)
{
	struct cw_status status;
	int error = cw_lock();

	if (error)
		return error;
	describe(&status);
	cw_print_line("recorder: %s, %zu of %zu functions%s%s%s", cw_recorder_name(status.recorder),
		      status.traced, status.functions, status.paused ? ", paused" : "",
		      status.frozen ? ", frozen" : "", status.streaming ? ", streaming" : "");
	if (cw_recording.sources & CW_SOURCE_PROFILE)
		cw_print_line("profile:  %zu functions", status.profiled);
	if (CW_FINDINGS)
		cw_print_findings();
	cw_print_line("buffer:   %zu bytes per CPU, keeps the %s", status.bytes_per_cpu,
		      cw_keep_names[status.keep]);
	cw_print_line("header:   at 0x%zx%s%s", (uintptr_t)cw_system.header,
		      is_retained() ? ", retained over a reset" : "",
		      cw_previous_header() ? "; an earlier boot left a trace" : "");
	if (CW_MODULES)
		print_modules();
	count_events(&status.events, true);
	print_counts("events:", &status.events);
	cw_unlock(0);
	if (CW_BATCHED)
		return cw_print_patch_status();
	warn_of_unusable_sites();
	return 0;
}
