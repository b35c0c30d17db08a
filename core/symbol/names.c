/* names.c: the tables of names that `callwake prepare` writes into the image and into modules. */
#include <callwake.h>

#include "base/header.h"
#include "base/image.h"
#include "format/span.h"
#include "record/mapping.h"
#include "symbol/names.h"

static const struct cw_names no_names;

struct cw_table cw_table_at(uintptr_t address, uint64_t time)
{
	const struct cw_mapping *mapping = cw_mapping_at(address, time);
	struct cw_table table = { cw_image.names, (uintptr_t)cw_image.text_start, "" };

	if (mapping) {
		table.names = mapping->names;
		table.start = mapping->start;
		table.module = mapping->name;
	} else if (!CW_NAMES || table.names->magic != CW_NAMES_MAGIC) {
		table.names = &no_names;
	}
	return table;
}

const struct cw_name *cw_name_in(const struct cw_table *table, uintptr_t address)
{
	const struct cw_name *names = table->names->names;
	uintptr_t offset = address - table->start;
	size_t low = 0;
	size_t high = table->names->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (names[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	/* Of several names for one function, the last is the best. */
	return low && offset - names[low - 1].offset < names[low - 1].size ? &names[low - 1] : NULL;
}

const char *cw_symbol_at(uintptr_t address, uint64_t time, size_t *offset)
{
	struct cw_table table = cw_table_at(address, time);
	const struct cw_name *name = cw_name_in(&table, address);

	if (!name || name->file == CW_NAME_IS_DATA)
		return NULL;
	*offset = address - table.start - name->offset;
	return cw_names_string(table.names, name->name);
}

const char *cw_symbol(uintptr_t address, size_t *offset)
{
	return cw_symbol_at(address, CW_NOW, offset);
}

uint32_t cw_types_at(uintptr_t address, uint64_t time)
{
	struct cw_table table = cw_table_at(address, time);
	const struct cw_name *name = cw_name_in(&table, address);

	return name ? name->types & CW_NAME_TYPES_MASK : 0;
}

/* Orders a name against those that begin with `prefix`. */
static int compare_start(const char *name, struct cw_span prefix)
{
	for (; prefix.start < prefix.end; prefix.start++, name++) {
		if (*name != *prefix.start)
			return (uint8_t)*name - (uint8_t)*prefix.start;
	}
	return 0;
}

/* How many names compare below `limit`. */
static size_t count_below(const struct cw_names *names, struct cw_span prefix, int limit)
{
	size_t low = 0;
	size_t high = names->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct cw_name *name = &names->names[names->names[middle].sorted];

		if (compare_start(cw_names_string(names, name->name), prefix) < limit)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

size_t cw_names_starting(const struct cw_names *names, struct cw_span prefix, size_t *first)
{
	*first = count_below(names, prefix, 0);
	return count_below(names, prefix, 1);
}

uintptr_t cw_lookup(const char *wanted)
{
	struct cw_table table = cw_table_at((uintptr_t)cw_image.text_start, CW_NOW);
	struct cw_span span = cw_span_of(wanted);
	uintptr_t found = 0;
	size_t first;
	size_t end;

	/* With its terminator, only the whole name matches. */
	span.end++;
	end = cw_names_starting(table.names, span, &first);
	for (; first < end; first++) {
		const struct cw_name *name = &table.names->names[table.names->names[first].sorted];

		if (name->types & CW_NAME_IS_PRIVATE)
			continue;
		/* Only in a table from an older tool, which marks nothing as private. */
		if (found)
			return 0;
		found = table.start + name->offset;
	}
	return found;
}
