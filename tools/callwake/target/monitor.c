/* monitor.c: a serial terminal that logs, follows dumps, and runs scripts. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "capture/watch.h"
#include "image/sites.h"
#include "target/serial.h"
#include "target/verbs.h"

#define DEFAULT_BAUD	  115200
#define DEFAULT_TIMEOUT_S 30
#define QUIET_MS	  1000
#define FLUSH_MS	  50
#define HEARD_SIZE	  65536
#define BOM		  "\xef\xbb\xbf"
#define LEAVE		  '\x1d' /* Ctrl-] */

static struct {
	const char *path;
	int port;
	FILE *log;
	struct image *image;
	unsigned timeout_s;
	struct watch watch;
	unsigned dumps_expected;
	bool is_closed;
	int64_t last_heard;

	/* The console's text since the last that was expected. */
	char heard[HEARD_SIZE];
	size_t heard_size;
} monitor;

static void show_text(const char *text, size_t length)
{
	if (!length)
		return;
	progress_end();
	fwrite(text, 1, length, stdout);
	if (monitor.heard_size + length > HEARD_SIZE) {
		monitor.heard_size -= HEARD_SIZE / 2;
		memmove(monitor.heard, monitor.heard + HEARD_SIZE / 2, monitor.heard_size);
	}
	memcpy(monitor.heard + monitor.heard_size, text, length);
	monitor.heard_size += length;
}

static void listen_to_port(void)
{
	char text[4096];
	ssize_t length = read(monitor.port, text, sizeof(text));

	if (length < 0 && errno == EAGAIN)
		return;
	monitor.is_closed = length <= 0;
	if (monitor.is_closed)
		return;
	if (monitor.log && (!fwrite(text, (size_t)length, 1, monitor.log) || fflush(monitor.log)))
		die("cannot write the log: %s", strerror(errno));
	monitor.last_heard = now_ms();
	watch_text(&monitor.watch, text, (size_t)length);
}

/* Listens for a moment, and says whether the other descriptor is ready for `events`. */
static bool wait_briefly(int other, short events)
{
	struct pollfd watched[] = { { monitor.port, POLLIN, 0 }, { other, events, 0 } };
	int ready = poll(watched, COUNT(watched), FLUSH_MS);

	if (ready > 0 && watched[0].revents)
		listen_to_port();
	else if (!ready)
		watch_flush(&monitor.watch);
	fflush(stdout);
	return ready > 0 && watched[1].revents;
}

static int64_t new_deadline(void)
{
	return now_ms() + monitor.timeout_s * INT64_C(1000);
}

static void send_bytes(const char *text, size_t length)
{
	int64_t deadline = new_deadline();

	while (length && !monitor.is_closed) {
		ssize_t written =
			wait_briefly(monitor.port, POLLOUT) ? write(monitor.port, text, length) : 0;

		if (written < 0 && errno != EAGAIN)
			die("cannot write to %s: %s", monitor.path, strerror(errno));
		if (written > 0) {
			text += written;
			length -= (size_t)written;
		} else if (now_ms() > deadline) {
			die("%s takes no more input", monitor.path);
		}
	}
}

static void send_line(const char *line)
{
	if (monitor.image)
		line = translate_commands(monitor.image, line);
	send_bytes(line, strlen(line));
	send_bytes("\r", 1);
}

static bool has_heard(const char *text)
{
	char *found = memmem(monitor.heard, monitor.heard_size, text, strlen(text));
	size_t used = found ? (size_t)(found - monitor.heard) + strlen(text) : 0;

	monitor.heard_size -= used;
	memmove(monitor.heard, monitor.heard + used, monitor.heard_size);
	return found;
}

/* Waits for that text, or with NULL for a dump's end. An arriving dump puts the limit off. */
static bool expect(const char *text)
{
	int64_t deadline = new_deadline();

	while (text ? !has_heard(text) : monitor.watch.dumps_ended <= monitor.dumps_expected) {
		uint64_t lines = monitor.watch.lines;

		if (monitor.is_closed || now_ms() > deadline) {
			warn(text ? "%s before '%s' came" : "%s before a dump ended",
			     monitor.is_closed ? "the port closed" : "the time ran out", text);
			return false;
		}
		wait_briefly(-1, 0);
		if (!text && monitor.watch.lines != lines)
			deadline = new_deadline();
	}
	monitor.dumps_expected += !text;
	return true;
}

static bool await_quiet(void)
{
	int64_t deadline = new_deadline();

	monitor.last_heard = now_ms();
	while (!monitor.is_closed && now_ms() < monitor.last_heard + QUIET_MS &&
	       now_ms() < deadline) {
		wait_briefly(-1, 0);
		if (monitor.watch.in_dump)
			return expect(NULL);
	}
	return true;
}

static bool run_commands(const char *commands, const char *until)
{
	send_line(commands);
	if (until)
		return expect(until);
	return cw_glob_matches(cw_span_of("*; dump*"), commands) ||
			       cw_glob_matches(cw_span_of("*;dump*"), commands) ||
			       cw_glob_matches(cw_span_of("dump*"), commands)
		       ? expect(NULL)
		       : await_quiet();
}

/* Goes through it once without acting, so that a mistake anywhere sends nothing. */
static bool run_script(const char *path, const char *script, bool acts)
{
	char *copy = format_text("%s", script);
	bool is_fine = true;
	char *rest = copy + (strncmp(copy, BOM, strlen(BOM)) ? 0 : strlen(BOM));

	for (unsigned number = 1; rest && is_fine; number++) {
		char *text = strsep(&rest, "\n");
		const char *step;

		text[strcspn(text, "\r")] = '\0';
		text += strspn(text, " \t");
		step = strsep(&text, " \t");
		if (!strcmp(step, "send") && acts)
			send_line(text ?: "");
		else if ((!strcmp(step, "expect") && text && *text) ||
			 (!strcmp(step, "expect-dump") && (!text || !text[strspn(text, " \t")])))
			is_fine = !acts || expect(strcmp(step, "expect") ? NULL : text);
		else if (*step && *step != '#' && strcmp(step, "send") != 0)
			die("%s:%u: a step is `send TEXT`, `expect TEXT` or `expect-dump`", path,
			    number);
	}
	free(copy);
	return is_fine;
}

static bool relay_keyboard(void)
{
	bool is_terminal = isatty(STDIN_FILENO);
	char keys[256];

	if (is_terminal)
		warn("connected to %s; Ctrl-] leaves", monitor.path);
	keyboard_make_raw();
	while (!monitor.is_closed) {
		ssize_t length;

		if (!wait_briefly(STDIN_FILENO, POLLIN))
			continue;
		length = read(STDIN_FILENO, keys, sizeof(keys));
		if (length <= 0)
			return await_quiet();
		if (is_terminal && memchr(keys, LEAVE, (size_t)length))
			return true;
		send_bytes(keys, (size_t)length);
	}
	warn("%s has closed", monitor.path);
	return true;
}

int verb_monitor(int argc, char **argv)
{
	static const struct option options[] = {
		{ "baud", required_argument, NULL, 'b' },
		{ "log", required_argument, NULL, 'l' },
		{ "until", required_argument, NULL, 'u' },
		{ "script", required_argument, NULL, 's' },
		{ "timeout", required_argument, NULL, 't' },
		{ 0 },
	};
	const char *values[128] = { 0 };
	const char *script = NULL;
	bool is_fine;

	for (int option; (option = next_option(argc, argv, "c:", options)) != -1;)
		values[option] = optarg;
	if (argc - optind == 2) {
		monitor.image = allocate(1, sizeof(*monitor.image));
		image_open(monitor.image, argv[optind++]);
	}
	monitor.path = operands(argc, argv, 1)[0];
	monitor.timeout_s =
		values['t'] ? (unsigned)parse_number("--timeout", values['t'], 1, UINT32_MAX)
			    : DEFAULT_TIMEOUT_S;
	if (values['s']) {
		script = (char *)read_file(values['s']).data;
		run_script(values['s'], script, false);
	}

	if (values['l'] && monitor.image)
		refuse_to_overwrite(values['l'], monitor.image->path);

	monitor.watch.pass_on = show_text;
	monitor.port = serial_open(
		monitor.path, values['b']
				      ? (unsigned)parse_number("--baud", values['b'], 1, UINT32_MAX)
				      : DEFAULT_BAUD);
	if (values['l'] && !(monitor.log = fopen(values['l'], "ae")))
		die("cannot write %s: %s", values['l'], strerror(errno));

	is_fine = !script || run_script(values['s'], script, true);
	if (is_fine && values['c'])
		is_fine = run_commands(values['c'], values['u']);
	else if (is_fine && values['u'])
		is_fine = expect(values['u']);
	else if (!script)
		is_fine = relay_keyboard();
	watch_flush(&monitor.watch);
	if (monitor.watch.dumps_ended && !monitor.log)
		warn("the dump was not kept; --log FILE does that");
	if (!is_fine)
		return STATUS_CHECK_FAILED;
	return monitor.watch.missing ? STATUS_DAMAGED : STATUS_OK;
}
