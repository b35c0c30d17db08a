/* scenario.c: the port that every scenario runs on, and how one is started. */
#include <string.h>

#include "model.h"

/* Fast enough that a millisecond outlasts the time in which memory settles. */
#define TICKING_HZ 50000
#define SLOW_HZ	   1000

const struct scenario *scenario;
struct cw_port model_port;

static _Alignas(128) char trace_buffer[MAX_CPUS * 2048 + 1024];

void must(int error)
{
	if (error)
		violation("%s", cw_last_error());
}

struct cw_selection select_functions(unsigned functions)
{
	struct cw_selection selection = CW_EMPTY_SELECTION(CW_SITE_SELECTED);

	for (unsigned i = 0; i < FUNCTIONS; i++) {
		if (functions >> i & 1)
			cw_selection_add(&selection, &cw_ranges[0].sites[i]);
	}
	return selection;
}

void choose_options(struct cw_patch_options *options)
{
	options->protocol = choose(CW_PROTOCOLS);
	if (options->protocol == CW_PROTOCOL_TRAP && !model_port.reports_breakpoints)
		options->protocol = CW_PROTOCOL_SWAP;
	options->arming = choose(2);
}

static void write_nothing(const char *line, size_t length)
{
	(void)line;
	(void)length;
}

static void boot(void)
{
	model_port = (struct cw_port){
		.write = write_nothing,
		.clock_hz = scenario->budget.ticking ? TICKING_HZ : SLOW_HZ,
		.buffer = trace_buffer,
		.buffer_size = sizeof(trace_buffer),
		.text_alias = ALIAS,
		.cpus = scenario->cpus,
		.send_ipi = model_send_ipi,
		.reports_traps = !scenario->hides_threads,
		.reports_nmis = true,
		.reports_breakpoints = !scenario->varied || choose(4),
		.hides_threads = scenario->hides_threads,
		.patch = scenario->options,
	};
	if (scenario->varied)
		choose_options(&model_port.patch);
	program_load();
	cpus_boot(scenario->cpus, scenario->late_cpus, scenario->budget);
}

static const struct scenario *find_scenario(const char *name)
{
	static const struct scenario *const lists[] = { patching_scenarios, tracing_scenarios,
							publishing_scenarios, probing_scenarios };

	for (size_t i = 0; i < CW_COUNT(lists); i++) {
		for (const struct scenario *each = lists[i]; each->name; each++) {
			if (!strcmp(each->name, name))
				return each;
		}
	}
	violation("there is no such scenario");
}

void scenario_run(const char *name)
{
	scenario = find_scenario(name);
	if ((scenario->varied || scenario->budget.ticking) && exploring_all())
		violation("this scenario needs a seed");

	boot();
	if (scenario->set_up)
		scenario->set_up();
	caches_reset();
	for (unsigned i = 0; i < scenario->thread_count; i++)
		thread_spawn(scenario->threads[i]);
	cpus_go();
}
