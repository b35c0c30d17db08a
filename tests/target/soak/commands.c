/* commands.c: gives commands, judges their refusals, and knows which words have been used. */
#include <stdarg.h>

#include "console/command.h"
#include "format/span.h"
#include "internal.h"
#include "soak.h"

#define LINE_SIZE 160
#define MAX_WORDS 128

/* The log is stopped at this size, which leaves room for the commands that are under way. */
#define LOG_LIMIT (512 << 10)

phase streaming;

/* The commands of the two tables, and their keywords. Written while `alone`. */
static struct word {
	const char *command;
	struct cw_span keyword;
	bool used;
} words[MAX_WORDS];

static size_t word_count;

static void add_word(const char *name, struct cw_span keyword)
{
	CHECK(word_count < MAX_WORDS);
	words[word_count].command = name;
	words[word_count++].keyword = keyword;
}

static void add_command(const char *name)
{
	bool takes_functions;
	struct cw_span rest = cw_span_of(cw_command_keywords(cw_span_of(name), &takes_functions));
	struct cw_span keyword;

	add_word(name, cw_span_of(name));
	while (cw_next_word(&rest, &keyword))
		add_word(name, keyword);
}

static void read_tables(void)
{
	for (size_t i = 0; cw_command_name(i); i++)
		add_command(cw_command_name(i));
	for (size_t i = 0; k_command_name(i); i++)
		add_command(k_command_name(i));
}

void note_use(const char *line)
{
	struct cw_span rest = cw_span_of(line);
	struct cw_span name;
	struct cw_span typed;

	if (!alone)
		return;
	if (!word_count)
		read_tables();
	cw_next_word(&rest, &name);
	for (rest = cw_span_of(line); cw_next_word(&rest, &typed);) {
		for (struct word *word = words; word < words + word_count; word++) {
			if (cw_span_is(name, word->command) && cw_spans_equal(typed, word->keyword))
				word->used = true;
		}
	}
}

void check_all_were_used(void)
{
	for (struct word *word = words; word < words + word_count; word++) {
		if (!word->used)
			k_panic("no step in steps.c gives the command %s with the word %.*s",
				word->command, CW_SPAN(word->keyword));
	}
	printf("commands and keywords used: %zu\n", word_count);
}

static bool needs_no_stream(const char *line)
{
	static const char *const starts[] = { "show", "clear", "buffer", "dump --previous" };

	for (size_t i = 0; i < COUNT(starts); i++) {
		if (!strncmp(line, starts[i], strlen(starts[i])))
			return true;
	}
	return false;
}

/* False if a stream was rightly in the way, and the command is neither done nor judged. */
static bool give(const char *line, int *error)
{
	unsigned before = streaming;

	if (patch_status().log_used > LOG_LIMIT)
		COMMAND("patch log off");
	*error = k_command(line);
	return *error != CW_EBUSY || !strstr(cw_last_error(), "a stream is on") ||
	       !needs_no_stream(line) || !overlapped(&streaming, before);
}

bool command_unless(const char *reason, const char *line)
{
	int error;

	if (!give(line, &error))
		return false;
	if (error && !(reason && strstr(cw_last_error(), reason)))
		k_panic("`%s` was refused with %d: %s", line, error, cw_last_error());
	if (!error)
		note_use(line);
	return !error;
}

void command(const char *format, ...)
{
	char line[LINE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	command_unless(NULL, line);
}

void refused(int error, const char *reason, const char *line)
{
	int result;

	if (give(line, &result) && (result != error || !strstr(cw_last_error(), reason)))
		k_panic("`%s` gave %d, not '%s': %s", line, result, reason, cw_last_error());
}
