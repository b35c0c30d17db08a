/* symbolize.c: names the addresses in a log that the target had no name for. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "image/image.h"
#include "image/verbs.h"

/* A frame of a backtrace, such as "#3  0x40201234 ?". */
#define UNNAMED_FRAME "#(\\d+) +0x([[:xdigit:]]{1,16}) \\?"

/* Prints the function and the offset, or returns false if the image has none there. */
static bool print_name(const struct image *image, const GMatchInfo *frame)
{
	g_autofree char *depth = g_match_info_fetch(frame, 1);
	g_autofree char *digits = g_match_info_fetch(frame, 2);
	uint64_t address = strtoull(digits, NULL, 16);
	/* A return address lies just past its call, which may be the end of the function. */
	bool is_return = strcmp(depth, "0") != 0;
	const struct function *function = image_function_at(image, address - is_return);

	if (!function)
		return false;
	put_terminal_text(stdout, function->name);
	printf("+0x%lx", address - function->address);
	return true;
}

int verb_symbolize(int argc, char **argv)
{
	static const struct option no_options[] = { { 0 } };
	g_autoptr(GRegex) pattern = g_regex_new(UNNAMED_FRAME, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) frame = NULL;
	struct image image;
	struct bytes log;
	char **paths;
	int copied = 0;

	next_option(argc, argv, "", no_options);
	paths = operands(argc, argv, 2);
	image_open(&image, paths[0]);
	log = read_file(paths[1]);
	if (log.size > G_MAXINT)
		die("%s is larger than 2 GiB; cut the backtrace out of it", paths[1]);

	g_regex_match_full(pattern, (char *)log.data, (gssize)log.size, 0, 0, &frame, NULL);
	for (; g_match_info_matches(frame); g_match_info_next(frame, NULL)) {
		int end;

		g_match_info_fetch_pos(frame, 0, NULL, &end);
		fwrite(log.data + copied, 1, (size_t)(end - 1 - copied), stdout);
		if (!print_name(&image, frame))
			putchar('?');
		copied = end;
	}
	fwrite(log.data + copied, 1, log.size - (size_t)copied, stdout);
	return STATUS_OK;
}
