/*
 * receive.c: takes a file from the console, as `callwake send` prints it: lines of hexadecimal
 * digits, and a last line with a dot and their checksum.
 *
 * It reads on to that line whatever comes, so that no part of a file is taken for commands.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define LINE_SIZE     160
#define MAX_LAST_LINE 16 /* twice its checksum */

/* Cuts a line that is too long. False if the input ends first. */
static bool read_line(char line[LINE_SIZE])
{
	size_t length = 0;
	int c;

	while ((c = getchar()) != EOF && c != '\n') {
		if (length < LINE_SIZE - 1)
			line[length++] = (char)c;
	}
	line[length] = '\0';
	return c != EOF || length;
}

/* Damage can put a dot before a line of digits, but those are far longer. */
static bool is_last_line(const char *line)
{
	return line[0] == '.' && strlen(line) <= MAX_LAST_LINE;
}

static void decode(const char *digits, uint8_t *file, size_t room, size_t *size)
{
	for (; isxdigit((unsigned char)digits[0]) && digits[1]; digits += 2, ++*size) {
		const char pair[] = { digits[0], digits[1], '\0' };

		if (*size < room)
			file[*size] = (uint8_t)strtoul(pair, NULL, 16);
	}
}

static int receive(uint8_t *file, size_t room, size_t *size)
{
	char line[LINE_SIZE] = "";
	bool has_line;

	while ((has_line = read_line(line)) && !is_last_line(line))
		decode(line, file, room, size);

	if (!has_line)
		return cw_fail(CW_EINVAL, "the module was cut short: its last line never came");
	if (*size > room)
		return cw_fail(CW_ENOMEM, "the module has %zu bytes, and at most %zu can be sent",
			       *size, room);
	if (strtoul(line + 1, NULL, 16) != cw_crc32(file, *size))
		return cw_fail(CW_EINVAL, "the module was damaged or cut short on its way");
	return 0;
}

int k_receive_file(uint8_t *file, size_t room, size_t *size)
{
	int error;

	*size = 0;
	_flockfile(stdin);
	k_console_set_transfer(true);
	error = receive(file, room, size);
	k_console_set_transfer(false);
	/* A sender that fell silent has not ended the console's input. */
	clearerr(stdin);
	_funlockfile(stdin);
	return error;
}
