/* start.c: brings the library and each CPU up. */
#include <callwake/traits.h>

#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/image.h"
#include "base/system.h"
#include "base/thread.h"
#include "format/printf.h"
#include "hook/dispatch.h"
#include "patch/grace.h"
#include "format/isa.h"
#include "patch/key.h"
#include "patch/text.h"
#include "port/window.h"
#include "record/buffer.h"
#include "record/filter.h"
#include "record/hold.h"
#include "record/ring.h"
#include "site/gate.h"
#include "site/options.h"
#include "symbol/relocate.h"

#define MOST_CLOCK_BITS (CW_MICROCONTROLLER ? 32 : 64)

/* <callwake/trampolines.inc> has the real one. Trampolines made without it tell nothing. */
unsigned cw_trampoline_traits(void);

#if !CW_MICROCONTROLLER
__attribute__((weak)) unsigned cw_trampoline_traits(void)
{
	return 0;
}
#endif

/* A linker takes the library's trampolines rather than look for the port's in an archive. */
static int refuse_trampolines(unsigned traits, const char *fault, const char *macro,
			      const char *in_library)
{
	if (traits & CW_TRAIT_STOCK)
		return cw_fail(CW_EINVAL,
			       "the library's trampolines were linked, and %s: link your own, "
			       "with %s, as an object file and not from an archive, or build the "
			       "library with %s",
			       fault, macro, in_library);
	return cw_fail(CW_EINVAL, "the port's trampolines %s: define %s for them", fault, macro);
}

static int check_trampolines(const struct cw_port *port)
{
	bool has_interrupts = (CW_SMP && port->cpus > 1) || port->reports_traps;
	unsigned traits = cw_trampoline_traits();

	if (CW_SMP && port->cpus > 1 && traits & CW_TRAIT_ONE_CPU)
		return refuse_trampolines(traits, "serve only one CPU", "CW_LOAD_CPU", "CW_CPUS");
	if (has_interrupts && traits & CW_TRAIT_MASKS_NOTHING)
		return refuse_trampolines(traits, "mask no interrupt in this mode",
					  "CW_MACHINE_MODE", "that");
	if (cw_window_count() && !port->reports_traps)
		return cw_fail(CW_EINVAL,
			       "the restartable recorders need calls to cw_trap_enter()");
	return 0;
}

static int check_port(const struct cw_port *port)
{
	const bool serves_many = CW_SMP ? CW_ATOMICS : false;

	if (!port->write || !port->clock_hz)
		return cw_fail(CW_EINVAL, "port.write and port.clock_hz are required");
	if (port->clock_bits > MOST_CLOCK_BITS)
		return cw_fail(CW_EINVAL, "port.clock_bits is at most %u", MOST_CLOCK_BITS);
#if CW_MICROCONTROLLER
	if (cw_trampoline_traits() & CW_TRAIT_READS_COUNTER && !port->counter)
		return cw_fail(CW_EINVAL, "port.counter is required");
#endif
	if (CW_SMP && port->cpus > 1 && !port->send_ipi)
		return cw_fail(CW_EINVAL, "several CPUs need port.send_ipi");
	if (!serves_many && (port->cpus > 1 || port->reports_nmis))
		return cw_fail(CW_EINVAL, "a library built without %s serves one CPU, and no NMIs",
			       CW_SMP ? "atomics" : "CW_SMP");
	if (CW_MICROCONTROLLER)
		return 0;
	return check_trampolines(port) ?: cw_patch_options_check(port, &port->patch);
}

static int prepare_text(void)
{
	static const char unprepared[] =
		"callwake: no sites; run `callwake prepare` on the image, and load its .cw_ sections\n";
	struct cw_range *image = &cw_ranges[0];
	int error;

	if (CW_MESSAGES && !cw_site_counts.is_prepared)
		cw_system.port->write(unprepared, sizeof(unprepared) - 1);
	if (CW_MESSAGES && cw_site_counts.is_prepared > 1)
		return cw_fail(CW_EINVAL, "the image's .cw_ sections were not loaded");
	if (CW_BARE_GATES)
		return 0;
	cw_describe_image(image, cw_system.port);
	if (CW_GATED) {
		cw_gates_init(image, &cw_hook_nobody);
		return 0;
	}
	error = cw_sites_add_prepared(image, &cw_hook_nobody);

	/* An image that was armed at build boots without a single write to its text. */
	return error ?: cw_keys_init(CW_HOOKS && cw_text_written_at_boot);
}

/* What a CPU gets when it comes online for the first time. */
static int introduce(struct cw_cpu *cpu, unsigned id)
{
	char name[CW_NAME_SIZE];

	cpu->id = id;
	if (!cpu->thread) {
		if (CW_SMP)
			cw_format(name, sizeof(name), "cpu%u", id);
		cw_thread_add(&cpu->first_thread, CW_SMP ? name : "main", cpu->first_frames,
			      CW_COUNT(cpu->first_frames));
		cpu->thread = &cpu->first_thread;
	}
	cpu->thread->last_cpu = id;
	if (CW_SHARING && cw_system.port->hides_threads)
		cpu->thread->hook_depth = CW_HOOK_DEPTH_SHARED;
	return cw_buffers_join(cpu, id);
}

/* Commands that came while it was offline did not ask it. */
static void follow_recorders(struct cw_cpu *cpu)
{
	if (CW_CONSOLE) {
		cw_store(&cpu->tallies, NULL);
		cw_filter_follow_all(cpu);
	}
	cw_buffers_follow(cpu);
}

static int bring_online(struct cw_cpu *cpu, unsigned id)
{
	int error = CW_SMP && cpu->lanes ? 0 : introduce(cpu, id);

	if (error)
		return error;
	cw_cpu_join(cpu);
	if (CW_SMP) {
		/* [new-cpu-resyncs] Batches that ended before it joined did not wait for it. */
		cw_isa_resync();
		follow_recorders(cpu);
	}
	return 0;
}

/* The firmware can run on untraced: whatever was written does no harm. */
static int give_up(int error)
{
	char cause[CW_ERROR_SIZE];

	/* The message lies in the thread, which is not looked at once there is no port. */
	if (CW_MESSAGES)
		cw_format(cause, sizeof(cause), "%s", cw_last_error());
	cw_system.port = NULL;
	return cw_fail(error, "%s", cause);
}

int cw_start(const struct cw_port *port)
{
	int error;

	/* Gates are closed until a command opens them, so no interrupt can get in the way. */
	if (!CW_MICROCONTROLLER)
		cw_assert_masked();
	if (CW_RELOCATION && cw_has_moved())
		return cw_follow_move(port);
	if (cw_system.port || (!CW_BARE_GATES && cw_ranges[0].size))
		return cw_fail(CW_EINVAL, "cw_start() has run already");
	error = check_port(port) ?: cw_buffers_init(port);
	if (error)
		return error;

	cw_system.port = port;
	if (!CW_BARE_GATES)
		cw_system.options = port->patch;
	if (CW_NAMES)
		cw_threads_start(port->first_thread_id);
	error = bring_online(cw_this_cpu(), port->boot_cpu) ?: prepare_text();
	if (!CW_GATED)
		cw_isa_resync();
	return error ? give_up(error) : 0;
}

const char *cw_startup_commands(void)
{
	return cw_image.startup_commands;
}

int cw_cpu_online(unsigned id)
{
	struct cw_cpu *cpu = cw_this_cpu();

	cw_assert_masked();
	if (!cw_system.port)
		return cw_fail(CW_ECONTEXT, "cw_start() has not run");
	if (cpu->lanes && cpu->id != id)
		return cw_fail(CW_EINVAL, "%s gives CPU %u the struct cw_cpu of CPU %u",
			       CW_CPUS > 1 ? "too small a CW_CPUS" : "CW_LOAD_CPU", id, cpu->id);
	if (CW_SMP)
		return bring_online(cpu, id);

	/* The only CPU is back from cw_cpu_offline(). */
	if (!cpu->lanes)
		return cw_fail(CW_EINVAL, "a library built without CW_SMP serves one CPU");
	cw_cpu_join(cpu);
	follow_recorders(cpu);
	return 0;
}

void cw_cpu_offline(void)
{
	struct cw_cpu *cpu = cw_this_cpu();

	cw_assert_masked();
	cw_for_each_lane(cpu, ring) {
		cw_ring_close(cpu, ring);
		cw_ring_set_limit(cpu, ring);
	}
	/* [cpu-offline] Pairs with the acquire in cw_cpus_await(). */
	cw_store_release(&cpu->online, false);
}
