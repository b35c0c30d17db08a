/*
 * patcher.c: changes a batch of instructions while other CPUs may be executing them.
 *
 *   swap        WHOLE
 *   trap        TRAP, then TAIL if instructions are longer than a trap, then HEAD
 *   rendezvous  PARK, then HELPERS
 *
 * Each step ends with every CPU in agreement, and may be repeated. If one fails the batch stays
 * pending, with valid text, and the next change starts by taking it up again.
 */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/gate.h"
#include "base/system.h"
#include "base/wait.h"
#include "format/isa.h"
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
	const struct cw_batch *batch;
	enum step step;
	bool undoing;	     /* the text refused a write, so the edits run backwards */
	uintptr_t unwritten; /* where it did, or 0 */
} pending;

/* The batch whose traps some CPU may still meet, and the handlers that are searching it. */
static const struct cw_batch *trapping;
static struct cw_gate handlers;

static uint64_t batches[CW_PROTOCOLS];

static cw_insn wanted(const struct cw_edit *edit)
{
	return pending.undoing ? edit->before : edit->after;
}

static bool write_part(const struct cw_edit *edit, enum step step)
{
	size_t head = cw_isa.trap_size;

	switch (step) {
	case STEP_TRAP:
		return cw_text_write(edit->at, cw_isa.trap, head);
	case STEP_TAIL:
		return cw_text_write(edit->at + head, wanted(edit) >> (8 * head),
				     cw_isa.insn_size - head);
	case STEP_HEAD:
		return cw_text_write(edit->at, wanted(edit), head);
	default:
		return cw_text_write(edit->at, wanted(edit), cw_isa.insn_size);
	}
}

static void write_all(enum step step)
{
	struct cw_edit edit;

	cw_for_each_edit(pending.batch, &edit) {
		if (!write_part(&edit, step))
			cw_store(&pending.unwritten, edit.at);
	}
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

static void stage_log(void)
{
	struct cw_edit edit;

	if (!cw_text_log_is_on())
		return;
	cw_text_log_begin();
	cw_for_each_edit(pending.batch, &edit) {
		cw_insn after = wanted(&edit);

		edit.before = pending.undoing ? edit.after : edit.before;
		edit.after = after;
		cw_text_log_stage(CW_TEXT_CHANGE, &edit, cw_isa.insn_size);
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

/* Until the log has a trap batch or its tails are written, the old bytes can simply return. */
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
		return cw_isa.trap_size < cw_isa.insn_size ? STEP_TAIL : STEP_HEAD;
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
	uintptr_t unwritten;
	int error;

	error = run_step(step);
	if (error)
		return error;

	/* After PARK, NMIs may still be writing: judge once HELPERS has seen them out. */
	unwritten = step == STEP_PARK ? 0 : cw_load(&pending.unwritten);
	if (unwritten) {
		cw_store(&pending.unwritten, 0);
		if (!pending.undoing && undo_step(step) != STEP_DONE) {
			/* [batch-undone] */
			pending.undoing = true;
			pending.step = undo_step(step);
		}
		return cw_text_unwritable(unwritten);
	}

	if (step == STEP_TRAP) {
		/* Every CPU now sees traps, so none executes either version. */
		stage_log();
		cw_text_log_commit();
	}
	pending.step = step_after(step);
	return 0;
}

/* The last IPI round outlasted our own traps, but the firmware's breakpoints come at any time. */
static int stop_trapping(void)
{
	struct cw_wait wait = cw_wait_begin();

	cw_store(&trapping, NULL);
	/* [handlers-awaited] */
	while (!cw_gate_is_empty(&handlers)) {
		if (!cw_wait_more(&wait))
			return cw_fail(CW_ETIMEDOUT,
				       "a CPU was still in cw_breakpoint() after %u ms",
				       cw_timeout_ms());
	}
	return 0;
}

static void retire(void)
{
	pending.batch = NULL;
	pending.undoing = false;
}

int cw_patch_finish(void)
{
	int error = 0;

	cw_assert_locked();
	if (!pending.batch)
		return 0;

	while (!error && pending.step != STEP_DONE)
		error = advance();
	error = error ?: stop_trapping();
	if (error)
		return error;
	if (!pending.undoing)
		pending.batch->done();
	retire();
	return 0;
}

bool cw_patch_is_pending(void)
{
	return pending.batch != NULL;
}

bool cw_patch_will_complete(void)
{
	return pending.batch && !pending.undoing;
}

static int check_edit(const struct cw_edit *edit)
{
	cw_insn found;

	if (!cw_text_holds(edit->at, cw_isa.insn_size))
		return cw_fail(CW_EUNREADABLE, "0x%lx is outside the text", edit->at);

	found = cw_text_read(edit->at, cw_isa.insn_size);
	if (found != edit->before)
		return cw_fail(
			CW_EUNEXPECTED,
			"unexpected bytes at 0x%lx: 0x%lx, not 0x%lx; is a breakpoint set there?",
			edit->at, found, edit->before);
	return 0;
}

static inline bool suits(enum cw_protocol protocol, const struct cw_edit *edit)
{
	if (protocol == CW_PROTOCOL_SWAP)
		return cw_isa.may_race(edit->at, edit->before, edit->after);
	if (protocol == CW_PROTOCOL_TRAP)
		return cw_isa.may_race(edit->at, edit->before, cw_isa.trap) &&
		       cw_isa.may_race(edit->at, cw_isa.trap, edit->after);
	return true;
}

/* The first that this machine allows, from `protocol` on. */
static enum cw_protocol allowed_from(enum cw_protocol protocol)
{
	bool swaps_tear = cw_system.options.qemu_rewrite && cw_isa.qemu_tears;

	/* [no-swap-while-logging] */
	if (protocol <= CW_PROTOCOL_SWAP && !cw_text_log_is_on() && !swaps_tear)
		return CW_PROTOCOL_SWAP;
	if (protocol <= CW_PROTOCOL_TRAP && cw_system.port->reports_breakpoints)
		return CW_PROTOCOL_TRAP;
	return CW_PROTOCOL_RENDEZVOUS;
}

/* Starts over with the next protocol at an edit that this one does not suit. */
static int check_edits(const struct cw_batch *batch, enum cw_protocol protocol,
		       struct cw_survey *survey)
{
	struct cw_edit edit;
	size_t edits = 0;

	cw_for_each_edit(batch, &edit) {
		int error = check_edit(&edit);

		if (error)
			return error;
		if (!suits(protocol, &edit))
			return check_edits(batch, allowed_from(protocol + 1), survey);
		edits++;
	}
	*survey = (struct cw_survey){ edits, protocol };
	return 0;
}

int cw_patch_survey(const struct cw_batch *batch, struct cw_survey *survey)
{
	int error = check_edits(batch, allowed_from(cw_system.options.protocol), survey);

	if (error || !survey->edits)
		return error;
	/* A rendezvous learns of unwritable text after it has logged, and must log its undoing. */
	if (survey->protocol == CW_PROTOCOL_RENDEZVOUS)
		return cw_text_log_reserve(2 * survey->edits + 1);
	return cw_text_log_reserve(survey->edits);
}

int cw_patch_surveyed(const struct cw_batch *batch, struct cw_survey survey)
{
	static const enum step first_step[CW_PROTOCOLS] = {
		[CW_PROTOCOL_SWAP] = STEP_WHOLE,
		[CW_PROTOCOL_TRAP] = STEP_TRAP,
		[CW_PROTOCOL_RENDEZVOUS] = STEP_PARK,
	};
	int error;

	cw_assert_locked();
	if (!survey.edits) {
		batch->done();
		return 0;
	}

	batches[survey.protocol]++;
	pending.batch = batch;
	/* [first-step] */
	pending.step = first_step[survey.protocol];
	if (survey.protocol == CW_PROTOCOL_TRAP) {
		/* [traps-announced] Pairs with the acquire in find_trap(). */
		cw_store_release(&trapping, batch);
		/* [table-before-traps] Pairs with the fence in find_trap(). */
		cw_fence();
	}

	error = cw_patch_finish();
	if (pending.undoing)
		return cw_patch_finish() ?: error;
	/* [failed-batch-kept] Only a rendezvous that never gathered has written nothing. */
	if (error && pending.step == STEP_PARK)
		retire();
	return error;
}

int cw_patch(const struct cw_batch *batch)
{
	struct cw_survey survey;

	return cw_patch_survey(batch, &survey) ?: cw_patch_surveyed(batch, survey);
}

static bool find_edit(const struct cw_batch *batch, uintptr_t at, struct cw_edit *edit)
{
	size_t low = 0;
	size_t high = batch->count();

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		bool changes = batch->edit(middle, edit);

		if (edit->at == at)
			return changes;
		if (edit->at < at)
			low = middle + 1;
		else
			high = middle;
	}
	return false;
}

static bool find_trap(uintptr_t at, struct cw_edit *edit)
{
	const struct cw_batch *batch;
	bool found;

	/* [trap-before-table] Pairs with the fence in cw_patch_surveyed(). */
	cw_fence();
	/* Nobody closes this gate: it only counts. */
	cw_gate_enter(&handlers);
	/* [traps-known] Pairs with the release in cw_patch_surveyed(). */
	batch = cw_load_acquire(&trapping);
	found = batch && find_edit(batch, at, edit);
	cw_gate_leave(&handlers);
	return found;
}

bool cw_breakpoint(struct cw_breakpoint *registers)
{
	struct cw_emulation emulation = { registers->pc, registers->sp, registers->link };
	struct cw_edit edit;

	cw_assert_masked();
	if (!find_trap(registers->pc, &edit))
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
	status->traps_emulated = 0;
	cw_for_each_cpu(cpu)
		status->traps_emulated += cw_load(&cpu->traps_emulated);
}
