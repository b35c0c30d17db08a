/* trigger.c: sets and removes triggers by pattern. */
#include "base/error.h"
#include "base/header.h"
#include "base/lock.h"
#include "format/printf.h"
#include "format/span.h"
#include "record/trigger.h"
#include "symbol/choose.h"
#include "symbol/deferred.h"
#include "symbol/names.h"
#include "symbol/trigger.h"

#define PATTERNS_SHOWN 64

/* Under the command lock. */
static char patterns_of[CW_MAX_TRIGGERS][PATTERNS_SHOWN];
static int newest;

static uint32_t types_of(uintptr_t function)
{
	return cw_types_at(function, CW_NOW);
}

static int attach(struct cw_span patterns, const struct cw_trigger *trigger)
{
	struct cw_selection selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED);

#if CW_PROBES
	if (cw_probe_set_at(patterns))
		return cw_trigger_attach_to_probe(trigger, cw_probe_set_at(patterns));
#endif
	return cw_deferred_check(NULL, patterns) ?: cw_choose(patterns, &selection)
		?: cw_trigger_attach(trigger, &selection, types_of);
}

int cw_trigger_set(struct cw_span patterns, const struct cw_trigger *trigger)
{
	struct cw_trigger_state state = { .number = newest };
	int result = attach(patterns, trigger);

	if (cw_trigger_next(&state)) {
		newest = state.number;
		cw_format(patterns_of[state.place], PATTERNS_SHOWN, "%.*s", CW_SPAN(patterns));
		if (cw_span_size(patterns) >= PATTERNS_SHOWN)
			cw_format(patterns_of[state.place] + PATTERNS_SHOWN - sizeof("..."),
				  sizeof("..."), "...");
		if (CW_MODULES && cw_patterns_name_modules(patterns))
			cw_deferred_remember(state.hook, patterns);
	}
	return result;
}

int cw_trigger_add(const char *patterns, const struct cw_trigger *trigger)
{
	if (!CW_CONSOLE)
		return cw_left_out(CW_CONSOLE);
	return cw_lock() ?: cw_unlock(cw_trigger_set(cw_span_of(patterns), trigger));
}

static int find(int number, struct cw_trigger_state *state)
{
	state->number = number > 0 ? number - 1 : 0;
	if (cw_trigger_next(state) && state->number == number)
		return 0;
	return cw_fail(CW_ENOMATCH, "there is no trigger %d", number);
}

static int remove_triggers(int number)
{
	struct cw_trigger_state state;
	int error = number ? find(number, &state) : 0;

	for (state.number = 0; !error && cw_trigger_next(&state);) {
		if (number && state.number != number)
			continue;
		cw_deferred_forget(state.hook);
		error = cw_trigger_detach(state.number);
	}
	return error;
}

int cw_trigger_remove(int number)
{
	return cw_lock() ?: cw_unlock(remove_triggers(number));
}

static int count_firings(int number)
{
	struct cw_trigger_state state;

	return find(number, &state) ?: (int)(state.fired < INT32_MAX ? state.fired : INT32_MAX);
}

int cw_trigger_fired(int number)
{
	return cw_lock() ?: cw_unlock(count_firings(number));
}

const char *cw_trigger_patterns(const struct cw_trigger_state *state)
{
	return patterns_of[state->place];
}
