/* selftest.c: checks a port, and names the part of it that is at fault. */
#include <callwake.h>

#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/print.h"
#include "base/system.h"
#include "base/wait.h"
#include "format/printf.h"
#include "hook/return.h"
#include "format/isa.h"
#include "patch/key.h"
#include "site/site.h"

#if CW_GATED

int cw_selftest(void)
{
	return cw_fail(CW_EUNSUPPORTED, "selftest patches the text, and this library is gated");
}

#else

#define CLOCK_READS   1000
#define MAX_SPINS     10000000
#define SCRATCH_SLOTS 4
#define RUNS_PER_POLL 64
#define LOAD_MS	      50 /* for each protocol */

#define CW_PROBED_REGISTERS 32

/*
 * From the architecture. Calls a trampoline as a site does, and stores the registers that must
 * survive that, by number, before and after.
 */
void cw_isa_probe(uintptr_t trampoline, uintptr_t registers[2][CW_PROBED_REGISTERS]);

/* The same, for a function that may change only its result. */
void cw_isa_probe_macro(uintptr_t function, uintptr_t registers[2][CW_PROBED_REGISTERS]);

/* What a check found on some CPU. Read once all have answered. */
static struct {
	const char *complaint;
	unsigned cpu;
	uint64_t detail;
} finding;

static bool wants_load;
static uint64_t round_began;
static uint64_t latest_clock;
static const struct cw_cpu *asking_cpu;
static const struct cw_thread *asking_thread;

__attribute__((used)) struct cw_key cw_selftest_key;

/* `complaint` is a format that takes the CPU and `detail`. */
__attribute__((noinline)) static void complain(const struct cw_cpu *cpu, const char *complaint,
					       uint64_t detail)
{
	const char *none = NULL;

	if (cw_swap_if(&finding.complaint, &none, complaint)) {
		finding.cpu = cpu->id;
		finding.detail = detail;
	}
}

static int verdict(void)
{
	if (!finding.complaint)
		return 0;
	return cw_fail(CW_EUNEXPECTED, finding.complaint, finding.cpu,
		       (unsigned long long)finding.detail);
}

static int on_this_cpu(cw_work *check)
{
	uintptr_t irq = cw_irq_save();

	finding.complaint = NULL;
	check(cw_this_cpu());
	cw_irq_restore(irq);
	return verdict();
}

static int on_several_cpus(cw_work *check)
{
	uintptr_t irq = cw_irq_save();
	char cause[CW_ERROR_SIZE];

	finding.complaint = NULL;
	asking_cpu = cw_this_cpu();
	asking_thread = asking_cpu->thread;
	round_began = cw_clock();
	/* Masked, so that this thread stays on the CPU that gets no IPI. */
	cw_cpus_ask_others(check);
	cw_ipi();
	cw_irq_restore(irq);
	if (cw_cpus_await_served()) {
		cw_format(cause, sizeof(cause), "%s", cw_last_error());
		return cw_fail(CW_ETIMEDOUT, "port.send_ipi or the call to cw_ipi(): %s", cause);
	}
	return verdict();
}

static int on_every_cpu(cw_work *check)
{
	return CW_SMP ? on_several_cpus(check) : on_this_cpu(check);
}

static void compare_registers(const struct cw_cpu *cpu, uintptr_t registers[2][CW_PROBED_REGISTERS],
			      const char *complaint)
{
	for (size_t number = 0; number < CW_PROBED_REGISTERS; number++) {
		if (registers[0][number] != registers[1][number])
			complain(cpu, complaint, number);
	}
}

static void check_macro(const struct cw_cpu *cpu, uintptr_t function, const char *complaint)
{
	uintptr_t registers[2][CW_PROBED_REGISTERS] = { { 0 } };

	cw_isa_probe_macro(function, registers);
	compare_registers(cpu, registers, complaint);
}

static void check_macros(struct cw_cpu *cpu)
{
	check_macro(cpu, (uintptr_t)cw_this_cpu, "CW_LOAD_CPU: on CPU %u it changed register %llu");
	check_macro(cpu, (uintptr_t)cw_clock, "CW_READ_CLOCK: on CPU %u it changed register %llu");
	check_macro(cpu, (uintptr_t)cw_irq_save, "CW_IRQ_SAVE: on CPU %u it changed register %llu");
}

#ifdef CW_CLOCK_MAY_TRAP
bool cw_clock_traps(void);
#else
#define cw_clock_traps() false
#endif

/* Each by itself, since a trampoline that has lost a register may never come back. */
static int test_macros(void)
{
	return on_this_cpu(check_macros);
}

static int test_clock_is_readable(void)
{
	if (cw_clock_traps())
		return cw_fail(CW_EUNEXPECTED,
			       "CW_READ_CLOCK: it traps; enable the counter in mcounteren, or read "
			       "mtime from memory");
	return 0;
}

static void check_clock_runs(struct cw_cpu *cpu)
{
	uint64_t first = cw_clock();
	uint64_t last = first;

	for (size_t i = 0; i < CLOCK_READS || (last == first && i < MAX_SPINS); i++) {
		uint64_t now = cw_clock();

		if (cw_ticks_between(last, now) < 0)
			complain(cpu, "CW_READ_CLOCK: on CPU %u it went back by %llu ticks",
				 last - now);
		last = now;
	}
	if (last == first)
		complain(cpu, "CW_READ_CLOCK: on CPU %u it stands still at %llu", last);
}

/* Before any wait, as none would end without it. */
static int test_own_clock(void)
{
	return on_this_cpu(check_clock_runs);
}

static void check_brackets(struct cw_cpu *cpu)
{
	if (CW_SMP && cpu != asking_cpu && cw_system.port->reports_traps &&
	    !cpu->thread->trap_depth && !cw_lock_is_wanted())
		complain(cpu, "cw_trap_enter(): CPU %u took an interrupt without calling it", 0);
}

static int test_ipis(void)
{
	unsigned joined = 0;

	cw_for_each_cpu(cpu)
		joined++;
	if (joined < cw_system.port->cpus)
		cw_print_line("selftest: note: %u of port.cpus = %u have called cw_cpu_online()",
			      joined, cw_system.port->cpus);
	return on_every_cpu(check_brackets);
}

/* Each reading comes after the one before it, so none may be earlier. */
static void check_clock_follows(struct cw_cpu *cpu)
{
	uint64_t earlier = cw_load(&latest_clock);
	uint64_t now;

	/* [clock-read-in-order] That load first; pairs with the store below, on another CPU. */
	cw_isa_resync();
	now = cw_clock();
	if (cw_ticks_between(round_began, earlier) < 0)
		earlier = round_began;
	if (cw_ticks_between(earlier, now + cw_ns_to_ticks(CW_CLOCK_SLACK_NS)) < 0)
		complain(cpu, "CW_READ_CLOCK: CPU %u is at least %llu ticks behind another",
			 earlier - now);
	else if (cw_ticks_between(earlier, now) > 0)
		cw_store(&latest_clock, now);
}

static int test_clocks(void)
{
	int error = on_every_cpu(check_clock_runs);

	latest_clock = cw_clock();
	for (int round = 0; CW_SMP && round < 3 && !error; round++)
		error = on_every_cpu(check_clock_follows);
	return error;
}

static void check_key(struct cw_cpu *cpu)
{
	if (cw_key_is_on(cw_selftest_key) != (cw_selftest_key.value != 0))
		complain(cpu, "port.text_alias or the caches: CPU %u still runs old code", 0);
}

/* With a time of 0, each protocol switches the key on and off once. */
static int switch_key_for(unsigned milliseconds)
{
	enum cw_protocol usual = cw_system.options.protocol;
	int error = 0;

	for (unsigned protocol = 0; protocol < CW_PROTOCOLS && !error; protocol++) {
		struct cw_wait wait = cw_wait_begin_ms(milliseconds);

		cw_system.options.protocol = protocol;
		do {
			error = cw_key_change(&cw_selftest_key, !cw_selftest_key.value)
					?: on_every_cpu(check_key);
		} while (!error &&
			 (cw_selftest_key.value || (milliseconds && cw_wait_more(&wait))));
	}
	cw_system.options.protocol = usual;
	if (error == CW_EUNWRITABLE)
		return cw_fail(error, "port.text_alias or port.open_text: the text takes no write");
	return error;
}

static int test_patching(void)
{
	return switch_key_for(0);
}

/*
 * Keeps the key's code in this CPU's pipeline and caches while it changes. Interrupts are masked,
 * so it answers requests by polling, the first of which is this one again.
 */
static void run_key_meanwhile(struct cw_cpu *cpu)
{
	struct cw_wait wait = cw_wait_begin();

	/* The thread that ends the load may have moved here before the request arrived. */
	if (cpu == asking_cpu || cpu->thread == asking_thread || cpu->is_under_load)
		return;
	cpu->is_under_load = true;
	while (cw_load(&wants_load) && cw_wait_more(&wait)) {
		for (volatile unsigned runs = 0; runs < RUNS_PER_POLL;)
			runs += cw_key_is_on(cw_selftest_key) ? 2 : 1;
		cw_ipi();
	}
	cpu->is_under_load = false;
}

/* No emulator has the caches that this is about. Each change would take room in a text log. */
static int test_patching_under_load(void)
{
	int error;

	cw_store(&wants_load, true);
	error = CW_SMP ? on_every_cpu(run_key_meanwhile) : 0;
	error = error ?: switch_key_for(cw_system.text_log.records ? 0 : LOAD_MS);
	cw_store(&wants_load, false);
	return error;
}

/* On the fast paths, which only the port's macros can spoil, and with a ring of our own. */
static void check_registers(struct cw_cpu *cpu)
{
	struct cw_slot slots[SCRATCH_SLOTS];
	struct cw_ring scratch = { .next = slots, .limit = slots + SCRATCH_SLOTS };
	struct cw_ring *ring = cpu->ring;
	bool hooks_returns = cpu->thread->top < cpu->thread->last && !cw_isa_has_shadow_stack();

	cw_store(&cpu->ring, &scratch);
	for (unsigned i = 0; i < 1u + hooks_returns; i++) {
		uintptr_t registers[2][CW_PROBED_REGISTERS] = { { 0 } };

		cw_isa_probe(cw_trampolines[CW_TRAMPOLINE_FUNCTION + i], registers);
		compare_registers(cpu, registers,
				  "CW_IRQ_RESTORE or another macro: on CPU %u a trampoline changed "
				  "register %llu");
	}
	cw_store(&cpu->ring, ring);
	if (scratch.next != slots + 1 + 2 * (size_t)hooks_returns)
		complain(cpu, "CW_LOAD_CPU: the trampolines of CPU %u write another's ring", 0);
}

static int test_registers(void)
{
	return on_every_cpu(check_registers);
}

static int test_services(void)
{
	const struct cw_port *port = cw_system.port;
	void *block = cw_alloc(1);

	cw_free(block);
	if ((uintptr_t)block % CW_SLOT_SIZE)
		return cw_fail(CW_EUNEXPECTED, "port.alloc: its memory is not aligned to 16");
	if (port->is_stack && !port->is_stack((uintptr_t)&block))
		return cw_fail(CW_EUNEXPECTED, "port.is_stack: it denies the running stack");
	if (cw_unusable_sites)
		return cw_fail(CW_EUNEXPECTED, "%zu sites are unusable; `callwake check` says why",
			       cw_unusable_sites);
	return 0;
}

static int run_tests(void)
{
	static const struct {
		const char *claim;
		int (*run)(void);
	} tests[] = {
		{ "the clock can be read", test_clock_is_readable },
		{ "the macros change no other register", test_macros },
		{ "the clock runs forwards", test_own_clock },
		{ "every CPU answers", test_ipis },
		{ "all clocks agree", test_clocks },
		{ "every CPU sees patched code", test_patching },
		{ "and sees it again and again under load", test_patching_under_load },
		{ "registers survive the trampolines", test_registers },
		{ "memory, stacks and sites are as the port says", test_services },
	};

	for (size_t i = 0; i < CW_COUNT(tests); i++) {
		int error = tests[i].run();

		cw_print_line("selftest: %s: %s", error ? "FAILED" : "ok", tests[i].claim);
		if (error)
			return error;
	}
	return 0;
}

int cw_selftest(void)
{
	return cw_lock() ?: cw_unlock(run_tests());
}

#endif
