/*
 * rendezvous.c: parks every other CPU while the text changes.
 *
 * NMIs cannot be parked. One that arrives during the write does the whole write itself, so it
 * only ever executes finished text. One that is older must have left before the write begins,
 * which is why their count and the WRITING flag share a word.
 */
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/system.h"
#include "base/wait.h"
#include "patch/log.h"
#include "patch/rendezvous.h"

/* The lower half of the gate holds two flags and two counts, and the upper half a number. */
#define HALF_BITS (4 * sizeof(uintptr_t))

#define GATE_GATHERING ((uintptr_t)1 << 0)
#define GATE_WRITING   ((uintptr_t)1 << 1)
#define GATE_NMI       ((uintptr_t)1 << 2)	       /* counts NMIs that are running */
#define GATE_HELPER    ((uintptr_t)2 << HALF_BITS / 2) /* counts CPUs that write on their own */
#define GATE_ROUND     ((uintptr_t)1 << HALF_BITS)     /* numbers the rendezvous */

#define GATE_OPEN    (GATE_GATHERING | GATE_WRITING)
#define GATE_NMIS    (GATE_HELPER - GATE_NMI)
#define GATE_HELPERS (GATE_ROUND - GATE_HELPER)

/* Changed only by swaps and adds, so that each change carries all earlier ones with it. */
static uintptr_t gate;
static void (*write_text)(void);

static uintptr_t read_gate(void)
{
	/* [rendezvous-read] Pairs with each change of the gate. */
	return cw_load_acquire(&gate);
}

/* Never 0, which means "not parked". */
static uintptr_t round_of(uintptr_t word)
{
	return word / GATE_ROUND + 1;
}

static void close_gate(void)
{
	/* [rendezvous-ended] The write before any CPU goes on; pairs with read_gate(). */
	cw_clear_bits(&gate, GATE_OPEN);
}

/* Adds and clears bits in one step. If the write has begun, does all of it before returning. */
static void pass_gate(uintptr_t add, uintptr_t clear)
{
	uintptr_t seen = read_gate();
	uintptr_t helper;

	do
		helper = seen & GATE_WRITING ? GATE_HELPER : 0;
	while (!cw_swap_if(&gate, &seen, (seen & ~clear) + add + helper));

	if (helper) {
		/* [nmi-writes] */
		write_text();
		/* [helper-done] Pairs with read_gate() in cw_rendezvous_await_helpers(). */
		cw_add(&gate, -GATE_HELPER);
	}
}

void cw_rendezvous_nmi_enter(const struct cw_cpu *cpu)
{
	pass_gate(GATE_NMI, 0);
	/* [nmi-resyncs] The text may have changed since this CPU parked, whoever wrote it. */
	if (cw_load(&cpu->parked))
		cw_isa_resync();
}

void cw_rendezvous_nmi_exit(void)
{
	cw_add(&gate, -GATE_NMI);
}

static bool is_open(uintptr_t word, uintptr_t round)
{
	return round_of(word) == round && (word & GATE_OPEN);
}

static void unpark(struct cw_cpu *cpu)
{
	/* [resync-after-parking] */
	cw_isa_resync();
	cw_store(&cpu->parked, 0);
}

/* A CPU that comes late finds the gate closed, and does nothing. */
static void park(struct cw_cpu *cpu)
{
	uintptr_t round = round_of(read_gate());
	struct cw_wait wait = cw_wait_begin();
	bool first_wait = true;

	/* [drained-when-parked] */
	cw_text_log_drain_trace();
	/* [parked] Pairs with the acquire in is_parked(). */
	cw_store_release(&cpu->parked, round);

	while (is_open(read_gate(), round)) {
		if (cw_wait_more(&wait))
			continue;
		/* Wait twice as long as the patcher, so that it can name the missing CPU. */
		if (first_wait) {
			first_wait = false;
			wait = cw_wait_begin();
			continue;
		}
		/* [called-off] The patcher is stuck. Cancel its write, or finish one that has
		 * begun. */
		pass_gate(0, GATE_GATHERING);
		break;
	}
	unpark(cpu);
}

static bool is_parked(const struct cw_cpu *cpu)
{
	/* [parking-seen] Pairs with the release in park(). */
	return cw_load_acquire(&cpu->parked) == round_of(read_gate());
}

static int fail_for_nmi(void)
{
	cw_for_each_cpu(cpu) {
		if (cw_load(&cpu->nmi_depth))
			return cw_fail(CW_ETIMEDOUT, "CPU %u was still in an NMI after %u ms",
				       cpu->id, cw_timeout_ms());
	}
	return cw_fail(CW_ETIMEDOUT, "NMIs did not pause within %u ms", cw_timeout_ms());
}

static int begin_writing(void)
{
	struct cw_wait wait = cw_wait_begin();

	do {
		/* [older-nmis-awaited] */
		uintptr_t quiet = read_gate() & ~GATE_NMIS;

		if (!(quiet & GATE_GATHERING))
			return cw_fail(CW_ETIMEDOUT,
				       "a parked CPU gave up waiting for the patcher");
		if (cw_swap_if(&gate, &quiet, quiet ^ GATE_OPEN))
			return 0;
	} while (cw_wait_more(&wait));
	return fail_for_nmi();
}

int cw_rendezvous(void (*write)(void))
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *self = cw_this_cpu();
	int error;

	write_text = write;
	cw_add(&gate, GATE_ROUND | GATE_GATHERING);
	cw_cpus_ask_others(park);
	cw_text_log_drain_trace();
	cw_store(&self->parked, round_of(read_gate()));

	/* [parking-awaited] */
	error = cw_cpus_await(is_parked) ?: begin_writing();
	if (!error)
		write();
	close_gate();
	unpark(self);
	cw_irq_restore(irq);
	return error;
}

/* A helper that outlived its batch would write it over the next one. */
int cw_rendezvous_await_helpers(void)
{
	struct cw_wait wait = cw_wait_begin();

	/* [helpers-awaited] */
	while (read_gate() & GATE_HELPERS) {
		if (!cw_wait_more(&wait))
			return fail_for_nmi();
	}
	return 0;
}
