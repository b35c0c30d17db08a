/* deferred.c: the patterns that wait for modules. */
#include "base/error.h"
#include "format/printf.h"
#include "format/span.h"
#include "hook/set.h"
#include "hook/subscribe.h"
#include "patch/text.h"
#include "record/recorder.h"
#include "symbol/choose.h"
#include "symbol/deferred.h"

#define MAX_DEFERRED  8
#define DEFERRED_SIZE 256

/* Oldest first, so that a later recorder takes a module's functions over as it did the image's. */
static struct deferred {
	struct cw_hook *hook;
	char patterns[DEFERRED_SIZE];
} deferred[MAX_DEFERRED];

static unsigned deferred_count;

void cw_deferred_forget(const struct cw_hook *hook)
{
	unsigned kept = 0;

	if (!CW_MODULES)
		return;
	for (size_t i = 0; i < deferred_count; i++) {
		if (deferred[i].hook != hook)
			deferred[kept++] = deferred[i];
	}
	deferred_count = kept;
}

static bool can_remember(const struct cw_hook *hook, struct cw_span patterns)
{
	bool has_room = deferred_count < MAX_DEFERRED;

	for (size_t i = 0; i < deferred_count; i++)
		has_room |= deferred[i].hook == hook;
	return has_room && patterns.end - patterns.start < DEFERRED_SIZE;
}

int cw_deferred_check(const struct cw_hook *hook, struct cw_span patterns)
{
	if (!CW_MODULES || !cw_patterns_name_modules(patterns) || can_remember(hook, patterns))
		return 0;
	return cw_fail(CW_ENOMEM,
		       "at most %u lists of patterns, of %u characters, can wait for modules",
		       MAX_DEFERRED, DEFERRED_SIZE - 1);
}

void cw_deferred_remember(struct cw_hook *hook, struct cw_span patterns)
{
	struct cw_span word;
	size_t length = 0;

	cw_deferred_forget(hook);
	if (!CW_MODULES || !can_remember(hook, patterns))
		return;
	deferred[deferred_count].hook = hook;
	while (cw_next_word(&patterns, &word))
		length += cw_format(deferred[deferred_count].patterns + length,
				    DEFERRED_SIZE - length, "%.*s ", CW_SPAN(word));
	deferred_count++;
}

int cw_deferred_apply(const struct cw_range *range)
{
	int error = 0;

	for (size_t i = 0; i < deferred_count && !error; i++) {
		struct cw_hook *hook = deferred[i].hook;
		struct cw_change change = {
			.selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED),
			.joining = hook,
			.displaced = cw_recorder_rival(hook),
		};

		error = cw_choose_in(cw_span_of(deferred[i].patterns), &change.selection, range);
		if (!error && !hook->built_in)
			error = cw_hook_check(hook, &change.selection);
		if (!error)
			error = cw_hook_change(&change);
	}
	return error;
}

const struct cw_hook *cw_deferred_hook(cw_hook_test *test, const void *context)
{
	for (size_t i = 0; i < deferred_count; i++) {
		if (test(deferred[i].hook, context))
			return deferred[i].hook;
	}
	return NULL;
}

void cw_deferred_follow_move(uintptr_t distance)
{
	for (size_t i = 0; CW_MODULES && i < deferred_count; i++)
		deferred[i].hook = (struct cw_hook *)((uintptr_t)deferred[i].hook + distance);
}
