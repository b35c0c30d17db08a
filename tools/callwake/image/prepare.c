/* prepare.c: finishes a linked image: checks its sites, names its functions, and may arm it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <callwake/format.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "image/definitions.h"
#include "image/signature.h"
#include "image/sites.h"
#include "image/verbs.h"

#define MAX_COMPLAINTS 20

/* GCC 12 ties an object's whole table to its first function, and linkers drop both silently. */
static bool check_sites(const struct image *image, const struct sites *sites)
{
	size_t faults = 0;

	for (const struct site *site = sites->all; site < sites->all + sites->count; site++) {
		if (site->verdict >= DROPPED && site->verdict <= MISALIGNED &&
		    faults++ < MAX_COMPLAINTS)
			warn("%s (%s) %s; %s", site->function->name,
			     base_name(site->function->file), verdict_text(site->verdict),
			     verdict_remedy(image, site->verdict));
	}
	if (faults > MAX_COMPLAINTS)
		warn("and %zu more; `callwake check --all` lists them", faults - MAX_COMPLAINTS);
	return !faults;
}

/* The library passes over a site whose pointer is 0. */
static void withdraw_site(const struct image *image, uint64_t function)
{
	const struct cw_isa_ops *isa = image->isa;
	uint8_t *code = image_bytes(image, function, isa->saver_size + isa->insn_size);
	uint8_t *saver = code + isa->landing_pad(code);

	memset(code - CW_POINTER_SIZE, 0, CW_POINTER_SIZE);
	/* An older tool may have armed it. */
	if (isa->saver_size && !isa->is_padding(saver, isa->saver_size))
		memcpy(saver, &isa->nop, isa->saver_size);
}

static void withdraw_sites(const struct image *image, const struct sites *sites)
{
	for (size_t i = 0; i < sites->stray_count; i++) {
		uint8_t *pointer = image_bytes(image, sites->strays[i], CW_POINTER_SIZE);

		if (pointer && image->isa->is_padding(pointer, CW_POINTER_SIZE) &&
		    !image_function_at(image, sites->strays[i]))
			memset(pointer, 0, CW_POINTER_SIZE);
	}
	for (const struct site *site = sites->all; site < sites->all + sites->count; site++) {
		if (site->verdict >= TRAP_HANDLER)
			withdraw_site(image, site->function->address);
	}
}

static void arm_sites(const struct image *image, const struct sites *sites)
{
	const struct cw_isa_ops *isa = image->isa;
	uint64_t nobody = need_symbol(image, "cw_hook_nobody");
	uint64_t trampolines[CW_TRAMPOLINES];

	if (image_is_relocatable(image))
		die("%s is position-independent, so only its boot can arm it", image->path);
	image_words(image, trampolines, need_symbol(image, "cw_trampolines"), CW_TRAMPOLINES);
	for (const struct site *site = sites->all; site < sites->all + sites->count; site++) {
		uint64_t function = site->function->address;
		uint8_t *code = image_bytes(image, function, isa->saver_size + isa->insn_size);
		size_t pad = site->verdict == TRACEABLE ? isa->landing_pad(code) : 0;
		cw_insn saver = 0;

		if (site->verdict != TRACEABLE ||
		    (isa->saver_size && !isa->saver(function + pad, trampolines, &saver)))
			continue;
		memcpy(code - CW_POINTER_SIZE, &nobody, CW_POINTER_SIZE);
		memcpy(code + pad, &saver, isa->saver_size);
		memcpy(code + pad + isa->saver_size, &isa->nop, isa->insn_size);
	}
}

struct builder {
	struct cw_name *names;
	size_t count;
	struct bytes strings;
	FILE *string_file;
};

/* Counts from 1 for now, as 0 stands for data. */
static uint32_t put_string(struct builder *builder, const char *string)
{
	long offset = ftell(builder->string_file);

	fwrite(string, 1, strlen(string) + 1, builder->string_file);
	return (uint32_t)offset + 1;
}

static char *describe_inlining(const struct hosts *hosts)
{
	char *list = format_text("%s", hosts->first[0]->name);

	for (size_t i = 1; i < hosts->count && i < MAX_HOSTS; i++)
		list = format_text("%s, %s", list, hosts->first[i]->name);
	if (hosts->count > MAX_HOSTS)
		list = format_text("%s and %zu more", list, hosts->count - MAX_HOSTS);
	return list;
}

/* What `redirect` and `fail` have to say of a function. It comes before the function's names. */
static void put_remark(struct builder *builder, uint32_t offset, uint32_t flag, const char *text)
{
	*APPEND(builder->names, builder->count) = (struct cw_name){
		.offset = offset,
		.name = put_string(builder, text),
		.file = CW_NAME_IS_DATA,
		.types = CW_NAME_IS_PRIVATE | flag,
	};
}

/* `first` is the first of the site's names. */
static void put_remarks(struct builder *builder, const struct image *image, const struct site *site,
			const struct function *first, const struct hosts *hosts)
{
	const struct function *best = site->function;
	uint32_t offset = (uint32_t)(best->address - image->text_start);

	/* Other verdicts depend on addresses, and the table's size must not change with the link.
	 */
	if (site->verdict == NO_SITE || best->is_folded)
		return;
	if (hosts[best - image->functions].count)
		put_remark(builder, offset, CW_NAME_LISTS_HOSTS,
			   describe_inlining(&hosts[best - image->functions]));
	if (!best->definition.addr && first != best)
		put_remark(builder, offset, CW_NAME_MAY_BE_FOLDED, first->name);
}

static uint32_t flags_of(const struct function *function)
{
	/* The table holds C++ names demangled, and no linker would bind those. */
	bool is_linkable = function->is_global && !strcmp(function->name, function->symbol);

	return (is_linkable ? 0 : CW_NAME_IS_PRIVATE) |
	       (function->is_folded ? CW_NAME_IS_FOLDED : 0);
}

static void gather_names(struct builder *builder, const struct image *image,
			 const struct sites *sites)
{
	struct hosts *hosts = find_hosts(image);
	uint32_t file = 0;

	for (size_t i = 0; i < image->function_count; i++) {
		const struct function *function = &image->functions[i];
		struct cw_name *name;

		if (!i || function[-1].address != function->address)
			put_remarks(builder, image, site_of(sites, function), function, hosts);
		name = APPEND(builder->names, builder->count);
		name->offset = (uint32_t)(function->address - image->text_start);
		name->size = (uint32_t)function->size;
		name->name = put_string(builder, function->name);
		if (!i || strcmp(function->file, function[-1].file) != 0)
			file = put_string(builder, function->file);
		name->file = file;
		name->types = signature_types(signature_of(image, function)) | flags_of(function);
	}
	free(hosts);
	for (size_t i = 0; i < image->variable_count; i++) {
		const struct function *variable = &image->variables[i];

		if (variable->is_global && variable->address >= image->text_end &&
		    variable->address - image->text_start <= UINT32_MAX)
			*APPEND(builder->names, builder->count) = (struct cw_name){
				.offset = (uint32_t)(variable->address - image->text_start),
				.name = put_string(builder, variable->symbol),
				.file = CW_NAME_IS_DATA,
			};
	}
}

static int compare_names(const void *left, const void *right, void *context)
{
	const struct cw_names *table = context;
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;

	return strcmp(cw_names_string(table, table->names[a].name),
		      cw_names_string(table, table->names[b].name))
		       ?: compare_numbers(a, b);
}

static struct bytes make_names(const struct image *image, const struct sites *sites,
			       bool with_names)
{
	struct builder builder = { 0 };
	struct cw_names *table;
	uint32_t *order;
	size_t head_size;

	builder.string_file = open_memstream((char **)&builder.strings.data, &builder.strings.size);
	if (builder.string_file && with_names)
		gather_names(&builder, image, sites);
	if (!builder.string_file || fclose(builder.string_file))
		die("out of memory");

	head_size = sizeof(*table) + builder.count * sizeof(struct cw_name);
	table = allocate(1, head_size + builder.strings.size);
	order = allocate(builder.count, sizeof(*order));
	table->magic = CW_NAMES_MAGIC;
	table->count = (uint32_t)builder.count;
	memcpy((char *)table + head_size, builder.strings.data, builder.strings.size);
	for (uint32_t i = 0; i < builder.count; i++) {
		table->names[i] = builder.names[i];
		table->names[i].name += (uint32_t)head_size - 1;
		table->names[i].file += table->names[i].file ? (uint32_t)head_size - 1 : 0;
		order[i] = i;
	}
	qsort_r(order, builder.count, sizeof(*order), compare_names, table);
	for (size_t i = 0; i < builder.count; i++)
		table->names[i].sorted = order[i];

	free(order);
	free(builder.names);
	free(builder.strings.data);
	return (struct bytes){ (uint8_t *)table, head_size + builder.strings.size };
}

static void write_names(const struct image *image, const struct sites *sites, bool with_names)
{
	struct bytes room = need_section(image, ".cw_names");
	/* Whoever left no room at all wants none. */
	struct bytes names =
		make_names(image, sites, with_names && room.size > sizeof(struct cw_names));

	if (names.size > room.size)
		die("the names need %zu bytes and %s has %zu; link with --defsym=cw_names_size=%zu",
		    names.size, image->path, room.size, names.size);
	memset(room.data, 0, room.size);
	memcpy(room.data, names.data, names.size);
	free(names.data);
}

int verb_prepare(int argc, char **argv)
{
	static const struct option options[] = {
		{ "arm", no_argument, NULL, 'a' },
		{ "names-size", no_argument, NULL, 's' },
		{ "no-names", no_argument, NULL, 'n' },
		{ 0 },
	};
	const char *commands = NULL;
	const char *output = NULL;
	bool with_names = true;
	bool size_only = false;
	bool arm = false;
	struct sites sites;
	struct image image;

	for (int option; (option = next_option(argc, argv, "c:o:", options)) != -1;) {
		arm |= option == 'a';
		size_only |= option == 's';
		with_names &= option != 'n';
		commands = option == 'c' ? optarg : commands;
		output = option == 'o' ? optarg : output;
	}
	image_open(&image, operands(argc, argv, 1)[0]);
	image_find_files(&image);
	survey_sites(&image, &sites);
	if (size_only) {
		struct bytes names = make_names(&image, &sites, with_names);

		printf("%zu\n", names.size);
		free(names.data);
		return STATUS_OK;
	}

	if (!check_sites(&image, &sites))
		return STATUS_CHECK_FAILED;
	write_names(&image, &sites, with_names);
	withdraw_sites(&image, &sites);
	if (arm)
		arm_sites(&image, &sites);
	if (commands) {
		set_startup_commands(&image, commands);
		/* Better now than after flashing. */
		warn_of_patterns(&image, &sites, commands);
	}
	write_file(output ?: image.path, image.file.data, image.file.size);
	return STATUS_OK;
}
