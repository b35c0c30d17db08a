/* numbers.c: the patterns in commands; as site numbers, for an image without names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <callwake/format.h>

#include "base/alloc.h"
#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "image/sites.h"
#include "image/verbs.h"

static void choose(const struct image *image, const struct sites *sites, const char *text,
		   bool *chosen, bool adds_only)
{
	struct cw_pattern pattern = parse_pattern(text);
	bool matched = false;

	for (size_t i = 0; i < image->function_count; i++) {
		size_t number = site_of(sites, &image->functions[i])->number;

		if (number && function_matches(&image->functions[i], &pattern)) {
			chosen[number] = adds_only || !pattern.removes;
			matched = true;
		}
	}
	if (!matched)
		die("no function with a site matches '%s'; `callwake check` may say why", text);
}

/* Returns whether there were any. `chosen` ends with a false. */
static bool print_numbers(FILE *out, const bool *chosen, size_t count)
{
	char separator = '#';

	for (size_t number = 1; number <= count; number++) {
		size_t first = number;

		if (!chosen[number])
			continue;
		while (chosen[number + 1])
			number++;
		fprintf(out, number > first ? "%c%zu-%zu" : "%c%zu", separator, first, number);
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
			  FILE *out)
{
	const char *command = NULL;
	const char *previous = NULL;
	char *rest;

	for (char *word = strtok_r(text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
		fputs(command ? " " : "", out);
		if (command && is_pattern(command, previous, word)) {
			bool *chosen = allocate(sites->traceable + 2, sizeof(bool));

			choose(image, sites, word, chosen, true);
			fputs(*word == '!' ? "!" : "", out);
			print_numbers(out, chosen, sites->traceable);
			free(chosen);
		} else {
			fputs(word, out);
		}
		command = command ?: word;
		previous = word;
	}
}

const char *translate_commands(struct image *image, const char *commands)
{
	struct bytes names = need_section(image, ".cw_names");
	struct bytes translated = { 0 };
	struct cw_names head = { 0 };
	struct sites sites;
	char *copy;
	FILE *out;

	memcpy(&head, names.data, names.size < sizeof(head) ? 0 : sizeof(head));
	if (head.magic != CW_NAMES_MAGIC || head.count)
		return commands;

	if (!image->dwarf)
		image_find_files(image);
	survey_sites(image, &sites);
	out = open_memstream((char **)&translated.data, &translated.size);
	if (!out)
		die("out of memory");
	copy = format_text("%s", commands);
	for (char *rest = copy; rest;) {
		translate_one(image, &sites, strsep(&rest, ";"), out);
		fputs(rest ? ";" : "", out);
	}
	fclose(out);
	free(copy);
	return (char *)translated.data;
}

static bool matches_any(const struct image *image, const struct sites *sites, const char *text)
{
	struct cw_pattern pattern;

	if (cw_pattern_parse(cw_span_of(text), &pattern))
		return false;
	for (size_t i = 0; i < image->function_count; i++) {
		if (site_of(sites, &image->functions[i])->number &&
		    function_matches(&image->functions[i], &pattern))
			return true;
	}
	return false;
}

void warn_of_patterns(const struct image *image, const struct sites *sites, const char *commands)
{
	char *copy = format_text("%s", commands);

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
	free(copy);
}

void set_startup_commands(struct image *image, const char *commands)
{
	struct bytes room = need_section(image, ".cw_startup");

	commands = translate_commands(image, commands);
	if (strlen(commands) >= room.size)
		die("start-up commands may be %zu characters long at most", room.size - 1);
	strncpy((char *)room.data, commands, room.size);
}

int verb_sites(int argc, char **argv)
{
	static const struct option no_options[] = { { 0 } };
	struct image image;
	struct sites sites;
	bool *chosen;

	next_option(argc, argv, "", no_options);
	if (argc - optind < 2)
		die_of_usage();
	image_open(&image, argv[optind]);
	image_find_files(&image);
	survey_sites(&image, &sites);

	chosen = allocate(sites.traceable + 2, sizeof(bool));
	for (int i = optind + 1; i < argc; i++)
		choose(&image, &sites, argv[i], chosen, false);
	puts(print_numbers(stdout, chosen, sites.traceable) ? "" : "!*");
	free(chosen);
	return STATUS_OK;
}
