/* worst.c: finds where in the trace the longest stretch of `irqsoff` or `wakeup` lies. */
#include "model/selection.h"

struct search {
	const struct peak *peak;
	enum cw_peak_kind kind;
	const struct ring *ring; /* NULL until it is found */
	uint64_t from;
	uint64_t to;
};

static void look(const struct event *event, void *context)
{
	struct search *search = context;

	if (event->kind != CW_LINE_PEAK || event->number != search->kind ||
	    event->ring->cpu != search->peak->is.cpu ||
	    cw_extra(event->extras, CW_VALUE_ELAPSED) != search->peak->is.whole)
		return;
	search->ring = event->ring;
	search->from = event->time - MIN(event->time, cw_extra(event->extras, CW_VALUE_USER));
	search->to = event->time;
}

bool find_worst(struct dump *dump, enum cw_peak_kind kind, struct limits *limits)
{
	struct search search = { .peak = dump_worst(dump, kind), .kind = kind };
	bool *cpus;

	if (search.peak)
		replay_calls(dump, NO_LIMITS, look, &search);
	if (!search.ring)
		return false;
	cpus = g_new0(bool, dump->cpu_count + 1);
	cpus[search.ring->cpu_index] = true;
	limits->cpus = cpus;
	limits->from = search.from;
	limits->to = search.to;
	return true;
}
