/*
 * patcher.c: changes a batch of instructions while other CPUs may be executing them.
 *
 *   swap        WHOLE
 *   trap        TRAP, then TAIL if instructions are longer than a trap, then HEAD
 *   rendezvous  PARK, then HELPERS
 *
 * Each step ends once every CPU has seen it, and may be repeated. If one fails, the text is still
 * valid and the batch stays pending. The next change begins by completing it.
 */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/turnstile.h"
#include "base/system.h"
#include "base/wait.h"
#include "patch/log.h"
#include "patch/patcher.h"
#include "patch/rendezvous.h"
#include "patch/text.h"

enum step {
	STEP_DONE,
	STEP_WHOLE,
	STEP_TRAP,
	STEP_TAIL,
	STEP_HEAD,
	STEP_PARK,
	STEP_HELPERS,
};

/* Under the command lock. Breakpoint handlers and NMIs read `batch` and `undoing`. */
static struct {
	struct cw_batch batch; /* its `ops` are NULL while none is pending */
	enum step step;
	bool undoing;	   /* the text refused a write, so the old instructions are put back */
	uintptr_t refused; /* where it did, or 0 */
} pending;

/* The batch whose traps some CPU may still meet, and the handlers that are searching it. */
static const struct cw_batch *trapping;
static struct cw_turnstile handlers;

static uint64_t batches[CW_PROTOCOLS];

static size_t edit_size(void)
{
	return CW_PROBES && pending.batch.ops->is_of_traps ? cw_isa.trap_size : cw_isa.insn_size;
}

/* `at` is an address that the pending batch has listed. */
static struct cw_edit pending_edit(uintptr_t at)
{
	struct cw_edit edit;

	pending.batch.ops->find(&pending.batch, at, &edit);
	if (pending.undoing)
		return (struct cw_edit){ at, edit.after, edit.before };
	return edit;
}

/* The batch lists its new instructions. Each of these turns them into the writes of one step. */
static void write_instructions(struct cw_run *run, size_t count)
{
	for (size_t i = 0; pending.undoing && i < count; i++)
		run->writes[i].bytes = pending_edit(run->writes[i].at).after;
	cw_text_write_run(run, count);
}

static void write_traps(struct cw_run *run, size_t count)
{
	for (struct cw_write *write = run->writes; write < run->writes + count; write++)
		write->bytes = cw_isa.trap;
	cw_text_write_run(run, count);
}

static void write_tails(struct cw_run *run, size_t count)
{
	for (struct cw_write *write = run->writes; write < run->writes + count; write++) {
		write->at += cw_isa.trap_size;
		write->bytes >>= 8 * cw_isa.trap_size;
	}
	cw_text_write_run(run, count);
}

/* Returns where the text refused a write, or 0. */
static uintptr_t for_each_run(void (*flush)(struct cw_run *run, size_t count), size_t size)
{
	struct cw_run run;

	cw_run_begin(&run, size);
	run.flush = flush;
	pending.batch.ops->list(&pending.batch, &run);
	cw_run_flush(&run);
	return run.refused;
}

static void write_all(enum step step)
{
	uintptr_t refused;

	if (step == STEP_TRAP)
		refused = for_each_run(write_traps, cw_isa.trap_size);
	else if (step == STEP_TAIL)
		refused = for_each_run(write_tails, cw_isa.insn_size - cw_isa.trap_size);
	else
		refused = for_each_run(write_instructions,
				       step == STEP_HEAD ? cw_isa.trap_size : edit_size());
	if (refused)
		cw_store(&pending.refused, refused);
}

static void resync(struct cw_cpu *cpu)
{
	(void)cpu;
	cw_isa_resync();
}

int cw_text_resync_all(void)
{
	return cw_cpus_run(resync);
}

static void resync_and_drain(struct cw_cpu *cpu)
{
	resync(cpu);
	/* [drained-at-sync] */
	cw_text_log_drain_trace();
}

static int write_and_sync(enum step step)
{
	int error;

	write_all(step);
	/* [step-synced] */
	error = cw_cpus_run(step == STEP_TRAP ? resync_and_drain : resync);
	if (error || !cw_system.options.qemu_rewrite)
		return error;
	write_all(step);
	return cw_text_resync_all();
}

static void stage_edits(struct cw_run *run, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct cw_edit edit = pending_edit(run->writes[i].at);

		cw_text_log_stage(CW_TEXT_CHANGE, &edit, edit_size());
	}
}

static void stage_log(void)
{
	if (cw_text_log_is_on()) {
		cw_text_log_begin();
		for_each_run(stage_edits, cw_isa.insn_size);
	}
}

static void write_while_parked(void)
{
	/* [logged-before-write] */
	cw_text_log_commit();
	write_all(STEP_PARK);
}

static int run_step(enum step step)
{
	switch (step) {
	case STEP_PARK:
		stage_log();
		return cw_rendezvous(write_while_parked);
	case STEP_HELPERS:
		return cw_rendezvous_await_helpers();
	default:
		return write_and_sync(step);
	}
}

/*
 * The step that puts the old bytes back, or STEP_DONE if the batch can only go forward. That is so
 * once every trap is in place, because the change is logged then and the old tails are overwritten.
 */
static enum step undo_step(enum step failed)
{
	switch (failed) {
	case STEP_WHOLE:
		return STEP_WHOLE;
	case STEP_TRAP:
		return STEP_HEAD;
	case STEP_HELPERS:
		return STEP_PARK;
	default:
		return STEP_DONE;
	}
}

static enum step step_after(enum step step)
{
	switch (step) {
	case STEP_TRAP:
		return cw_isa.trap_size < edit_size() ? STEP_TAIL : STEP_HEAD;
	case STEP_TAIL:
		return STEP_HEAD;
	case STEP_PARK:
		return STEP_HELPERS;
	default:
		return STEP_DONE;
	}
}

static int advance(void)
{
	enum step step = pending.step;
	uintptr_t refused;
	int error;

	error = run_step(step);
	if (error)
		return error;

	/* After PARK, NMIs may still be writing. HELPERS waits for them, and looks then. */
	refused = step == STEP_PARK ? 0 : cw_load(&pending.refused);
	if (refused) {
		cw_store(&pending.refused, 0);
		if (!pending.undoing && undo_step(step) != STEP_DONE) {
			/* [batch-undone] */
			pending.undoing = true;
			pending.step = undo_step(step);
		}
		return cw_text_unwritable(refused);
	}

	if (step == STEP_TRAP) {
		/* Every CPU now sees traps, so none executes either version. */
		stage_log();
		cw_text_log_commit();
	}
	pending.step = step_after(step);
	return 0;
}

/*
 * After the last IPI round, no CPU is handling one of our traps. But the handler also searches the
 * batch for the firmware's own breakpoints, which come at any time.
 */
static int stop_trapping(void)
{
	struct cw_wait wait = cw_wait_begin();

	cw_store(&trapping, NULL);
	/* [handlers-awaited] */
	while (!cw_turnstile_is_empty(&handlers)) {
		if (!cw_wait_more(&wait))
			return cw_fail(CW_ETIMEDOUT,
				       "a CPU was still in cw_breakpoint() after %u ms",
				       cw_timeout_ms());
	}
	return 0;
}

static void retire(void)
{
	pending.batch.ops = NULL;
	pending.undoing = false;
}

int cw_patch_resume(void)
{
	int error = 0;

	cw_assert_locked();
	if (!pending.batch.ops)
		return 0;

	while (!error && pending.step != STEP_DONE)
		error = advance();
	error = error ?: stop_trapping();
	if (error)
		return error;
	if (!pending.undoing)
		pending.batch.ops->done(&pending.batch);
	retire();
	return 0;
}

bool cw_patch_is_pending(void)
{
	return pending.batch.ops != NULL;
}

bool cw_patch_will_complete(void)
{
	return pending.batch.ops && !pending.undoing;
}

void cw_survey_kind(struct cw_survey *survey, const struct cw_edit *edit)
{
	if (!cw_isa.may_race(edit->at, edit->before, edit->after))
		survey->cannot_swap = true;
	if (!cw_isa.may_race(edit->at, edit->before, cw_isa.trap) ||
	    !cw_isa.may_race(edit->at, cw_isa.trap, edit->after))
		survey->cannot_trap = true;
}

int cw_survey_add(struct cw_survey *survey, const struct cw_edit *edit)
{
	cw_survey_kind(survey, edit);
	survey->edits++;
	return cw_text_check(edit->at, edit->before);
}

/* The lightest that the options, this machine and every edit allow. */
static enum cw_protocol choose_protocol(const struct cw_survey *survey)
{
	enum cw_protocol lightest = cw_system.options.protocol;
	bool swaps_tear = cw_system.options.qemu_rewrite && cw_isa.qemu_tears;
	/* [no-swap-while-logging] A swap has no instant at which neither version can run. */
	bool is_logged = cw_text_log_is_on();

	if (lightest <= CW_PROTOCOL_SWAP && !survey->cannot_swap && !is_logged && !swaps_tear)
		return CW_PROTOCOL_SWAP;
	if (lightest <= CW_PROTOCOL_TRAP && !survey->cannot_trap &&
	    cw_system.port->reports_breakpoints)
		return CW_PROTOCOL_TRAP;
	return CW_PROTOCOL_RENDEZVOUS;
}

int cw_patch_reserve(const struct cw_survey *survey)
{
	if (!cw_text_log_is_on() || !survey->edits)
		return 0;
	/* A rendezvous learns of unwritable text after it has logged, and must log its undoing. */
	if (choose_protocol(survey) == CW_PROTOCOL_RENDEZVOUS)
		return cw_text_log_reserve(2 * survey->edits + 1);
	return cw_text_log_reserve(survey->edits);
}

int cw_patch(const struct cw_batch *batch, const struct cw_survey *survey)
{
	static const enum step first_step[CW_PROTOCOLS] = {
		[CW_PROTOCOL_SWAP] = STEP_WHOLE,
		[CW_PROTOCOL_TRAP] = STEP_TRAP,
		[CW_PROTOCOL_RENDEZVOUS] = STEP_PARK,
	};
	enum cw_protocol protocol = choose_protocol(survey);
	int error;

	cw_assert_locked();
	if (!survey->edits) {
		batch->ops->done(batch);
		return 0;
	}

	batches[protocol]++;
	pending.batch = *batch;
	/* [first-step] */
	pending.step = first_step[protocol];
	if (protocol == CW_PROTOCOL_TRAP) {
		/* [traps-announced] Pairs with the acquire in find_trap(). */
		cw_store_release(&trapping, &pending.batch);
		/* [table-before-traps] Pairs with the fence in find_trap(). */
		cw_fence();
	}

	error = cw_patch_resume();
	if (pending.undoing)
		return cw_patch_resume() ?: error;
	/* [failed-batch-kept] It has written nothing only if the other CPUs never parked. */
	if (error && pending.step == STEP_PARK)
		retire();
	return error;
}

static bool find_trap(uintptr_t at, struct cw_edit *edit)
{
	const struct cw_batch *batch;
	bool found;

	/* [trap-before-table] Pairs with the fence in cw_patch(). */
	cw_fence();
	/* Nobody closes this turnstile: it only counts. */
	cw_turnstile_enter(&handlers);
	/* [traps-known] Pairs with the release in cw_patch(). */
	batch = cw_load_acquire(&trapping);
	found = batch && batch->ops->find(batch, at, edit);
	cw_turnstile_leave(&handlers);
	return found;
}

bool cw_breakpoint(struct cw_breakpoint *registers)
{
	struct cw_emulation emulation = { registers->pc, registers->sp, registers->link };
	struct cw_edit edit;

	cw_assert_masked();
	if (!CW_SMP || !find_trap(registers->pc, &edit))
		return false;

	cw_isa.emulate(edit.after, &emulation);
	registers->pc = emulation.pc;
	registers->sp = emulation.sp;
	registers->link = emulation.link;
	cw_add(&cw_this_cpu()->traps_emulated, 1);
	return true;
}

void cw_patch_count(struct cw_patch_status *status)
{
	for (size_t i = 0; i < CW_PROTOCOLS; i++)
		status->batches[i] = batches[i];
	cw_for_each_cpu(cpu)
		status->traps_emulated += cw_load(&cpu->traps_emulated);
}
