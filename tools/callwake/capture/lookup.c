/* lookup.c: a dump's counts, and the names of its functions and threads. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/message.h"
#include "capture/dump.h"

struct counts dump_counts(const struct dump *dump, size_t cpu_index)
{
	struct counts counts = { 0 };

	for (size_t i = 0; i < dump->ring_count; i++) {
		const struct ring *ring = &dump->rings[i];

		if (cpu_index == ALL_CPUS || ring->cpu_index == cpu_index) {
			/* A ring's own count is absent if both copies of it were damaged. */
			counts.made += ring->made > ring->kept ? ring->made : ring->kept;
			counts.kept += ring->kept;
		}
	}
	counts.lost = counts.made - counts.kept;
	return counts;
}

uint64_t dump_untallied(const struct dump *dump)
{
	uint64_t calls = 0;

	for (size_t i = 0; i < dump->ring_count; i++)
		calls += dump->rings[i].untallied;
	return calls;
}

bool dump_starts_cpu(const struct dump *dump, size_t ring)
{
	return !ring || dump->rings[ring].cpu != dump->rings[ring - 1].cpu;
}

size_t dump_nameless(const struct dump *dump)
{
	return dump->image->function_count + dump->tenant_count;
}

const struct function *dump_function(const struct dump *dump, size_t index)
{
	static const struct function nameless = { .name = "?", .full_name = "?", .file = "" };

	if (index < dump->image->function_count)
		return &dump->image->functions[index];
	index -= dump->image->function_count;
	return index < dump->tenant_count ? &dump->tenants[index].function : &nameless;
}

size_t dump_function_at(const struct dump *dump, uint64_t address, uint64_t time)
{
	const struct function *function = image_function_at(dump->image, address);
	size_t found = dump->tenant_count;

	if (function)
		return (size_t)(function - dump->image->functions);

	address += dump->text_start - dump->image->text_start;
	/* Of those that had come by then, the latest; and of its names, the last. */
	for (size_t i = 0; i < dump->tenant_count; i++) {
		const struct tenant *tenant = &dump->tenants[i];
		bool was_there = time == AT_THE_END || (time + dump->origin >= tenant->since &&
							time + dump->origin <= tenant->until);

		if (address - tenant->function.address < tenant->function.size && was_there &&
		    (found == dump->tenant_count || tenant->since >= dump->tenants[found].since))
			found = i;
	}
	return dump->image->function_count + found;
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

	if (dump->thread_count)
		found = bsearch(&key, dump->threads, dump->thread_count, sizeof(key), compare_ids);
	return found ? found->name : "<...>";
}

bool *dump_choose(const struct dump *dump, char *const *patterns, size_t count)
{
	bool *chosen = allocate(dump_nameless(dump) + 1, sizeof(bool));

	for (size_t i = 0; i < count; i++) {
		struct cw_pattern pattern = parse_pattern(patterns[i]);
		bool matched = false;

		/* A first pattern that takes away starts from everything. */
		for (size_t index = 0; !i && pattern.removes && index <= dump_nameless(dump);
		     index++)
			chosen[index] = true;
		for (size_t index = 0; index < dump_nameless(dump); index++) {
			const struct function *function = dump_function(dump, index);

			if (!function_matches(function, &pattern))
				continue;
			matched = true;
			/* Events go by one name for each address. */
			chosen[function->module ? index
						: dump_function_at(dump, function->address, 0)] =
				!pattern.removes;
			/* Or by a folded function's own, where the call tells. */
			if (function->is_folded)
				chosen[index] = !pattern.removes;
		}
		if (!matched)
			die("no function matches '%s'", patterns[i]);
	}
	return chosen;
}
