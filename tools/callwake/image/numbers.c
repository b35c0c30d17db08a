/* numbers.c: the patterns in commands; as site numbers, for an image without names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <callwake/format.h>

#include "base/files.h"
#include "base/image.h"
#include "base/message.h"
#include "base/options.h"
#include "image/choose.h"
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

static bool *choose(const struct image *image, const struct sites *sites, char *const *patterns,
		    size_t count)
{
	const char *unmatched;
	bool *chosen = try_to_choose(image, sites, patterns, count, &unmatched);

	if (unmatched)
		die("no function with a site matches '%s'; `callwake check` may say why",
		    unmatched);
	return chosen;
}

/* Returns whether there were any. `chosen` ends with a false. */
static bool print_numbers(GString *out, const bool *chosen, size_t count)
{
	char separator = '#';

	for (size_t number = 1; number <= count; number++) {
		size_t first = number;

		if (!chosen[number])
			continue;
		while (chosen[number + 1])
			number++;
		g_string_append_printf(out, number > first ? "%c%zu-%zu" : "%c%zu", separator,
				       first, number);
		separator = ',';
	}
	return separator == ',';
}

static bool is_among(const char *word, const char *list)
{
	struct cw_span rest = cw_span_of(list);
	struct cw_span other;

	while (cw_next_word(&rest, &other)) {
		if (cw_span_is(other, word))
			return true;
	}
	return false;
}

static bool is_pattern(const char *command, const char *previous, const char *word)
{
	if (*word == '-' || !strcmp(word, "*") || strchr(word, '#') || strstr(word, ":mod:"))
		return false;
	if (is_among(command, "trigger fail restore"))
		return previous == command || (word[0] == '!' && word[1] != '=');
	return is_among(command, "function graph profile list redirect") &&
	       !is_among(previous, "--depth --min --args --cpu --thread");
}

static void translate_one(const struct image *image, const struct sites *sites, char *text,
			  GString *out)
{
	const char *command = NULL;
	const char *previous = NULL;
	char *rest;

	for (char *word = strtok_r(text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
		g_string_append(out, command ? " " : "");
		if (command && is_pattern(command, previous, word)) {
			char *without_mark = word + (*word == '!');
			g_autofree bool *chosen = choose(image, sites, &without_mark, 1);

			g_string_append(out, *word == '!' ? "!" : "");
			print_numbers(out, chosen, sites->traceable);
		} else {
			g_string_append(out, word);
		}
		command = command ?: word;
		previous = word;
	}
}

const char *translate_commands(struct image *image, const char *commands)
{
	struct bytes names = need_section(image, ".cw_names");
	struct cw_names head = { 0 };
	struct sites sites;
	g_autofree char *copy = g_strdup(commands);
	GString *out;

	memcpy(&head, names.data, names.size < sizeof(head) ? 0 : sizeof(head));
	if (head.magic != CW_NAMES_MAGIC || head.count)
		return commands;

	if (!image->dwarf)
		image_find_files(image);
	survey_sites(image, &sites);
	out = g_string_new("");
	for (char *rest = copy; rest;) {
		translate_one(image, &sites, strsep(&rest, ";"), out);
		g_string_append(out, rest ? ";" : "");
	}
	return g_string_free(out, FALSE);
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

void warn_of_patterns(const struct image *image, const struct sites *sites, const char *commands)
{
	g_autofree char *copy = g_strdup(commands);

	for (char *rest = copy; rest;) {
		char *words = strsep(&rest, ";");
		const char *command = strtok_r(words, " \t", &words);

		for (const char *previous = command, *word;
		     command && (word = strtok_r(NULL, " \t", &words)); previous = word) {
			/* The target of a redirect needs no site. */
			if (is_pattern(command, previous, word) &&
			    strcmp(command, "redirect") != 0 && !matches_any(image, sites, word))
				warn("no function with a site matches '%s', "
				     "so `%s` will fail at boot",
				     word, command);
		}
	}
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
		die("start-up commands may be %u characters long at most", CW_STARTUP_SIZE - 1);
	strncpy((char *)room, commands, CW_STARTUP_SIZE);
}

int verb_sites(int argc, char **argv)
{
	static const struct option no_options[] = { { 0 } };
	struct image image;
	struct sites sites;
	bool *chosen;
	g_autoptr(GString) numbers = g_string_new("");

	next_option(argc, argv, "", no_options);
	if (argc - optind < 2)
		die_of_usage();
	image_open(&image, argv[optind]);
	image_find_files(&image);
	survey_sites(&image, &sites);

	chosen = choose(&image, &sites, argv + optind + 1, (size_t)(argc - optind - 1));
	puts(print_numbers(numbers, chosen, sites.traceable) ? numbers->str : "!*");
	g_free(chosen);
	return STATUS_OK;
}
