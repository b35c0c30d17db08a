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

/* What takes effect together with a recorder's new functions. */
struct options {
	const struct cw_trace_request *request;
	struct cw_selection roots;
};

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

static int choose_roots(const struct cw_trace_request *request, struct cw_selection *roots)
{
	int error;

	if (!request->filter.has_roots)
		return 0;
	error = cw_choose(request->root, roots);
	/* A root does not wait for its module, and without one nothing would ever be recorded. */
	if (!error && !cw_selection_count(roots))
		return cw_reject(request->root, "'%.*s' names no function that is loaded",
				 CW_SPAN(request->root));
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

static void commit_options(void *context)
{
	const struct options *options = context;

	cw_filter_set(options->request->recorder, &options->request->filter, &options->roots);
}

static int start_with_options(struct cw_trace_request *request)
{
	struct options options = { request, CW_EMPTY_SELECTION(CW_SITE_SELECTED_TOO) };
	struct cw_recorder_change change = {
		.hook = cw_filter_hook(request->recorder),
		.selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED),
		.commit = commit_options,
		.context = &options,
	};
	struct cw_span patterns = request->patterns;
	int error;

	if (!CW_CONSOLE)
		return cw_left_out(CW_CONSOLE);
	if (request->filter.stack && !cw_system.port->is_stack)
		return cw_fail(CW_EUNSUPPORTED, "stack traces need port.is_stack");
	if (request->filter.has_roots && !cw_span_size(patterns))
		patterns = cw_span_of("*");
	request->filter.min_ticks = cw_ns_to_ticks(request->min_ns);
	error = check_cpus(request) ?: choose_roots(request, &options.roots);
	error = error ?: cw_choose(patterns, &change.selection);
	if (error)
		return error;

	/* Roots are traced whether or not the patterns name them. */
	cw_for_each_selected(&options.roots, site)
		cw_selection_add(&change.selection, site);
	return cw_select_chosen(&change, patterns);
}

int cw_trace_start(struct cw_trace_request *request)
{
	bool graph = request->recorder == CW_RECORDER_GRAPH;

	if (request->has_options)
		return start_with_options(request);
	return cw_select_matching(graph ? &cw_graph_hook : &cw_function_hook, request->patterns);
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
