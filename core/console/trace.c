/* trace.c: the `function`, `graph` and `profile` commands. */
#include "base/error.h"
#include "base/lock.h"
#include "console/command.h"
#include "console/parse.h"
#include "format/span.h"
#include "record/recording.h"
#include "symbol/trace.h"

static int take_count(struct cw_span *rest, unsigned limit, unsigned *count)
{
	uint64_t number = 0;
	struct cw_span word;
	int error;

	cw_next_word(rest, &word);
	error = cw_parse_number(word, limit, &number);
	*count = (unsigned)number;
	return error;
}

static int take_patterns(struct cw_span *rest, struct cw_span option, struct cw_span *patterns)
{
	if (patterns->start)
		return cw_reject(option, "give '%.*s' once, with commas between its patterns",
				 CW_SPAN(option));
	*patterns = cw_take_list(rest);
	return 0;
}

static int parse_graph_option(struct cw_trace_request *request, struct cw_span option,
			      struct cw_span *rest)
{
	struct cw_filter *filter = &request->filter;

	if (cw_word_is(option, "--depth"))
		return take_count(rest, CW_MAX_DEPTH, &filter->depth);
	if (cw_word_is(option, "--args"))
		return take_count(rest, CW_MAX_ARGUMENTS, &filter->arguments);
	if (cw_word_is(option, "--min"))
		return cw_take_time(rest, &filter->min_ns);
	if (cw_word_is(option, "--budget"))
		return cw_take_percentage(rest, &request->budget_ppm);
	if (cw_word_is(option, "--root"))
		return take_patterns(rest, option, &request->root);
	if (cw_word_is(option, "--no-callees"))
		return take_patterns(rest, option, &request->no_callees);
	if (!cw_word_is(option, "--ret"))
		return cw_unknown_option(option);
	filter->result = true;
	return 0;
}

static int parse_option(struct cw_trace_request *request, struct cw_span option,
			struct cw_span *rest)
{
	if (cw_word_is(option, "--cpu"))
		return cw_trace_add_cpus(request, cw_take_list(rest));
	if (cw_word_is(option, "--thread"))
		return cw_trace_add_threads(&request->filter, cw_take_list(rest));

	if (cw_word_is(option, "--no-irqs"))
		request->filter.no_interrupts = true;
	else if (request->recorder == CW_RECORDER_FUNCTION && cw_word_is(option, "--stack"))
		request->filter.stack = true;
	else if (request->recorder == CW_RECORDER_GRAPH)
		return parse_graph_option(request, option, rest);
	else
		return cw_unknown_option(option);
	return 0;
}

static int run(unsigned recorder, struct cw_span rest)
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

int cw_run_profile(struct cw_span arguments)
{
	return run(CW_SOURCE_PROFILE, arguments);
}
