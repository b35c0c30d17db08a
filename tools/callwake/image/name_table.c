/* name_table.c: builds a struct cw_names from the image's symbols and debug information. */
#include <stdlib.h>
#include <string.h>

#include <callwake/format.h>

#include "base/array.h"
#include "base/message.h"
#include "image/definitions.h"
#include "image/name_table.h"
#include "image/signature.h"

/* Every cw_ name in the public headers. */
static const char *const public_names[] = {
#include "public.inc"
	NULL,
};

struct builder {
	const struct image *image;
	enum naming naming;
	bool loads_modules;
	bool has_room_for_types; /* C++ functions then get a second name, with their parameters */
	GArray *names;
	GString *strings;
	GHashTable *offsets; /* of each string so far, so that none is stored twice */
};

/* Counts from 1 for now, as 0 stands for data. */
static uint32_t put_string(struct builder *builder, const char *string)
{
	uint32_t offset = GPOINTER_TO_UINT(g_hash_table_lookup(builder->offsets, string));

	if (offset)
		return offset;
	offset = (uint32_t)builder->strings->len + 1;
	g_string_append_len(builder->strings, string, (gssize)strlen(string) + 1);
	g_hash_table_insert(builder->offsets, g_strdup(string), GUINT_TO_POINTER(offset));
	return offset;
}

static struct cw_name *put_name(struct builder *builder, uint64_t address, const char *text)
{
	struct cw_name *name = array_add(builder->names, struct cw_name);

	name->offset = (uint32_t)(address - builder->image->text_start);
	name->name = put_string(builder, text);
	name->file = CW_NAME_IS_DATA;
	return name;
}

static char *describe_inlining(const struct hosts *hosts)
{
	GString *list = g_string_new(hosts->first[0]->name);

	for (size_t i = 1; i < hosts->count && i < MAX_HOSTS; i++)
		g_string_append_printf(list, ", %s", hosts->first[i]->name);
	if (hosts->count > MAX_HOSTS)
		g_string_append_printf(list, " and %zu more", hosts->count - MAX_HOSTS);
	return g_string_free(list, FALSE);
}

/*
 * What `redirect` and `fail` have to say of a function. It comes before the function's names, of
 * which `first` is the first.
 */
static void put_remarks(struct builder *builder, const struct site *site,
			const struct function *first, const struct hosts *all_hosts)
{
	const struct function *best = site->function;
	const struct hosts *hosts = &all_hosts[best - builder->image->functions];

	/* Other verdicts depend on addresses, and the size must hold for the next link too. */
	if (site->verdict == NO_SITE || best->is_folded)
		return;
	if (hosts->count) {
		g_autofree char *list = describe_inlining(hosts);

		put_name(builder, best->address, list)->types =
			CW_NAME_IS_PRIVATE | CW_NAME_LISTS_HOSTS;
	}
	if (!best->definition.addr && first != best)
		put_name(builder, best->address, first->name)->types =
			CW_NAME_IS_PRIVATE | CW_NAME_MAY_BE_FOLDED;
}

static uint32_t flags_of(const struct function *function)
{
	/* The table holds C++ names demangled, and no linker would bind those. */
	bool is_linkable = function->is_global && !strcmp(function->name, function->symbol);

	return (is_linkable ? 0 : CW_NAME_IS_PRIVATE) |
	       (function->is_folded ? CW_NAME_IS_FOLDED : 0);
}

static bool keeps_library_symbol(const struct builder *builder, const struct function *symbol)
{
	return builder->naming == ALL_NAMES ||
	       (builder->loads_modules && g_strv_contains(public_names, symbol->symbol));
}

static void put_function(struct builder *builder, const struct function *function, const char *text)
{
	struct cw_name *name = put_name(builder, function->address, text);

	name->size = (uint32_t)function->size;
	name->file = put_string(builder, function->file);
	name->types = signature_types(signature_of(builder->image, function)) | flags_of(function);
}

static void put_functions(struct builder *builder, const struct sites *sites)
{
	const struct image *image = builder->image;
	g_autofree struct hosts *hosts = find_hosts(image);

	for (size_t i = 0; i < image->function_count; i++) {
		const struct function *function = &image->functions[i];
		const struct site *site = site_of(sites, function);

		if (site->is_library && !keeps_library_symbol(builder, function))
			continue;
		if (!i || function[-1].address != function->address)
			put_remarks(builder, site, function, hosts);
		if (builder->has_room_for_types && function->full_name != function->name &&
		    site->verdict != NO_SITE)
			put_function(builder, function, function->full_name);
		put_function(builder, function, function->name);
	}
}

/* A static call's key has the library's prefix, but it is the firmware's. */
static bool is_library_variable(const struct function *variable)
{
	return has_library_prefix(variable->symbol) &&
	       !g_str_has_prefix(variable->symbol, "cw_call_");
}

static void put_variables(struct builder *builder)
{
	const struct image *image = builder->image;

	for (size_t i = 0; i < image->variable_count; i++) {
		const struct function *variable = &image->variables[i];

		if (is_library_variable(variable) && !keeps_library_symbol(builder, variable))
			continue;
		if (variable->is_global && variable->address >= image->text_end &&
		    variable->address - image->text_start <= UINT32_MAX)
			put_name(builder, variable->address, variable->symbol);
	}
}

static int compare_names(const void *left, const void *right, void *context)
{
	const struct cw_names *table = context;
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;

	return strcmp(cw_names_string(table, table->names[a].name),
		      cw_names_string(table, table->names[b].name));
}

static struct bytes lay_out(const struct builder *builder)
{
	uint32_t count = builder->names->len;
	uint32_t head_size = sizeof(struct cw_names) + count * sizeof(struct cw_name);
	struct cw_names *table = g_malloc(head_size + builder->strings->len);
	g_autoptr(GArray) order = array_new(uint32_t);

	table->magic = CW_NAMES_MAGIC;
	table->count = count;
	memcpy((char *)table + head_size, builder->strings->str, builder->strings->len);
	for (uint32_t i = 0; i < count; i++) {
		table->names[i] = g_array_index(builder->names, struct cw_name, i);
		table->names[i].name += head_size - 1;
		if (table->names[i].file != CW_NAME_IS_DATA)
			table->names[i].file += head_size - 1;
		g_array_append_val(order, i);
	}
	/* The sort is stable, so equal names stay in the order of their addresses. */
	g_array_sort_with_data(order, compare_names, table);
	for (uint32_t i = 0; i < count; i++)
		table->names[i].sorted = g_array_index(order, uint32_t, i);
	return (struct bytes){ (uint8_t *)table, head_size + builder->strings->len };
}

static struct bytes make_table(const struct image *image, const struct sites *sites,
			       enum naming naming, bool has_room_for_types)
{
	g_autoptr(GArray) names = array_new(struct cw_name);
	g_autoptr(GString) strings = g_string_new("");
	g_autoptr(GHashTable) offsets =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct builder builder = {
		.image = image,
		.naming = naming,
		.loads_modules = image_has_symbol(image, "cw_lookup"),
		.has_room_for_types = has_room_for_types,
		.names = names,
		.strings = strings,
		.offsets = offsets,
	};

	if (naming != NO_NAMES && !image_has_symbol(image, "cw_names_left_out")) {
		put_functions(&builder, sites);
		put_variables(&builder);
	}
	return lay_out(&builder);
}

size_t name_table_size(const struct image *image, const struct sites *sites, enum naming naming)
{
	struct bytes table = make_table(image, sites, naming, true);

	g_free(table.data);
	return table.size;
}

void write_name_table(const struct image *image, const struct sites *sites, enum naming naming)
{
	struct bytes room = need_section(image, ".cw_names");
	/* Whoever left no room at all wants none. */
	struct bytes table =
		make_table(image, sites, room.size > sizeof(struct cw_names) ? naming : NO_NAMES,
			   name_table_size(image, sites, naming) <= room.size);

	if (table.size > room.size)
		die("the names need %zu bytes and %s has %zu; link with --defsym=cw_names_size=%zu",
		    table.size, image->path, room.size, table.size);
	memset(room.data, 0, room.size);
	memcpy(room.data, table.data, table.size);
	g_free(table.data);
}
