/* options.c: reads a verb's command line. */
#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/message.h"
#include "base/options.h"

/* Like getopt()'s own state, these are set once for the process. */
static const char *verb_name;
static const char *verb_usage;

void set_usage(const char *verb, const char *usage)
{
	verb_name = verb;
	verb_usage = usage;
}

void die_of_usage(void)
{
	die("usage: callwake %s %s", verb_name, verb_usage);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	int option = getopt_long(argc, argv, letters, options, NULL);

	if (option == '?')
		die_of_usage();
	return option;
}

char **operands(int argc, char **argv, int count)
{
	if (argc - optind != count)
		die_of_usage();
	return argv + optind;
}

uint64_t parse_number(const char *option, const char *text, uint64_t lowest, uint64_t highest)
{
	char *end;
	uint64_t number;

	errno = 0;
	number = strtoull(text, &end, 10);
	if (*text < '0' || *text > '9' || *end || errno || number < lowest || number > highest)
		die("%s takes a whole number from %lu to %lu, not '%s'", option, lowest, highest,
		    text);
	return number;
}

unsigned parse_dump_number(const char *text)
{
	return (unsigned)parse_number("--dump", text, 1, UINT32_MAX);
}

uint64_t parse_address(const char *option, const char *text)
{
	char *end;
	uint64_t address;

	errno = 0;
	address = strtoull(text, &end, 0);
	if (*text < '0' || *text > '9' || *end || errno)
		die("%s takes an address, such as 0x80000000, not '%s'", option, text);
	return address;
}

uint64_t parse_time(const char *option, const char *text)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	char *unit = (char *)text + strspn(text, "0123456789.");
	long double scale = 1;
	char *end;
	long double number = strtold(text, &end);

	for (size_t i = 0; unit > text && end == unit && i < COUNT(units); i++, scale *= 1000) {
		if (!strcmp(unit, units[i]) && number * scale < (long double)INT64_MAX)
			return (uint64_t)(number * scale + 0.5L);
	}
	die("%s takes a time, such as 200us, 1.5ms or 2s, not '%s'", option, text);
}

int parse_choice(const char *option, const char *text, const char *const *choices)
{
	for (int i = 0; choices[i]; i++) {
		if (!strcmp(text, choices[i]))
			return i;
	}
	die("%s takes one of: %s; not '%s'", option, g_strjoinv(" ", (char **)choices), text);
}
