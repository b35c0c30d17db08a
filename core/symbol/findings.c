/* findings.c: the calls that start `irqsoff`, `wakeup`, `maxstack` and `cover`. */
#include "base/error.h"
#include "base/lock.h"
#include "hook/subscribe.h"
#include "record/coverage.h"
#include "record/irqsoff.h"
#include "record/maxstack.h"
#include "record/probe.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "record/wakeup.h"
#include "symbol/choose.h"
#include "symbol/deferred.h"
#include "symbol/findings.h"

#define SOURCES (CW_SOURCE_IRQSOFF | CW_SOURCE_WAKEUP | CW_SOURCE_MAXSTACK)

int cw_irqsoff(void)
{
	if (!CW_IRQSOFF)
		return cw_left_out(CW_IRQSOFF);
	return cw_lock() ?: cw_unlock(cw_irqsoff_start());
}

int cw_wakeup(void)
{
	if (!CW_WAKEUP)
		return cw_left_out(CW_WAKEUP);
	return cw_lock() ?: cw_unlock(cw_wakeup_start());
}

int cw_maxstack_matching(struct cw_span patterns)
{
	struct cw_selection selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED);
	int error =
		cw_deferred_check(&cw_maxstack_hook, patterns) ?: cw_choose(patterns, &selection);

	error = error ?: cw_maxstack_start(&selection);
	if (!error)
		cw_deferred_remember(&cw_maxstack_hook, patterns);
	return error;
}

int cw_maxstack(const char *patterns)
{
	if (!CW_MAXSTACK)
		return cw_left_out(CW_MAXSTACK);
	return cw_lock() ?: cw_unlock(cw_maxstack_matching(cw_span_of(patterns)));
}

int cw_cover_matching(struct cw_span patterns)
{
	struct cw_selection selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED);

	return cw_choose(patterns, &selection) ?: cw_coverage_start(&selection);
}

int cw_cover(const char *patterns)
{
	if (!CW_COVER)
		return cw_left_out(CW_COVER);
	return cw_lock() ?: cw_unlock(cw_cover_matching(cw_span_of(patterns)));
}

int cw_findings_stop(void)
{
	int error = CW_IRQSOFF ? cw_irqsoff_stop() : 0;

	error = error ?: cw_probes_end(NULL);
	if (!error && CW_COVER)
		error = cw_coverage_stop();
	if (!error && CW_MAXSTACK && cw_recording.sources & CW_SOURCE_MAXSTACK) {
		cw_deferred_forget(&cw_maxstack_hook);
		error = cw_hook_remove(&cw_maxstack_hook);
	}
	if (error || !(cw_recording.sources & SOURCES))
		return error;
	return cw_sources_set(cw_recording.sources & ~SOURCES);
}
