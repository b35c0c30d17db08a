/* options.c: reads a verb's command line. */
#include <errno.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/message.h"
#include "base/options.h"

/* Like getopt()'s own state, these are set once for the process. */
static const char *verb_name;
static const char *verb_usage;
static char **arguments;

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

	arguments = argv;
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

/* Also takes the next argument, if that is the unit: `--min 200 us`. */
uint64_t parse_time(const char *option, const char *text)
{
	static const struct {
		const char *name;
		long double ns;
	} units[] = { { "ns", 1 },	  { "us", 1e3 }, { "\u00b5s", 1e3 },
		      { "\u03bcs", 1e3 }, { "ms", 1e6 }, { "s", 1e9 } };
	const char *unit = text + strspn(text, "0123456789.");
	char *end;
	long double number = strtold(text, &end);
	bool is_number = unit > text && end == unit;
	bool is_apart = !*unit && arguments && arguments[optind];

	unit = is_apart ? arguments[optind] : unit + strspn(unit, " ");
	for (size_t i = 0; is_number && i < COUNT(units); i++) {
		if (!g_ascii_strcasecmp(unit, units[i].name) &&
		    number * units[i].ns < (long double)INT64_MAX) {
			optind += is_apart;
			return (uint64_t)(number * units[i].ns + 0.5L);
		}
	}
	die("%s takes a time, such as 200us, 1.5ms or 2s, not '%s'", option, text);
}

double parse_percentage(const char *option, const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	end += strspn(end, " ");
	if (*text < '0' || *text > '9' || (*end && strcmp(end, "%") != 0) || !isfinite(percent))
		die("%s takes a percentage, such as 5%%, not '%s'", option, text);
	optind += !*end && arguments && !g_strcmp0(arguments[optind], "%");
	return percent;
}

int parse_choice(const char *option, const char *text, const char *const *choices)
{
	for (int i = 0; choices[i]; i++) {
		if (!g_ascii_strcasecmp(text, choices[i]))
			return i;
	}
	die("%s takes one of: %s; not '%s'", option, g_strjoinv(" ", (char **)choices), text);
}
