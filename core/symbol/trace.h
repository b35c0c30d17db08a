/* trace.h: a request for `function` or `graph`, as a command or a call makes it. */
#ifndef CW_SYMBOL_TRACE_H
#define CW_SYMBOL_TRACE_H

#include "format/span.h"
#include "record/filter.h"

struct cw_trace_request {
	enum cw_recorder recorder;
	struct cw_span patterns;
	struct cw_span root;
	struct cw_span cpus;
	struct cw_filter filter;
	uint64_t min_ns;
	bool has_options;
};

int cw_trace_set_cpus(struct cw_trace_request *request, struct cw_span word);
int cw_trace_set_thread(struct cw_filter *filter, struct cw_span word);
int cw_trace_start(struct cw_trace_request *request); /* under the command lock */

#endif
