/* budget.c: works out from a profile which functions `graph` can afford, as the library does. */
#include <glib.h>

#include "base/image.h"
#include "base/message.h"
#include "format/budget.h"
#include "image/sites.h"
#include "model/summary.h"
#include "view/budget.h"

/* The rest of a start-up command: `graph`, its options, and perhaps a `buffer`. */
#define ROOM_FOR_PATTERNS (CW_STARTUP_SIZE - 100)

struct profile {
	const struct dump *dump;
	const struct cw_tally *tallies; /* by function */
};

static uint64_t calls_within(uint64_t limit, const void *context)
{
	const struct profile *profile = context;
	uint64_t calls = 0;

	for (size_t i = 0; i <= dump_nameless(profile->dump); i++)
		calls += profile->tallies[i].timed <= limit ? profile->tallies[i].timed : 0;
	return calls;
}

static uint64_t find_limit(const struct profile *profile, double percent)
{
	const struct dump *dump = profile->dump;
	struct cw_budget budget = { .ppm = (unsigned)(percent * CW_WHOLE_BUDGET / 100 + 0.5),
				    .call_cost = dump->costs.paths[CW_PATH_PLAIN].whole,
				    .calls_within = calls_within,
				    .context = profile };

	for (size_t i = 0; i <= dump_nameless(dump); i++)
		budget.program_ticks += (uint64_t)cw_tally_busy_ticks(profile->tallies[i]);
	if ((int64_t)budget.program_ticks <= 0)
		die("--budget needs a profile; run the program under `profile *`");
	if (!budget.call_cost)
		die("--budget needs the cost of a call, which this dump does not tell");
	return cw_budget_limit(&budget);
}

static void add_name(GString *patterns, const struct function *function)
{
	g_string_append(patterns, " !");
	if (function->shares_its_name && !function->module)
		g_string_append_printf(patterns, "%s:", function_file(function));
	g_string_append(patterns, function->symbol ?: function->name);
	if (function->module)
		g_string_append_printf(patterns, ":mod:%s", function->module);
}

/* They are shorter than names, but fit only this build. */
static void add_numbers(GString *patterns, const struct profile *profile, uint64_t limit)
{
	const struct image *image = profile->dump->image;
	g_autofree char *numbers = NULL;
	struct sites sites;
	bool *chosen;

	survey_sites(image, &sites);
	chosen = g_new0(bool, sites.traceable + 2);
	for (size_t i = 0; i < image->function_count; i++)
		chosen[site_of(&sites, &image->functions[i])->number] |=
			profile->tallies[i].timed > limit;
	numbers = sites_as_numbers(chosen, sites.traceable);
	g_free(chosen);
	if (*numbers)
		g_string_append_printf(patterns, " !%s", numbers);
}

char *patterns_for_budget(const struct dump *dump, double percent)
{
	g_autofree struct cw_tally *tallies = sum_profile(dump);
	const struct profile profile = { dump, tallies };
	uint64_t limit = find_limit(&profile, percent);
	GString *patterns = g_string_new("*");

	for (size_t i = 0; i < dump->image->function_count; i++) {
		if (tallies[i].timed > limit)
			add_name(patterns, dump_function(dump, i));
	}
	if (patterns->len > ROOM_FOR_PATTERNS)
		add_numbers(g_string_assign(patterns, "*"), &profile, limit);
	for (size_t i = dump->image->function_count; i < dump_nameless(dump); i++) {
		if (tallies[i].timed > limit)
			add_name(patterns, dump_function(dump, i));
	}
	return g_string_free(patterns, FALSE);
}
