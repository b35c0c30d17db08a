/* options.h: reads a verb's command line. */
#ifndef BASE_OPTIONS
#define BASE_OPTIONS

#include <getopt.h>
#include <stdint.h>

/* Names the verb that is running, for die_of_usage(). */
void set_usage(const char *verb, const char *usage);

/* getopt_long(), which dies with the verb's usage at an unknown option. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);
/* After the options: dies with the verb's usage unless exactly `count` arguments are left. */
char **operands(int argc, char **argv, int count);
_Noreturn void die_of_usage(void);

/* Each dies on a mistake, naming the option. */
uint64_t parse_number(const char *option, const char *text, uint64_t lowest, uint64_t highest);
uint64_t parse_address(const char *option, const char *text);
uint64_t parse_time(const char *option, const char *text); /* in nanoseconds */
double parse_percentage(const char *option, const char *text);
int parse_choice(const char *option, const char *text, const char *const *choices);

/* For the verbs that read a log. */
#define DUMP_OPTION { "dump", required_argument, NULL, 'D' }

unsigned parse_dump_number(const char *text);

#endif
