/* probe.c: plans probes, for commands and for the verb of that name. */
#include <stdio.h>
#include <string.h>

#include <callwake.h>

#include "base/array.h"
#include "base/message.h"
#include "base/options.h"
#include "image/listing.h"
#include "image/probe.h"
#include "image/variables.h"
#include "image/verbs.h"

#define EVERY_INSTRUCTION "+*"

static GHashTable *planned_places;

bool names_a_probe(struct cw_span word)
{
	g_autofree char *text = g_strndup(word.start, cw_span_size(word));

	return is_only_a_place(text) ||
	       (planned_places && g_hash_table_contains(planned_places, text));
}

static void check_image(struct image *image)
{
	if (image->is_gated || !image->inspector->decode)
		die("%s is gated, so its code may be in flash, where no probe can be set",
		    image->path);
	if (!image_has_symbol(image, "cw_probe_slots"))
		die("%s has no probes, as its library was built without CW_PROBES; use the configuration `full`",
		    image->path);
	if (!image->dwarf)
		image_find_files(image);
}

static char *name_address(const struct image *image, uint64_t address)
{
	const struct function *function = image_function_at(image, address);

	return function ? g_strdup_printf("%s+0x%lx", function->name, address - function->address)
			: g_strdup_printf("0x%lx", address);
}

static const char *refusal_at(const struct image *image, uint64_t address)
{
	const struct instruction *instruction = instruction_at(image, address);

	return instruction ? instruction->refusal : "no instruction that is known begins there";
}

/* One copy that cannot be probed need not keep the user from the others. */
static GArray *find_usable_spots(const struct image *image, const char *place)
{
	g_autoptr(GArray) all = array_new(struct spot);
	GArray *usable = array_new(struct spot);
	const char *complaint = find_spots(image, place, all);

	if (complaint)
		die("cannot probe %s: %s", place, complaint);
	array_for_each(struct spot, spot, all) {
		if (!refusal_at(image, spot->address))
			g_array_append_val(usable, *spot);
	}
	array_for_each(struct spot, spot, all) {
		g_autofree char *name = name_address(image, spot->address);
		const char *refusal = refusal_at(image, spot->address);

		if (refusal && !usable->len)
			die("cannot probe %s%s%s: %s", place, strchr(place, '+') ? "" : ", at ",
			    strchr(place, '+') ? "" : name, refusal);
		if (refusal)
			warn("the copy of %s at %s is left out: %s", place, name, refusal);
		else if (spot->is_in_its_loop)
			warn("the copy of %s at %s begins with a loop, whose turns may count as hits",
			     place, name);
	}
	return usable;
}

/* Fills in one variable of each point, and returns its type. */
static enum cw_type plan_variable(const struct image *image, char **words, size_t index,
				  const GArray *spots, struct cw_plan_point *points)
{
	const char *name = words[1 + index];
	struct variable best = { 0 };

	for (size_t i = 0; i < spots->len; i++) {
		struct variable variable =
			find_variable(image, &g_array_index(spots, struct spot, i), name);

		points[i].variables[index] = variable.location;
		if (variable.is_in_scope && (!best.is_in_scope || best.excuse))
			best = variable;
	}
	if (!best.is_in_scope)
		die("cannot probe %s: the debug information has no variable '%s' there", words[0],
		    name);
	if (best.excuse)
		warn("at %s, %s is %s", words[0], name,
		     strcmp(best.excuse, OPTIMISED_OUT)
			     ? "of a type or in a place that cannot be captured"
			     : "optimised out");
	return type_for_target(&best.type);
}

static void append_plan(GString *out, struct cw_plan_head head, struct cw_plan_point *points)
{
	g_autofree char *word = g_malloc0((size_t)(head.points + 2) * CW_PLAN_PART_SIZE);
	struct cw_plan plan = { .out = word, .head = head };

	cw_plan_pass_head(&plan);
	for (size_t i = 0; i < head.points; i++)
		cw_plan_pass_point(&plan, &points[i]);
	cw_plan_seal(&plan, word);
	g_string_append_printf(out, " %c%s", CW_PLAN_MARK, word);
}

/* `words` are the place and the variables. */
static char *plan_probe(const struct image *image, char **words)
{
	g_autofree char *text = g_strjoinv(" ", words);
	g_autoptr(GArray) spots = find_usable_spots(image, words[0]);
	g_autofree struct cw_plan_point *points = g_new0(struct cw_plan_point, spots->len);
	struct cw_plan_head head = { cw_plan_build(image->build_id.data, image->build_id.size),
				     spots->len, g_strv_length(words) - 1, 0 };
	GString *out = g_string_new("probe ");

	if (head.variables > CW_MAX_VARIABLES || strlen(text) + 1 >= CW_PROBE_TEXT_SIZE)
		die("a probe takes at most %u variables, and %u characters with its place",
		    CW_MAX_VARIABLES, CW_PROBE_TEXT_SIZE - 2);
	for (size_t i = 0; i < spots->len; i++) {
		uint64_t address = g_array_index(spots, struct spot, i).address;

		points[i].offset = (uint32_t)(address - image->text_start);
		points[i].step = instruction_at(image, address)->step;
	}
	for (size_t i = 0; i < head.variables; i++)
		head.types |= (uint32_t)plan_variable(image, words, i, spots, points)
			      << CW_TYPE_BITS * i;
	append_plan(g_string_append(out, text), head, points);
	if (out->len > CW_MAX_COMMAND_LINE)
		die("%s has %u copies, whose plan is too long for a command", words[0], spots->len);
	return g_string_free(out, FALSE);
}

/* Variables may also be set apart by commas. */
static char **split_words(struct cw_span rest)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	struct cw_span word;
	struct cw_span item;

	while (cw_next_word(&rest, &word)) {
		while (cw_next_item(&word, &item)) {
			g_autofree char *text = g_strndup(item.start, cw_span_size(item));

			g_strv_builder_add(words, text);
		}
	}
	return g_strv_builder_end(words);
}

char *plan_command(struct image *image, const char *command)
{
	g_auto(GStrv) words = split_words(cw_span_of(command));
	guint count = g_strv_length(words);

	if (count < 2 || g_ascii_strcasecmp(words[0], "probe") || *words[1] == '-')
		return NULL;
	planned_places = planned_places ?: g_hash_table_new(g_str_hash, g_str_equal);
	g_hash_table_add(planned_places, g_strdup(words[1]));
	if (*words[count - 1] == CW_PLAN_MARK)
		return NULL;
	check_image(image);
	return plan_probe(image, words + 1);
}

static void print_every_instruction(const struct image *image, char **words)
{
	g_autofree char *name = g_strndup(words[0], strlen(words[0]) - strlen(EVERY_INSTRUCTION));
	g_autofree char *start = g_strconcat(name, "+0", NULL);
	g_autoptr(GArray) spots = array_new(struct spot);
	const char *complaint = find_spots(image, start, spots);
	const struct function *function;
	char *pattern = words[0];

	if (complaint)
		die("cannot probe %s: %s", pattern, complaint);
	function = image_function_at(image, g_array_index(spots, struct spot, 0).address);
	array_for_each(struct instruction, each, listing_of(image, function)) {
		g_autofree char *place =
			g_strdup_printf("%s+0x%lx", name, each->address - function->address);
		g_autofree char *command = NULL;

		words[0] = place;
		command = each->refusal ? g_strdup_printf("# %s: %s", place, each->refusal)
					: plan_probe(image, words);
		puts(command);
	}
	words[0] = pattern;
}

int verb_probe(int argc, char **argv)
{
	static const struct option no_options[] = { { 0 } };
	g_autofree char *command = NULL;
	g_autofree char *typed = NULL;
	g_auto(GStrv) words = NULL;
	struct image image;

	next_option(argc, argv, "", no_options);
	typed = optind < argc ? g_strjoinv(" ", argv + optind + 1) : NULL;
	words = split_words(cw_span_of(typed));
	if (!*words)
		die_of_usage();
	image_open(&image, argv[optind]);
	check_image(&image);
	if (g_str_has_suffix(words[0], EVERY_INSTRUCTION)) {
		print_every_instruction(&image, words);
	} else {
		command = plan_probe(&image, words);
		puts(command);
	}
	return STATUS_OK;
}
