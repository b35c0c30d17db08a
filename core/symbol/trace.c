/* trace.c: `function` and `graph`, with their options. */
#include "base/cpus.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/system.h"
#include "base/wait.h"
#include "format/printf.h"
#include "format/span.h"
#include "record/filter.h"
#include "record/recorder.h"
#include "site/site.h"
#include "symbol/choose.h"
#include "symbol/select.h"
#include "symbol/trace.h"

/* Under the command lock. */
static const struct cw_trace_request *committing;

int cw_trace_set_cpus(struct cw_trace_request *request, struct cw_span word)
{
	struct cw_filter *filter = &request->filter;
	struct cw_span rest = word;
	uint64_t first;
	uint64_t last;

	request->cpus = word;
	filter->cpu_ranges = 0;
	while (filter->cpu_ranges < CW_MAX_CPU_RANGES && cw_take_range(&rest, &first, &last) &&
	       last <= UINT32_MAX) {
		filter->cpus[filter->cpu_ranges++] =
			(struct cw_bounds){ (uint32_t)first, (uint32_t)last };
		if (!cw_span_size(rest))
			return 0;
		if (!cw_take_prefix(&rest, ","))
			break;
	}
	return cw_reject(word, "'%.*s' is not a list of CPUs, such as 0,2-3, of up to %u parts",
			 CW_SPAN(word), CW_MAX_CPU_RANGES);
}

static bool holds(struct cw_span text, char c)
{
	return cw_span_find(text, c) < text.end;
}

int cw_trace_set_thread(struct cw_filter *filter, struct cw_span word)
{
	struct cw_span set = { cw_span_find(word, '['), word.end };
	struct cw_span digits = word;
	uint64_t id;

	if (!cw_span_size(word) || cw_span_size(word) >= sizeof(filter->thread) ||
	    *word.start == '-')
		return cw_reject(word, "--thread takes an id, or a glob of up to %zu characters",
				 sizeof(filter->thread) - 1);
	if (cw_span_size(set) && !holds(set, ']'))
		return cw_reject(word, "'%.*s' lacks a closing ']'", CW_SPAN(word));

	cw_format(filter->thread, sizeof(filter->thread), "%.*s", CW_SPAN(word));
	/* A long name is cut as the thread's own was. */
	if (!holds(word, '*') && !holds(word, '?') && !holds(word, '['))
		filter->thread[CW_NAME_SIZE - 1] = '\0';
	filter->thread_id = 0;
	if (cw_take_digits(&digits, &id) && !cw_span_size(digits) && id <= CW_THREAD_ID_MASK)
		filter->thread_id = (uint32_t)id;
	return 0;
}

/* Roots are traced whether or not the patterns name them. */
static int choose_with_roots(const struct cw_trace_request *request, struct cw_span patterns)
{
	int error = request->filter.has_roots ? cw_choose(request->root) : 0;
	bool found = false;

	if (error)
		return error;
	cw_for_each_site(site) {
		site->will_be_root = request->filter.has_roots && site->chosen;
		found |= site->will_be_root;
	}
	/* A root does not wait for its module, and without one nothing would ever be recorded. */
	if (request->filter.has_roots && !found)
		return cw_reject(request->root, "'%.*s' names no function that is loaded",
				 CW_SPAN(request->root));
	error = cw_choose(patterns);
	cw_for_each_site(site) {
		if (site->will_be_root)
			cw_site_choose(site);
	}
	return error;
}

/* CPUs may still be to come, as under start-up commands. */
static int check_cpus(const struct cw_trace_request *request)
{
	unsigned online = 0;

	cw_for_each_cpu(cpu) {
		if (cw_filter_has_cpu(&request->filter, cpu->id))
			return 0;
		online++;
	}
	return online < cw_system.port->cpus ? 0 : cw_reject(request->cpus, "there is no such CPU");
}

static void commit_filter(void)
{
	cw_filter_set(committing->recorder, &committing->filter);
}

int cw_trace_start(struct cw_trace_request *request)
{
	bool graph = request->recorder == CW_RECORDER_GRAPH;
	struct cw_span patterns = request->patterns;
	int error;

	if (!request->has_options)
		return cw_choose(patterns)
			       ?: cw_select_chosen(graph ? &cw_graph_hook : &cw_function_hook,
						   patterns, NULL);

	if (request->filter.stack && !cw_system.port->is_stack)
		return cw_fail(CW_EUNSUPPORTED, "stack traces need port.is_stack");
	if (request->filter.has_roots && !cw_span_size(patterns))
		patterns = cw_span_of("*");
	request->filter.min_ticks = cw_ns_to_ticks(request->min_ns);
	committing = request;
	error = check_cpus(request) ?: choose_with_roots(request, patterns);
	return error
		       ?: cw_select_chosen(cw_filter_hook(request->recorder), patterns,
					   commit_filter);
}

static int trace_with(enum cw_recorder recorder, const char *patterns,
		      const struct cw_trace_options *options)
{
	struct cw_trace_request request = {
		.recorder = recorder,
		.patterns = cw_span_of(patterns),
		.root = cw_span_of(options->root),
		.filter = { .has_roots = options->root,
			    .stack = options->stack,
			    .result = options->result,
			    .arguments = options->arguments,
			    .depth = options->depth },
		.min_ns = options->min_ns,
	};
	bool for_graph = options->root || options->depth || options->min_ns || options->arguments ||
			 options->result;
	int error = 0;

	if (recorder == CW_RECORDER_GRAPH ? options->stack : for_graph)
		return cw_fail(CW_EINVAL, "an option belongs to the other recorder");
	if (options->arguments > CW_MAX_ARGUMENTS)
		return cw_fail(CW_EINVAL, "at most %u arguments are recorded", CW_MAX_ARGUMENTS);
	if (options->cpus)
		error = cw_trace_set_cpus(&request, cw_span_of(options->cpus));
	if (options->thread && !error)
		error = cw_trace_set_thread(&request.filter, cw_span_of(options->thread));
	request.has_options = for_graph || options->stack || options->cpus || options->thread;
	return error ?: cw_lock() ?: cw_unlock(cw_trace_start(&request));
}

int cw_trace_function_with(const char *patterns, const struct cw_trace_options *options)
{
	return trace_with(CW_RECORDER_FUNCTION, patterns, options);
}

int cw_trace_graph_with(const char *patterns, const struct cw_trace_options *options)
{
	return trace_with(CW_RECORDER_GRAPH, patterns, options);
}

int cw_trace_stacks(const char *patterns)
{
	return cw_trace_function_with(patterns, &(struct cw_trace_options){ .stack = true });
}
