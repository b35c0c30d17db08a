/* command.c: the kernel's own commands, in front of the library's. */
#include <stdio.h>
#include <string.h>

#include "internal.h"

#define BLANKS " \t"

#if CW_PRODUCTION
static int refuse_modules(void)
{
	return cw_fail(CW_EUNSUPPORTED, "a production build has no modules");
}

static int run_insmod(const char *arguments)
{
	(void)arguments;
	k_receive_file(NULL, 0, &(size_t){ 0 });
	return refuse_modules();
}

static int run_rmmod(const char *arguments)
{
	(void)arguments;
	return refuse_modules();
}
#else
static int run_insmod(const char *arguments)
{
	(void)arguments;
	return k_module_receive();
}

static int run_rmmod(const char *arguments)
{
	char name[4 * CW_NAME_SIZE];

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(arguments, "\r\n"), arguments);
	return k_module_unload(name);
}
#endif

static const struct command {
	const char *name;
	int (*run)(const char *arguments);
} commands[] = {
	{ "insmod", run_insmod },
	{ "rmmod", run_rmmod },
};

const char *k_command_name(size_t index)
{
	return index < K_COUNT(commands) ? commands[index].name : NULL;
}

static const struct command *find_command(const char *word, size_t length)
{
	for (size_t i = 0; i < K_COUNT(commands); i++) {
		if (length == strlen(commands[i].name) && !strncmp(word, commands[i].name, length))
			return &commands[i];
	}
	return NULL;
}

int k_command(const char *line)
{
	const char *word = line + strspn(line, BLANKS);
	size_t length = strcspn(word, BLANKS "\r\n");
	const struct command *command = find_command(word, length);
	int error;

	if (!command)
		return cw_command(word);
	error = command->run(word + length + strspn(word + length, BLANKS));
	if (error)
		printf("error: %s: %s\n", command->name, cw_last_error());
	return error;
}
