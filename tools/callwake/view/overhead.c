/* overhead.c: the remarks on the tracer's own time. */
#include <glib.h>

#include "model/times.h"
#include "view/overhead.h"

char *describe_overhead(uint64_t ns, bool may_be_more, bool is_raw)
{
	if (!ns)
		return g_strdup("the tracer's own time was not measured, and is left in");
	return g_strdup_printf("the tracer's own %lu.%03lu us%s are %s", ns / 1000, ns % 1000,
			       may_be_more ? " or more" : "",
			       is_raw ? "left in" : "taken out; --raw leaves them in");
}

char *describe_cost_per_call(const struct dump *dump)
{
	uint32_t cost = dump->has_entries ? dump->costs.paths[dump_usual_path(dump)].whole
					  : dump->costs.call;

	if (!cost)
		return NULL;
	/* To the nearest nanosecond. */
	return g_strdup_printf("each call cost the tracer %lu ns, which is left in",
			       (fine_ns(dump, 2 * (fine_ticks)cost) + 1) / 2);
}
