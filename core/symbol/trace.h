/* trace.h: a request for a recorder, as a command or a call makes it. */
#ifndef CW_SYMBOL_TRACE_H
#define CW_SYMBOL_TRACE_H

#include "format/span.h"
#include "record/filter.h"

struct cw_trace_request {
	unsigned recorder; /* CW_RECORDER_FUNCTION, CW_RECORDER_GRAPH or CW_SOURCE_PROFILE */
	struct cw_span patterns;
	struct cw_span root;
	struct cw_span no_callees;
	struct cw_span cpus;
	struct cw_filter filter;
	unsigned budget_ppm;
};

int cw_trace_add_cpus(struct cw_trace_request *request, struct cw_span list);
int cw_trace_add_threads(struct cw_filter *filter, struct cw_span list);
int cw_trace_start(struct cw_trace_request *request); /* under the command lock */

#endif
