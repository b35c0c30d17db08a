/* trace.c: the `function` and `graph` commands. */
#include "base/error.h"
#include "base/lock.h"
#include "console/command.h"
#include "console/parse.h"
#include "format/span.h"
#include "record/filter.h"
#include "symbol/trace.h"

#define MAX_DEPTH 100000

static int parse_count(struct cw_span word, unsigned limit, unsigned *count)
{
	uint64_t number = 0;
	int error = cw_parse_number(word, limit, &number);

	*count = (unsigned)number;
	return error;
}

static int parse_option(struct cw_trace_request *request, struct cw_span option,
			struct cw_span *rest)
{
	struct cw_filter *filter = &request->filter;
	bool graph = request->recorder == CW_RECORDER_GRAPH;
	struct cw_span value;

	request->has_options = true;
	if (cw_span_is(option, graph ? "--ret" : "--stack")) {
		*(graph ? &filter->result : &filter->stack) = true;
		return 0;
	}

	cw_next_word(rest, &value);
	if (cw_span_is(option, "--cpu"))
		return cw_trace_set_cpus(request, value);
	if (cw_span_is(option, "--thread"))
		return cw_trace_set_thread(filter, value);
	if (graph && cw_span_is(option, "--depth"))
		return parse_count(value, MAX_DEPTH, &filter->depth);
	if (graph && cw_span_is(option, "--args"))
		return parse_count(value, CW_MAX_ARGUMENTS, &filter->arguments);
	if (graph && cw_span_is(option, "--min"))
		return cw_parse_time(value, &request->min_ns);
	if (!graph || !cw_span_is(option, "--root"))
		return cw_unknown_option(option);
	if (filter->has_roots)
		return cw_reject(option, "--root takes one pattern, once");
	filter->has_roots = true;
	request->root = value;
	return 0;
}

static int run(enum cw_recorder recorder, struct cw_span rest)
{
	struct cw_trace_request request = { .recorder = recorder,
					    .patterns = { rest.end, rest.end } };
	bool patterns_ended = false;
	struct cw_span word;
	int error = 0;

	while (!error && cw_next_word(&rest, &word)) {
		if (*word.start == '-') {
			patterns_ended = cw_span_size(request.patterns);
			error = parse_option(&request, word, &rest);
		} else if (patterns_ended) {
			error = cw_reject(word, "options go before or after all the patterns");
		} else {
			if (!cw_span_size(request.patterns))
				request.patterns.start = word.start;
			request.patterns.end = word.end;
		}
	}
	return error ?: cw_lock() ?: cw_unlock(cw_trace_start(&request));
}

int cw_run_function(struct cw_span arguments)
{
	return run(CW_RECORDER_FUNCTION, arguments);
}

int cw_run_graph(struct cw_span arguments)
{
	return run(CW_RECORDER_GRAPH, arguments);
}
