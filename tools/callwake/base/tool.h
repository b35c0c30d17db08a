/* tool.h: exit statuses, diagnostics, memory, files and options, for every verb. */
#ifndef TOOL_H
#define TOOL_H

#include <getopt.h>
#include <stdio.h>

#include <callwake/base.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum status {
	STATUS_OK,
	STATUS_CHECK_FAILED,
	STATUS_UNUSABLE,
	STATUS_DAMAGED,
};

/* tool.c. Both print "callwake: ..." to standard error. die() exits with STATUS_UNUSABLE. */
void warn(const char *format, ...) CW_PRINTF(1);
_Noreturn void die(const char *format, ...) CW_PRINTF(1);

/* A line on standard error, if that is a terminal and the work is taking a while. */
void progress(const char *doing, uint64_t done, uint64_t total);
void progress_end(void);
void progress_disable(void);
int64_t now_ms(void);

/* Calls it at exit, and in the handler of a signal that ends the tool. There is room for three. */
void on_stop(void (*cleaner)(void));

/* These die when memory runs out. New memory is zeroed. */
void *allocate(size_t count, size_t size);
void *make_room(void *array, size_t count, size_t size); /* for one more than `count` */
char *copy_text(const char *text, size_t length);
char *format_text(const char *format, ...) CW_PRINTF(1);

/* Adds a zeroed element to an array that only ever grew this way, and yields its address. */
#define APPEND(array, count) \
	((array) = make_room(array, count, sizeof(*(array))), &(array)[(count)++])

/* Grows such an array until it has that element. */
#define ELEMENT(array, count, index)                \
	({                                          \
		while ((count) <= (index))          \
			(void)APPEND(array, count); \
		&(array)[index];                    \
	})

/* qsort(), for an array that may be NULL while it is empty. */
#define SORT(array, count, compare) \
	((count) ? qsort(array, count, sizeof(*(array)), compare) : (void)0)

static inline int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

struct bytes {
	uint8_t *data;
	size_t size;
};

/* files.c. "-" is standard input. A NUL follows the data. */
struct bytes read_file(const char *path);

/* One at a time. The file is replaced in one step, so that a failure leaves it as it was. */
FILE *output_open(const char *path);
void output_close(FILE *file);
void write_file(const char *path, const void *data, size_t size);
void refuse_to_overwrite(const char *output, const char *input);

/* options.c. Each dies on a mistake, naming the option. */
uint64_t parse_number(const char *option, const char *text, uint64_t lowest, uint64_t highest);
uint64_t parse_address(const char *option, const char *text);
uint64_t parse_time(const char *option, const char *text); /* in nanoseconds */
int parse_choice(const char *option, const char *text, const char *const *choices);

/* main.c. Each verb gets the arguments from its own name on. */
int verb_check(int argc, char **argv);
int verb_diff(int argc, char **argv);
int verb_export(int argc, char **argv);
int verb_monitor(int argc, char **argv);
int verb_prepare(int argc, char **argv);
int verb_pull(int argc, char **argv);
int verb_report(int argc, char **argv);
int verb_run(int argc, char **argv);
int verb_send(int argc, char **argv);
int verb_show(int argc, char **argv);
int verb_sites(int argc, char **argv);
int verb_stacks(int argc, char **argv);
int verb_text(int argc, char **argv);

/* getopt_long() that handles unknown options, and DUMP_OPTION by setting `chosen_dump`. */
#define DUMP_OPTION { "dump", required_argument, NULL, 'D' }

extern unsigned chosen_dump; /* from 1; 0 is the last */

int next_option(int argc, char **argv, const char *letters, const struct option *options);
/* After the options: dies with the verb's usage unless exactly `count` arguments are left. */
char **operands(int argc, char **argv, int count);
_Noreturn void die_of_usage(void);

#endif
