/* numbers.c: the patterns in commands; as site numbers, for an image without names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <callwake/format.h>

#include "base/files.h"
#include "base/image.h"
#include "base/message.h"
#include "base/options.h"
#include "format/plan.h"
#include "image/choose.h"
#include "image/gates.h"
#include "image/probe.h"
#include "image/sites.h"
#include "image/verbs.h"

struct site_flags {
	const struct image *image;
	const struct sites *sites;
	bool *chosen; /* by number, and one more that stays false */
};

static size_t number_of(const struct site_flags *flags, size_t function)
{
	return site_of(flags->sites, &flags->image->functions[function])->number;
}

static const struct function *function_with_site(void *context, size_t index)
{
	const struct site_flags *flags = context;

	return number_of(flags, index) ? &flags->image->functions[index] : NULL;
}

static void set_flag(void *context, size_t index, bool is_chosen)
{
	const struct site_flags *flags = context;

	flags->chosen[number_of(flags, index)] = is_chosen;
}

/* Returns a flag for each site number, which the caller frees. See choose_functions(). */
static bool *try_to_choose(const struct image *image, const struct sites *sites,
			   char *const *patterns, size_t count, const char **unmatched)
{
	struct site_flags flags = { image, sites, g_new0(bool, sites->traceable + 2) };
	struct chooser chooser = { image->function_count, function_with_site, set_flag, &flags };

	*unmatched = choose_functions(&chooser, patterns, count);
	return flags.chosen;
}

static bool lacks_only_a_gate(const struct image *image, const struct sites *sites,
			      const char *text)
{
	struct cw_pattern pattern = parse_pattern(text);

	for (size_t i = 0; image->is_gated && i < image->function_count; i++) {
		if (site_of(sites, &image->functions[i])->verdict == TRACEABLE &&
		    function_matches(&image->functions[i], &pattern))
			return true;
	}
	return false;
}

static bool *choose(const struct image *image, const struct sites *sites, char *const *patterns,
		    size_t count)
{
	const char *unmatched;
	bool *chosen = try_to_choose(image, sites, patterns, count, &unmatched);

	if (unmatched && lacks_only_a_gate(image, sites, unmatched))
		die_of_closed_gate(image, unmatched);
	if (unmatched)
		die("no function with a site matches '%s'; `callwake check` may say why",
		    unmatched);
	return chosen;
}

/* Returns "" if there are none. */
char *sites_as_numbers(const bool *chosen, size_t count)
{
	GString *out = g_string_new("");

	for (size_t number = 1; number <= count; number++) {
		size_t first = number;

		if (!chosen[number])
			continue;
		while (chosen[number + 1])
			number++;
		g_string_append_printf(out, number > first ? "%c%zu-%zu" : "%c%zu",
				       out->len ? ',' : '#', first, number);
	}
	return g_string_free(out, FALSE);
}

static bool is_among(struct cw_span word, const char *list)
{
	g_auto(GStrv) keywords = g_strsplit(list, " ", 0);

	for (char **keyword = keywords; *keyword; keyword++) {
		if (cw_word_is(word, *keyword))
			return true;
	}
	return false;
}

/* Goes through the words of one command, as the library will. */
struct reading {
	struct cw_span rest;
	struct cw_span command;
	struct cw_span previous;
	bool has_patterns;    /* the last word does */
	struct cw_span items; /* what is left of it */
};

static struct reading begin_reading(const char *text)
{
	struct reading reading = { .rest = cw_span_of(text) };

	cw_next_word(&reading.rest, &reading.command);
	reading.previous = reading.command;
	return reading;
}

static bool holds_patterns(const struct reading *reading, struct cw_span word)
{
	struct cw_span previous = reading->previous;
	bool is_unit =
		g_ascii_isdigit(*previous.start) && is_among(word, "ns us \u00b5s \u03bcs ms s %");

	if (*word.start == '-' || is_unit ||
	    (is_among(reading->command, "trigger") && names_a_probe(word)))
		return false;
	if (previous.end[-1] == ',')
		return reading->has_patterns;
	if (is_among(reading->command, "trigger fail restore"))
		return previous.start == reading->command.start ||
		       (word.start[0] == '!' && word.start[1] != '=');
	return is_among(reading->command, "function graph profile maxstack cover list redirect") &&
	       !is_among(previous, "--depth --min --args --cpu --thread --budget");
}

/* The next pattern that needs the image's names. */
static bool next_pattern(struct reading *reading, struct cw_span *pattern)
{
	for (struct cw_span word;;) {
		while (cw_next_item(&reading->items, pattern)) {
			if (!cw_span_is(*pattern, "*") &&
			    cw_find_module_mark(*pattern) == pattern->end)
				return true;
		}
		if (!cw_next_word(&reading->rest, &word))
			return false;
		reading->has_patterns = holds_patterns(reading, word);
		reading->previous = word;
		if (reading->has_patterns && cw_span_find(word, '#') == word.end)
			reading->items = word;
	}
}

static bool matches_any(const struct image *image, const struct sites *sites, const char *text)
{
	struct cw_pattern pattern;
	const char *unmatched;

	if (cw_pattern_parse(cw_span_of(text), &pattern))
		return false;
	g_free(try_to_choose(image, sites, (char *const *)&text, 1, &unmatched));
	return !unmatched;
}

static void translate_one(const struct image *image, const struct sites *sites, const char *text,
			  GString *out)
{
	struct reading reading = begin_reading(text);
	struct cw_span pattern;

	while (next_pattern(&reading, &pattern)) {
		g_autofree char *numbers = NULL;
		g_autofree bool *chosen = NULL;
		g_autofree char *name = NULL;
		bool removes = cw_take_prefix(&pattern, "!");

		name = g_strndup(pattern.start, cw_span_size(pattern));
		/* What has no gate is left out already. */
		if (removes && !matches_any(image, sites, name) &&
		    lacks_only_a_gate(image, sites, name)) {
			g_string_append_len(out, text, pattern.start - 1 - text);
			text = pattern.end;
			continue;
		}
		chosen = choose(image, sites, &name, 1);
		numbers = sites_as_numbers(chosen, sites->traceable);
		g_string_append_len(out, text, pattern.start - text);
		g_string_append(out, numbers);
		text = pattern.end;
	}
	g_string_append(out, text);
}

static bool lacks_names(const struct image *image)
{
	struct cw_names head = { 0 };
	struct bytes names;

	if (image->isa->is_microcontroller)
		return true;
	names = need_section(image, ".cw_names");
	memcpy(&head, names.data, names.size < sizeof(head) ? 0 : sizeof(head));
	return head.magic == CW_NAMES_MAGIC && !head.count;
}

const char *translate_commands(struct image *image, const char *commands)
{
	g_autofree char *copy = g_strdup(commands);
	bool needs_numbers = lacks_names(image);
	GString *out = g_string_new("");
	struct sites sites;

	if (needs_numbers && !image->dwarf)
		image_find_files(image);
	if (needs_numbers)
		survey_sites(image, &sites);
	for (char *rest = copy; rest;) {
		const char *command = strsep(&rest, ";");
		g_autofree char *planned = plan_command(image, command);

		if (needs_numbers && !planned)
			translate_one(image, &sites, command, out);
		else
			g_string_append(out, planned ?: command);
		g_string_append(out, rest ? ";" : "");
	}
	return g_string_free(out, FALSE);
}

void warn_of_patterns(const struct image *image, const struct sites *sites, const char *commands)
{
	g_autofree char *copy = g_strdup(commands);

	for (char *rest = copy; rest;) {
		struct reading reading = begin_reading(strsep(&rest, ";"));
		struct cw_span pattern;

		/* The target of a redirect needs no site. */
		while (!cw_word_is(reading.command, "redirect") &&
		       next_pattern(&reading, &pattern)) {
			g_autofree char *text = g_strndup(pattern.start, cw_span_size(pattern));

			if (!matches_any(image, sites, text) && !lacks_names(image))
				warn("no function with a %s matches '%s', so `%.*s` will fail at boot",
				     image->is_gated ? "gate" : "site", text,
				     CW_SPAN(reading.command));
		}
	}
}

bool starts_by_numbers(const struct image *image)
{
	uint64_t start;

	return image_symbol(image, "cw_startup_start", &start) &&
	       memchr(need_bytes(image, start, CW_STARTUP_SIZE), '#', CW_STARTUP_SIZE);
}

void set_startup_commands(struct image *image, const char *commands)
{
	uint8_t *room;

	if (image_has_symbol(image, "cw_site_counts") &&
	    !image_has_symbol(image, "cw_startup_start"))
		die("%s cannot run commands, as its library was built without the console; use the "
		    "configuration `console` or `full`",
		    image->path);
	room = image_bytes(image, need_symbol(image, "cw_startup_start"), CW_STARTUP_SIZE);
	if (!room)
		die("%s does not load .cw_startup", image->path);
	commands = translate_commands(image, commands);
	if (strlen(commands) >= CW_STARTUP_SIZE)
		die("start-up commands may be %u characters long at most%s", CW_STARTUP_SIZE - 1,
		    strchr(commands, CW_PLAN_MARK)
			    ? ", with the plans of their probes; give those on the console"
			    : "");
	strncpy((char *)room, commands, CW_STARTUP_SIZE);
}

int verb_sites(int argc, char **argv)
{
	static const struct option no_options[] = { { 0 } };
	struct image image;
	struct sites sites;
	bool *chosen;
	g_autofree char *numbers = NULL;

	next_option(argc, argv, "", no_options);
	if (argc - optind < 2)
		die_of_usage();
	image_open(&image, argv[optind]);
	image_find_files(&image);
	survey_sites(&image, &sites);

	chosen = choose(&image, &sites, argv + optind + 1, (size_t)(argc - optind - 1));
	numbers = sites_as_numbers(chosen, sites.traceable);
	puts(*numbers ? numbers : "!*");
	g_free(chosen);
	return STATUS_OK;
}
