/* select.c: the calls that give functions to a recorder or a hook. */
#include "base/error.h"
#include "base/findings.h"
#include "base/lock.h"
#include "format/span.h"
#include "hook/subscribe.h"
#include "record/hold.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "site/site.h"
#include "symbol/choose.h"
#include "symbol/deferred.h"
#include "symbol/findings.h"
#include "symbol/number.h"
#include "symbol/select.h"

int cw_select_chosen(struct cw_recorder_change *change, struct cw_span patterns)
{
	struct cw_hook *previous;
	int error;

	if (!CW_MODULES)
		return cw_recorder_select(change);
	previous = cw_recorder_hook(change->hook->recorder);
	error = cw_deferred_check(previous, patterns) ?: cw_recorder_select(change);
	if (change->took_effect) {
		cw_deferred_forget(previous);
		cw_deferred_remember(change->hook, patterns);
	}
	return error;
}

static int select_matching(struct cw_hook *hook, struct cw_span patterns)
{
	struct cw_recorder_change change = { hook,
					     .selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED) };

	return cw_choose(patterns, &change.selection) ?: cw_select_chosen(&change, patterns);
}

static int select_by_number(struct cw_hook *hook, const char *patterns)
{
	struct cw_recorder_change change = { hook,
					     .selection = { CW_ALL_SITES, CW_SITE_SELECTED } };
	size_t number = 0;

	cw_for_each_site(site)
		cw_site_set_mark(site, CW_SITE_SELECTED, cw_numbers_choose(patterns, ++number));
	return cw_recorder_select(&change);
}

/*
 * The rings are held first, so that all functions start and stop at one instant. It is inline since
 * GCC keeps any other unused function at -O0, and only some builds have cw_gates.
 */
static inline int select_bare_gates(enum cw_recorder recorder, const char *patterns)
{
	unsigned sources = (cw_recording.sources & ~CW_RECORDER_BOTH) | recorder;
	int error = recorder == CW_RECORDER_GRAPH ? cw_returns_check() : 0;

	error = error ?: cw_buffers_hold();
	if (error)
		return error;
	for (size_t i = 0; i < cw_site_counts.usable; i++) {
		if (cw_numbers_choose(patterns, i + 1))
			cw_gates[i] = (uint8_t)recorder;
		else if (cw_gates[i] == recorder)
			cw_gates[i] = CW_RECORDER_OFF;
		sources |= cw_gates[i];
	}
	return cw_sources_set(sources);
}

static int trace(enum cw_recorder recorder, const char *patterns)
{
	struct cw_hook *hook = recorder == CW_RECORDER_GRAPH ? &cw_graph_hook : &cw_function_hook;
	int error;

	if (CW_NAMES && !CW_BARE_GATES)
		return select_matching(hook, cw_span_of(patterns));
	error = cw_numbers_choose(patterns, 1);
	if (error < 0)
		return error;
	return CW_BARE_GATES ? select_bare_gates(recorder, patterns)
			     : select_by_number(hook, patterns);
}

static int lock_and_trace(const char *patterns, enum cw_recorder recorder)
{
	return cw_lock() ?: cw_unlock(trace(recorder, patterns));
}

int cw_trace_function(const char *patterns)
{
	return lock_and_trace(patterns, CW_RECORDER_FUNCTION);
}

int cw_trace_graph(const char *patterns)
{
	return lock_and_trace(patterns, CW_RECORDER_GRAPH);
}

int cw_trace_marks(void)
{
	return cw_lock() ?: cw_unlock(cw_sources_set(cw_recording.sources | CW_SOURCE_MARKS));
}

static int turn_off(void)
{
	int error = (CW_FINDINGS ? cw_findings_stop() : 0) ?: cw_recorders_off();

	for (unsigned recorder = 1; CW_MODULES && recorder <= CW_SOURCE_PROFILE; recorder *= 2) {
		if (!(cw_recording.sources & recorder))
			cw_deferred_forget(cw_recorder_hook(recorder));
	}
	return error;
}

int cw_trace_off(void)
{
	return cw_lock() ?: cw_unlock(turn_off());
}

static int attach(struct cw_hook *hook, struct cw_span patterns)
{
	struct cw_selection selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED);
	int error = cw_deferred_check(hook, patterns) ?: cw_choose(patterns, &selection);

	error = error ?: cw_hook_attach_selection(hook, &selection);
	if (error)
		return error;
	cw_deferred_forget(hook);
	if (cw_patterns_name_modules(patterns))
		cw_deferred_remember(hook, patterns);
	return 0;
}

int cw_hook_attach(struct cw_hook *hook, const char *patterns)
{
	if (!CW_HOOKS)
		return cw_left_out(CW_HOOKS);
	return cw_lock() ?: cw_unlock(attach(hook, cw_span_of(patterns)));
}

int cw_hook_detach(struct cw_hook *hook)
{
	int error = CW_HOOKS ? cw_lock() : cw_left_out(CW_HOOKS);

	if (error)
		return error;
	cw_deferred_forget(hook);
	return cw_unlock(cw_hook_remove(hook));
}
