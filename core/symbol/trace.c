/* trace.c: starts `function`, `graph` or `profile`, with its options. */
#include "base/cpus.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/system.h"
#include "format/budget.h"
#include "format/printf.h"
#include "format/span.h"
#include "record/calibrate.h"
#include "record/filtered.h"
#include "record/profile.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "record/tallies.h"
#include "site/site.h"
#include "symbol/budget.h"
#include "symbol/choose.h"
#include "symbol/deferred.h"
#include "symbol/select.h"
#include "symbol/trace.h"

/* What takes effect together with a recorder's new functions. */
struct options {
	const struct cw_trace_request *request;
	struct cw_selection roots;
	struct cw_selection no_callees;
	struct cw_hidden_costs costs;
	struct cw_profile_tables tables;
};

int cw_trace_add_cpus(struct cw_trace_request *request, struct cw_span list)
{
	struct cw_filter *filter = &request->filter;
	struct cw_span rest = list;
	struct cw_span item;
	bool is_list = false;
	uint64_t first;
	uint64_t last;

	request->cpus = list;
	while (cw_next_item(&rest, &item)) {
		is_list = filter->cpu_ranges < CW_MAX_CPU_RANGES &&
			  cw_take_range(&item, &first, &last) && last <= UINT32_MAX &&
			  !cw_span_size(item);
		if (!is_list)
			break;
		filter->cpus[filter->cpu_ranges++] =
			(struct cw_bounds){ (uint32_t)first, (uint32_t)last };
	}
	if (is_list && list.end[-1] != ',')
		return 0;
	return cw_reject(list, "'%.*s' is not a list of CPUs, such as 0,2-3, of up to %u parts",
			 CW_SPAN(list), CW_MAX_CPU_RANGES);
}

int cw_trace_add_threads(struct cw_filter *filter, struct cw_span list)
{
	size_t length = cw_span_size(cw_span_of(filter->threads));
	struct cw_span set = { cw_span_find(list, '['), list.end };
	struct cw_span rest = list;
	struct cw_span item;

	if (!cw_next_item(&rest, &item) || *list.start == '-' || cw_span_is(item, "!") ||
	    length + (length > 0) + cw_span_size(list) >= sizeof(filter->threads))
		return cw_reject(list,
				 "--thread takes ids and globs, of up to %zu characters in all",
				 sizeof(filter->threads) - 1);
	if (cw_span_size(set) && cw_span_find(set, ']') == set.end)
		return cw_reject(list, "'%.*s' lacks a closing ']'", CW_SPAN(list));
	cw_format(filter->threads + length, sizeof(filter->threads) - length, "%s%.*s",
		  length ? "," : "", CW_SPAN(list));
	return 0;
}

/* Such a list does not wait for its module, and without a root nothing would ever be recorded. */
static int choose_loaded(struct cw_span patterns, struct cw_selection *selection)
{
	int error;

	if (!patterns.start)
		return 0;
	error = cw_choose(patterns, selection);
	if (!error && !cw_selection_count(selection))
		return cw_reject(patterns, "'%.*s' names no function that is loaded",
				 CW_SPAN(patterns));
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

static void swap_mark(struct cw_site *site, const struct cw_selection *selection, unsigned kept)
{
	bool is_selected = cw_selection_has(selection, site);

	cw_site_set_mark(site, selection->mark, site->marks & kept);
	cw_site_set_mark(site, kept, is_selected);
}

static void swap_marks(void *context)
{
	struct options *options = context;

	cw_for_each_site(site) {
		swap_mark(site, &options->roots, CW_SITE_ROOT);
		swap_mark(site, &options->no_callees, CW_SITE_NO_CALLEES);
	}
	options->roots.bounds = CW_ALL_SITES;
	options->no_callees.bounds = CW_ALL_SITES;
}

static int commit_options(void *context)
{
	struct options *options = context;
	const struct cw_trace_request *request = options->request;

	cw_filter_set(request->recorder, &request->filter, options->costs);
	if (request->recorder == CW_SOURCE_PROFILE)
		cw_profile_swap(&options->tables);
	return cw_filters_publish();
}

static bool has_options(const struct cw_trace_request *request)
{
	const struct cw_filter *filter = &request->filter;

	return filter->cpu_ranges || filter->threads[0] || filter->no_interrupts || filter->stack ||
	       filter->has_roots || filter->depth || filter->min_ns || filter->arguments ||
	       filter->result || request->no_callees.start;
}

static int choose_functions(struct options *options, struct cw_span patterns,
			    struct cw_selection *selection)
{
	const struct cw_trace_request *request = options->request;
	int error = choose_loaded(request->root, &options->roots);

	error = error ?: choose_loaded(request->no_callees, &options->no_callees);
	return error ?: cw_choose(patterns, selection);
}

/* The profile has to stop, since sharing its functions would cost far more than any budget. */
static int keep_to_budget(const struct cw_trace_request *request, struct cw_selection *selection)
{
	unsigned path = has_options(request) ? cw_scope_path(cw_filter_next_scope(&request->filter))
					     : CW_PATH_PLAIN;
	int error = cw_profile_off();

	if (error)
		return error;
	cw_deferred_forget(&cw_profile_hook);
	cw_budget_apply(selection, request->budget_ppm, cw_system.header->costs.paths[path].whole);
	return 0;
}

/* The flag decides where the sites go, so it is put back unless they have gone there. */
static int select_with_floats(struct cw_recorder_change *change, struct cw_span patterns,
			      bool wants_values)
{
	unsigned old_flags = change->hook->flags;
	int error;

	change->hook->flags = wants_values ? CW_HOOK_READS_FLOATS : 0;
	error = cw_select_chosen(change, patterns);
	if (!change->took_effect)
		change->hook->flags = old_flags;
	return error;
}

static int start_trace(struct options *options, struct cw_recorder_change *change,
		       struct cw_span patterns)
{
	const struct cw_trace_request *request = options->request;
	bool is_graph = request->recorder == CW_RECORDER_GRAPH;
	int error = is_graph ? cw_returns_check() : 0;

	if (!error && request->budget_ppm)
		error = CW_CORRECTION ? cw_budget_check() : cw_left_out(CW_CORRECTION);
	if (error)
		return error;

	if (has_options(request)) {
		change->hook = cw_filtered_hook(request->recorder);
		change->swap_marks = is_graph ? swap_marks : NULL;
		options->costs = cw_calibrate(request->recorder, &request->filter);
	} else {
		change->hook = is_graph ? &cw_graph_hook : &cw_function_hook;
		change->commit = NULL;
	}
	if (CW_CORRECTION && request->budget_ppm)
		error = keep_to_budget(request, &change->selection);
	if (error)
		return error;

	/* These are traced whether or not the patterns name them. */
	cw_for_each_selected(&options->roots, site)
		cw_selection_add(&change->selection, site);
	cw_for_each_selected(&options->no_callees, site)
		cw_selection_add(&change->selection, site);
	return select_with_floats(change, patterns,
				  request->filter.arguments || request->filter.result);
}

static int start_profile(struct options *options, struct cw_recorder_change *change,
			 struct cw_span patterns)
{
	int error = cw_returns_check();

	if (!error)
		error = cw_profile_allocate(&options->tables,
					    cw_selection_count(&change->selection),
					    cw_calibrate_profile());
	if (error)
		return error;
	change->hook = &cw_profile_hook;
	error = cw_select_chosen(change, patterns);
	cw_profile_free(&options->tables);
	return error;
}

int cw_trace_start(struct cw_trace_request *request)
{
	struct options options = { .request = request,
				   .roots = CW_EMPTY_SELECTION(CW_SITE_SELECTED_SECOND),
				   .no_callees = CW_EMPTY_SELECTION(CW_SITE_SELECTED_THIRD) };
	struct cw_recorder_change change = { .selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED),
					     .commit = commit_options,
					     .context = &options };
	struct cw_span patterns = request->patterns;
	int error;

	request->filter.has_roots = request->root.start;
	if (request->filter.stack && !cw_system.port->is_stack)
		return cw_fail(CW_EUNSUPPORTED, "stack traces need port.is_stack");
	if (request->filter.has_roots && !cw_span_size(patterns))
		patterns = cw_span_of("*");
	error = check_cpus(request) ?: choose_functions(&options, patterns, &change.selection);
	if (error)
		return error;
	if (request->recorder == CW_SOURCE_PROFILE)
		return start_profile(&options, &change, patterns);
	return start_trace(&options, &change, patterns);
}

static struct cw_span optional(const char *patterns)
{
	return patterns ? cw_span_of(patterns) : (struct cw_span){ NULL, NULL };
}

static int check_options(unsigned recorder, const struct cw_trace_options *options)
{
	bool for_graph = options->root || options->depth || options->min_ns || options->arguments ||
			 options->result || options->no_callees || options->budget_ppm;

	if ((options->stack && recorder != CW_RECORDER_FUNCTION) ||
	    (for_graph && recorder != CW_RECORDER_GRAPH))
		return cw_fail(CW_EINVAL, "an option belongs to another recorder");
	if (options->arguments > CW_MAX_ARGUMENTS)
		return cw_fail(CW_EINVAL, "at most %u arguments are recorded", CW_MAX_ARGUMENTS);
	if (options->budget_ppm > CW_WHOLE_BUDGET)
		return cw_fail(CW_EINVAL, "a budget is at most 100%%");
	return 0;
}

static int trace_with(unsigned recorder, const char *patterns,
		      const struct cw_trace_options *options)
{
	struct cw_trace_request request = {
		.recorder = recorder,
		.patterns = cw_span_of(patterns),
		.root = optional(options->root),
		.no_callees = optional(options->no_callees),
		.filter = { .min_ns = options->min_ns,
			    .depth = options->depth < CW_MAX_DEPTH ? options->depth : CW_MAX_DEPTH,
			    .arguments = options->arguments,
			    .no_interrupts = options->no_interrupts,
			    .stack = options->stack,
			    .result = options->result },
		.budget_ppm = options->budget_ppm,
	};
	int error = check_options(recorder, options);

	if (options->cpus && !error)
		error = cw_trace_add_cpus(&request, cw_span_of(options->cpus));
	if (options->thread && !error)
		error = cw_trace_add_threads(&request.filter, cw_span_of(options->thread));
	if (error)
		return error;
	if (CW_CONSOLE)
		return cw_lock() ?: cw_unlock(cw_trace_start(&request));
	if (recorder == CW_SOURCE_PROFILE || has_options(&request) || request.root.start ||
	    request.budget_ppm)
		return cw_left_out(CW_CONSOLE);
	return recorder == CW_RECORDER_GRAPH ? cw_trace_graph(patterns)
					     : cw_trace_function(patterns);
}

int cw_trace_function_with(const char *patterns, const struct cw_trace_options *options)
{
	return trace_with(CW_RECORDER_FUNCTION, patterns, options);
}

int cw_trace_graph_with(const char *patterns, const struct cw_trace_options *options)
{
	return trace_with(CW_RECORDER_GRAPH, patterns, options);
}

int cw_profile_with(const char *patterns, const struct cw_trace_options *options)
{
	return trace_with(CW_SOURCE_PROFILE, patterns, options);
}

int cw_trace_stacks(const char *patterns)
{
	return cw_trace_function_with(patterns, &(struct cw_trace_options){ .stack = true });
}

int cw_profile(const char *patterns)
{
	return cw_profile_with(patterns, &(struct cw_trace_options){ .cpus = NULL });
}
