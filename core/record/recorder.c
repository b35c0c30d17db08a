/*
 * recorder.c: the `function` and `graph` recorders in C, and which recorders are on.
 *
 * A function's only subscriber runs from its assembly trampoline. This code takes over when the
 * function is shared, a ring is stopped or at its end, a shadow stack is full, or frames are stale.
 */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/system.h"
#include "hook/return.h"
#include "hook/set.h"
#include "hook/subscribe.h"
#include "format/isa.h"
#include "patch/key.h"
#include "patch/log.h"
#include "record/calibrate.h"
#include "record/hold.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "record/ring.h"
#include "site/site.h"

struct cw_key cw_recorder_key;

/* The latest hook of each recorder, by its bit. Under the command lock. */
static struct cw_hook *hooks[CW_LAST_RECORDER + 1];

static void record_entry(struct cw_hook *hook, struct cw_regs *regs)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_this_cpu();
	bool is_graph = hook->recorder == CW_RECORDER_GRAPH;

	if (is_graph && !cw_return_has_room(cpu->thread, 1)) {
		cw_record_unhooked(cpu, regs);
	} else {
		cw_record_entry(cpu, is_graph ? CW_KIND_ENTRY : CW_KIND_CALL, regs);
		if (is_graph)
			cw_return_hook(cw_return_reserve(cpu->thread, 1), CW_FRAME_GRAPH, regs,
				       regs->pc);
	}
	cw_irq_restore(irq);
}

size_t cw_graph_returned(struct cw_thread *thread, struct cw_frame *frame, struct cw_exit exit)
{
	uintptr_t irq = cw_irq_save();

	cw_record_exit(cw_this_cpu(), thread, frame, exit.result);
	cw_irq_restore(irq);
	return 1;
}

struct cw_hook cw_function_hook = {
	.entry = record_entry,
	.built_in = true,
	.trampoline = CW_TRAMPOLINE_FUNCTION,
	.recorder = CW_RECORDER_FUNCTION,
};

struct cw_hook cw_graph_hook = {
	.entry = record_entry,
	.built_in = true,
	.trampoline = CW_TRAMPOLINE_GRAPH,
	.recorder = CW_RECORDER_GRAPH,
};

struct cw_hook *cw_recorder_hook(unsigned recorder)
{
	return recorder <= CW_LAST_RECORDER ? hooks[recorder] : NULL;
}

void cw_recorders_follow_move(uintptr_t distance)
{
	for (unsigned recorder = 1; recorder <= CW_LAST_RECORDER; recorder *= 2) {
		if (hooks[recorder])
			hooks[recorder] = (struct cw_hook *)((uintptr_t)hooks[recorder] + distance);
	}
}

/* `function` and `graph` take functions from each other. The profile has no rival. */
static struct cw_hook *rival_of(unsigned recorder)
{
	if (CW_CONSOLE && recorder == CW_SOURCE_PROFILE)
		return NULL;
	return hooks[recorder ^ CW_RECORDER_BOTH];
}

struct cw_hook *cw_recorder_rival(const struct cw_hook *hook)
{
	return hook->recorder ? rival_of(hook->recorder) : NULL;
}

enum cw_recorder cw_recorder_at(const struct cw_site *site)
{
	if (cw_hook_set_has(cw_site_subscriber(site), hooks[CW_RECORDER_GRAPH]))
		return CW_RECORDER_GRAPH;
	if (cw_hook_set_has(cw_site_subscriber(site), hooks[CW_RECORDER_FUNCTION]))
		return CW_RECORDER_FUNCTION;
	return CW_RECORDER_OFF;
}

/* The trace points are on while anything is. */
static int switch_trace_points(void)
{
	/* An interrupt may have begun before they went off, and ended after. */
	if (CW_CONSOLE && cw_recording.sources && !cw_recorder_key.value) {
		cw_for_each_cpu(cpu)
			cw_store(&cpu->irq_depth, 0);
	}
	return cw_key_change(&cw_recorder_key, cw_recording.sources != 0);
}

/* Ends a change of cw_recording.sources that began with cw_buffers_hold(). */
static int finish(int error)
{
	if (!error)
		error = switch_trace_points();
	return cw_buffers_release() ?: error;
}

int cw_sources_set(unsigned sources)
{
	int error = cw_buffers_hold();

	if (!error)
		cw_recording.sources = sources;
	return finish(error);
}

int cw_sources_adjust(unsigned sources)
{
	/* Rings that a recorder keeps open need not stop. */
	if (sources & (CW_RECORDER_BOTH | CW_SOURCE_MARKS) && cw_recorder_key.value)
		cw_store(&cw_recording.sources, sources);
	return sources == cw_recording.sources ? 0 : cw_sources_set(sources);
}

static int move_sites(struct cw_change *change)
{
	int error;

	if (!CW_TEXT_LOG)
		return cw_hook_change(change);
	/* The trace points' key comes second, and a full log must refuse both or neither. */
	cw_text_log_hold_back(2 * (cw_jump_count() + 1));
	error = cw_hook_change(change);
	cw_text_log_hold_back(0);
	return error;
}

static int hold_and_move(struct cw_recorder_change *request, struct cw_change *change)
{
	int error = cw_buffers_hold();

	if (error)
		return error;
	if (CW_CONSOLE && request->swap_marks)
		request->swap_marks(request->context);
	error = move_sites(change);
	if (CW_CONSOLE && request->swap_marks && !change->took_effect)
		request->swap_marks(request->context);
	return error;
}

/* The rings stand still meanwhile, so that all functions start and stop at one instant. */
int cw_recorder_select(struct cw_recorder_change *request)
{
	struct cw_hook *hook = request->hook;
	unsigned recorder = hook->recorder;
	struct cw_hook *rival = rival_of(recorder);
	struct cw_change change = { request->selection, hooks[recorder], hook, rival, false };
	int error = recorder == CW_RECORDER_FUNCTION ? 0 : cw_returns_check();

	cw_assert_locked();
	if (error)
		return error;
	/* After a restart, a hook still has its count from the boot before. */
	if (CW_CONSOLE && hook != hooks[recorder])
		hook->sites = 0;
	error = hold_and_move(request, &change);
	if (!change.took_effect)
		return finish(error);

	request->took_effect = true;
	if (CW_CONSOLE && request->commit)
		error = request->commit(request->context) ?: error;
	else if (CW_CONSOLE)
		cw_calibrate(recorder, NULL);
	hooks[recorder] = hook;
	cw_recording.sources |= recorder;
	if (rival && !rival->sites)
		cw_recording.sources &= ~(recorder ^ CW_RECORDER_BOTH);
	return finish(error);
}

static int unhook(unsigned recorder)
{
	struct cw_change change = { CW_EMPTY_SELECTION(0), .leaving = hooks[recorder] };
	int error = move_sites(&change);

	if (change.took_effect)
		cw_recording.sources &= ~recorder;
	return error;
}

/* The second cut is for the calls that began while their sites were being switched off. */
static int unhook_profile(void)
{
	int error;

	if (!CW_CONSOLE || !(cw_recording.sources & CW_SOURCE_PROFILE))
		return 0;
	cw_profile_cut(cw_clock());
	error = unhook(CW_SOURCE_PROFILE);
	cw_profile_cut(cw_clock());
	return error;
}

int cw_profile_off(void)
{
	return finish(cw_buffers_hold() ?: unhook_profile());
}

int cw_recorders_off(void)
{
	int error = cw_buffers_hold();

	if (CW_BARE_GATES && !error) {
		cw_close_gates();
		cw_recording.sources = 0;
		return finish(0);
	}
	if (CW_CONSOLE && !error)
		error = unhook_profile();
	for (unsigned recorder = 1; recorder <= CW_RECORDER_GRAPH && !error; recorder *= 2)
		error = unhook(recorder);
	if (!error)
		cw_recording.sources &= ~CW_SOURCE_MARKS;
	return finish(error);
}
