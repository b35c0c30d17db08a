/* lookup.c: a dump's counts, and the names of its functions and threads. */
#include <glib.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/message.h"
#include "capture/dump.h"
#include "image/choose.h"

struct counts dump_counts(const struct dump *dump, size_t cpu_index)
{
	struct counts counts = { 0 };

	array_for_each(struct ring, ring, dump->rings) {
		if (cpu_index == ALL_CPUS || ring->cpu_index == cpu_index) {
			/* A ring's own count is absent if both copies of it were damaged. */
			counts.made += MAX(ring->made, ring->kept);
			counts.kept += ring->kept;
		}
	}
	counts.lost = counts.made - counts.kept;
	return counts;
}

uint64_t dump_untallied(const struct dump *dump)
{
	uint64_t calls = 0;

	array_for_each(struct ring, ring, dump->rings)
		calls += ring->untallied;
	return calls;
}

unsigned dump_usual_path(const struct dump *dump)
{
	unsigned usual = CW_PATH_PLAIN;

	for (unsigned path = 0; path < CW_PATHS; path++)
		usual = dump->exits[path] > dump->exits[usual] ? path : usual;
	return usual;
}

/* A call that both found it full is counted by each. */
uint64_t dump_unhooked(const struct dump *dump)
{
	uint64_t in_trace = 0;
	uint64_t in_profile = 0;

	array_for_each(struct ring, ring, dump->rings) {
		in_trace += ring->unhooked;
		in_profile += ring->unhooked_in_profile;
	}
	return MAX(in_trace, in_profile);
}

void dump_note_clock_fault(struct dump *dump, enum clock_fault fault)
{
	if (dump->clock_faults & fault)
		return;
	dump->clock_faults |= fault;
	if (fault == CLOCK_STEPPED_BACK)
		warn("the clock stepped back, so the calls that were open then are not timed; if it "
		     "is a counter that wraps, set port.clock_bits");
	else if (fault == CLOCK_RATE_UNKNOWN)
		warn("the clock's rate changed, and the calls at a rate that is not known are not "
		     "timed; call cw_clock_changed() at each change");
	else
		warn("the CPUs' clocks differ, so their events may be out of order, and a call that "
		     "moved between them is not timed");
}

size_t dump_nameless(const struct dump *dump)
{
	return dump->image->function_count + dump->module_functions->len;
}

const struct function *dump_function(const struct dump *dump, size_t index)
{
	static const struct function nameless = { .name = "?", .full_name = "?", .file = "" };

	if (index < dump->image->function_count)
		return &dump->image->functions[index];
	index -= dump->image->function_count;
	if (index < dump->module_functions->len)
		return &g_array_index(dump->module_functions, struct module_function, index)
				.function;
	return &nameless;
}

size_t dump_function_at(const struct dump *dump, uint64_t address, uint64_t time)
{
	const struct module_function *all = (struct module_function *)dump->module_functions->data;
	const struct function *function = image_function_at(dump->image, address);
	const struct module_function *found = NULL;

	if (function)
		return (size_t)(function - dump->image->functions);

	address += dump->text_start - dump->image->text_start;
	/* The module that was loaded last wins, and so does the last of a function's names. */
	array_for_each(const struct module_function, each, dump->module_functions) {
		bool was_there = time == AT_THE_END || (time + dump->origin >= each->since &&
							time + dump->origin <= each->until);

		if (address - each->function.address < each->function.size && was_there &&
		    (!found || each->since >= found->since))
			found = each;
	}
	return found ? dump->image->function_count + (size_t)(found - all) : dump_nameless(dump);
}

size_t dump_function_of_site(const struct dump *dump, uint32_t site, uint64_t time)
{
	uint64_t resume = dump_address(dump, site & ~CW_KIND_MASK, dump->image->isa->site_shift);

	return dump_function_at(dump, resume - 1, time);
}

static int compare_ids(const void *a, const void *b)
{
	return compare_numbers(((const struct thread_name *)a)->id,
			       ((const struct thread_name *)b)->id);
}

const char *dump_thread_name(const struct dump *dump, uint32_t id)
{
	const struct thread_name key = { .id = id };
	const struct thread_name *found = NULL;

	if (dump->threads->len)
		found = bsearch(&key, dump->threads->data, dump->threads->len, sizeof(key),
				compare_ids);
	return found ? found->name : "<...>";
}

struct flags {
	const struct dump *dump;
	bool *chosen;
};

static const struct function *candidate(void *context, size_t index)
{
	const struct flags *flags = context;

	return dump_function(flags->dump, index);
}

/* An event goes by the best name for its address, or by a folded function's own. */
static void set_flag(void *context, size_t index, bool is_chosen)
{
	const struct flags *flags = context;
	const struct function *function = dump_function(flags->dump, index);

	if (function->module || function->is_folded)
		flags->chosen[index] = is_chosen;
	if (!function->module)
		flags->chosen[dump_function_at(flags->dump, function->address, 0)] = is_chosen;
}

bool *dump_choose(const struct dump *dump, const GPtrArray *patterns)
{
	char *const *texts = (char **)patterns->pdata;
	struct flags flags = { dump, g_new(bool, dump_nameless(dump) + 1) };
	struct chooser chooser = { dump_nameless(dump), candidate, set_flag, &flags };
	const char *unmatched;

	/* If the first pattern takes away, the choice starts from everything. */
	for (size_t i = 0; i <= dump_nameless(dump); i++)
		flags.chosen[i] = texts[0][0] == '!';
	unmatched = choose_functions(&chooser, texts, patterns->len);
	if (unmatched)
		die("no function matches '%s'", unmatched);
	return flags.chosen;
}
