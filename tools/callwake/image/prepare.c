/* prepare.c: finishes a linked image: checks its sites, fills its tables, and may arm it. */
#include <stdio.h>

#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "image/flash.h"
#include "image/gates.h"
#include "image/jumps.h"
#include "image/name_table.h"
#include "image/site_table.h"
#include "image/verbs.h"

#define MAX_COMPLAINTS 20

struct request {
	enum {
		PREPARE,
		PRINT_NAMES_SIZE,
		PRINT_SIZES
	} action;
	enum naming naming;
	bool arm;
	GPtrArray *traced; /* lists of patterns */
	const char *commands;
	const char *output;
};

static struct request read_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "arm", no_argument, NULL, 'a' },
		{ "library-names", no_argument, NULL, 'l' },
		{ "names-size", no_argument, NULL, 's' },
		{ "no-names", no_argument, NULL, 'n' },
		{ "sizes", no_argument, NULL, 'S' },
		{ "trace", required_argument, NULL, 't' },
		{ 0 },
	};
	struct request request = { .naming = FIRMWARE_NAMES, .traced = g_ptr_array_new() };

	for (int option; (option = next_option(argc, argv, "c:o:", options)) != -1;) {
		if (option == 'a')
			request.arm = true;
		else if (option == 'l')
			request.naming = ALL_NAMES;
		else if (option == 'n')
			request.naming = NO_NAMES;
		else if (option == 's')
			request.action = PRINT_NAMES_SIZE;
		else if (option == 'S')
			request.action = PRINT_SIZES;
		else if (option == 't')
			g_ptr_array_add(request.traced, optarg);
		else if (option == 'c')
			request.commands = optarg;
		else if (option == 'o')
			request.output = optarg;
	}
	return request;
}

/* These faults come from wrong flags, and would silently leave functions out of every trace. */
static bool check_sites(const struct image *image, const struct sites *sites)
{
	size_t faults = 0;

	for_each_site(sites, site) {
		if (site->verdict < WRONG_NOPS || site->verdict >= OUT_OF_REACH)
			continue;
		if (faults++ < MAX_COMPLAINTS)
			warn("%s (%s) %s; %s", site->function->name,
			     base_name(site->function->file), verdict_text(site->verdict),
			     verdict_remedy(image, site->verdict));
	}
	if (faults > MAX_COMPLAINTS)
		warn("and %zu more; `callwake check --all` lists them", faults - MAX_COMPLAINTS);
	return !faults;
}

/* Without --trace, an earlier choice stays. */
static void gate_sites(const struct image *image, struct sites *sites,
		       const struct request *request)
{
	if (request->arm)
		die("%s is gated, so there is nothing for --arm to do", image->path);
	refuse_patched_keys(image);
	if (request->traced->len && !request->commands && starts_by_numbers(image))
		die("the start-up commands of %s go by site numbers, which --trace changes; give "
		    "them again with -c",
		    image->path);
	if (request->traced->len)
		choose_gates(image, sites, request->traced);
	else if (!sites->traceable)
		warn("no function of %s is gated; --trace PATTERN chooses some", image->path);
	if (image->isa->is_microcontroller) {
		write_image_id(image);
		close_gates_at_reset(image);
	}
	write_gates(image, sites);
}

static int prepare(struct image *image, struct sites *sites, const struct request *request)
{
	if (request->traced->len && !image->is_gated)
		die("%s patches its text, and can trace any function already; --trace needs a library "
		    "built with CW_GATED",
		    image->path);
	if (!check_sites(image, sites))
		return STATUS_CHECK_FAILED;
	if (image->is_gated)
		gate_sites(image, sites, request);
	write_site_table(image, sites);
	if (!image->isa->is_microcontroller)
		write_name_table(image, sites, request->naming);
	if (!image->is_gated)
		withdraw_sites(image, sites);
	fit_returns_to_landing_pads(image, sites);
	if (request->arm)
		arm_sites(image, sites);
	if (request->commands) {
		set_startup_commands(image, request->commands);
		/* Better now than after flashing. */
		warn_of_patterns(image, sites, request->commands);
	}
	/* This comes last, since libelf's copy of the file still has the old relocations. */
	sort_jumps(image);
	write_file(request->output ?: image->path, image->file.data, image->file.size);
	return STATUS_OK;
}

int verb_prepare(int argc, char **argv)
{
	struct request request = read_options(argc, argv);
	struct sites sites;
	struct image image;
	size_t names_size;

	image_open(&image, operands(argc, argv, 1)[0]);
	image_find_files(&image);
	survey_sites(&image, &sites);
	if (request.action == PREPARE)
		return prepare(&image, &sites, &request);

	names_size = name_table_size(&image, &sites, request.naming);
	if (request.action == PRINT_NAMES_SIZE)
		printf("%zu\n", names_size);
	else
		printf("--defsym=cw_sites_size=%zu --defsym=cw_names_size=%zu\n",
		       site_table_size(&sites), names_size);
	return STATUS_OK;
}
