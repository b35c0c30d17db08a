/* monitor.c: a terminal that logs, follows dumps, and runs scripts. */
#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/message.h"
#include "base/options.h"
#include "capture/watch.h"
#include "image/sites.h"
#include "target/pace.h"
#include "target/serial.h"
#include "target/socket.h"
#include "target/verbs.h"

#define DEFAULT_BAUD	  115200
#define DEFAULT_TIMEOUT_S 30
#define QUIET_MS	  1000
#define FLUSH_MS	  50
#define LONGEST_KEY	  8 /* bytes; more at once were pasted */
#define HEARD_SIZE	  65536
#define BOM		  "\xef\xbb\xbf"
#define LEAVE		  '\x1d' /* Ctrl-] */

struct monitor {
	const char *path;
	int port;
	FILE *log;
	struct image *image;
	unsigned timeout_s;
	struct watch watch;
	struct pace pace;
	unsigned dumps_expected;
	bool is_closed;
	int64_t last_heard;

	GString *heard; /* the console's text since the last that was expected */
};

/* Prints what has arrived, without the lines of any dump. */
static void show_output(struct monitor *monitor)
{
	GString *text = monitor->watch.other_output;

	if (!text->len)
		return;
	progress_end();
	fwrite(text->str, 1, text->len, stdout);
	pace_hear(&monitor->pace, text->str, text->len);
	if (monitor->heard->len > HEARD_SIZE)
		g_string_erase(monitor->heard, 0, HEARD_SIZE / 2);
	g_string_append_len(monitor->heard, text->str, (gssize)text->len);
	g_string_truncate(text, 0);
}

static void listen_to_port(struct monitor *monitor)
{
	char text[4096];
	ssize_t length = read(monitor->port, text, sizeof(text));

	if (length < 0 && errno == EAGAIN)
		return;
	monitor->is_closed = length <= 0;
	if (monitor->is_closed)
		return;
	if (monitor->log &&
	    (!fwrite(text, (size_t)length, 1, monitor->log) || fflush(monitor->log)))
		die("cannot write the log: %s", strerror(errno));
	monitor->last_heard = now_ms();
	watch_text(&monitor->watch, text, (size_t)length);
}

/* Listens for a moment, and says whether the other descriptor is ready for `events`. */
static bool wait_briefly(struct monitor *monitor, int other, short events)
{
	struct pollfd watched[] = { { monitor->port, POLLIN, 0 }, { other, events, 0 } };
	int ready = poll(watched, COUNT(watched), FLUSH_MS);

	if (ready > 0 && watched[0].revents)
		listen_to_port(monitor);
	else if (!ready)
		watch_flush(&monitor->watch);
	show_output(monitor);
	fflush(stdout);
	return ready > 0 && watched[1].revents;
}

static int64_t new_deadline(struct monitor *monitor)
{
	return now_ms() + monitor->timeout_s * INT64_C(1000);
}

/* A server that has gone must give an error, and not a signal. */
static ssize_t write_to_port(const struct monitor *monitor, const char *text, size_t length)
{
	if (!is_network_address(monitor->path))
		return write(monitor->port, text, length);
	/* NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): a piece is never too long */
	return send(monitor->port, text, length, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void send_bytes(struct monitor *monitor, const char *text, size_t length)
{
	int64_t deadline = new_deadline(monitor);

	while (length && !monitor->is_closed) {
		ssize_t written = wait_briefly(monitor, monitor->port, POLLOUT)
					  ? write_to_port(monitor, text, length)
					  : 0;

		if (written < 0 && errno != EAGAIN)
			die("cannot write to %s: %s", monitor->path, strerror(errno));
		if (written > 0) {
			text += written;
			length -= (size_t)written;
		} else if (now_ms() > deadline) {
			die("%s takes no more input", monitor->path);
		}
	}
}

static void send_paced(struct monitor *monitor, const char *text, size_t length)
{
	while (length && !monitor->is_closed) {
		const char *piece = text;
		uint64_t lines = monitor->watch.lines;

		if (pace_is_ready(&monitor->pace, monitor->timeout_s * INT64_C(1000))) {
			send_bytes(monitor, piece, pace_take(&monitor->pace, &text, &length));
			continue;
		}
		wait_briefly(monitor, -1, 0);
		/* Each line of a dump renews the limit. */
		if (monitor->watch.lines != lines)
			monitor->pace.sent_at = now_ms();
	}
}

static void send_line(struct monitor *monitor, const char *line)
{
	g_autofree char *whole = NULL;

	if (monitor->image)
		line = translate_commands(monitor->image, line);
	whole = g_strconcat(line, "\r", NULL);
	send_paced(monitor, whole, strlen(whole));
}

static bool has_heard(struct monitor *monitor, const char *text)
{
	GString *heard = monitor->heard;
	char *found = memmem(heard->str, heard->len, text, strlen(text));

	if (found)
		g_string_erase(heard, 0, found + strlen(text) - heard->str);
	return found;
}

/* Waits for that text, or with NULL for a dump's end. Each line of a dump renews the limit. */
static bool expect(struct monitor *monitor, const char *text)
{
	int64_t deadline = new_deadline(monitor);

	while (text ? !has_heard(monitor, text)
		    : monitor->watch.dumps_ended <= monitor->dumps_expected) {
		uint64_t lines = monitor->watch.lines;

		if (monitor->is_closed || now_ms() > deadline) {
			warn(text ? "%s before '%s' came" : "%s before a dump ended",
			     monitor->is_closed ? "the port closed" : "the time ran out", text);
			return false;
		}
		wait_briefly(monitor, -1, 0);
		if (!text && monitor->watch.lines != lines)
			deadline = new_deadline(monitor);
	}
	monitor->dumps_expected += !text;
	return true;
}

static bool await_quiet(struct monitor *monitor)
{
	int64_t deadline = new_deadline(monitor);

	monitor->last_heard = now_ms();
	while (!monitor->is_closed && now_ms() < monitor->last_heard + QUIET_MS &&
	       now_ms() < deadline) {
		wait_briefly(monitor, -1, 0);
		if (monitor->watch.in_dump)
			return expect(monitor, NULL);
	}
	return true;
}

static bool run_commands(struct monitor *monitor, const char *commands, const char *until)
{
	send_line(monitor, commands);
	if (until)
		return expect(monitor, until);
	if (g_str_has_prefix(commands, "dump") || strstr(commands, ";dump") ||
	    strstr(commands, "; dump"))
		return expect(monitor, NULL);
	return await_quiet(monitor);
}

/* Without `acts` it only checks the script, so that nothing is sent if any line is wrong. */
static bool run_script(struct monitor *monitor, const char *path, const char *script, bool acts)
{
	char *copy = g_strdup(script);
	bool is_fine = true;
	char *rest = copy + (strncmp(copy, BOM, strlen(BOM)) ? 0 : strlen(BOM));

	for (unsigned number = 1; rest && is_fine; number++) {
		char *text = strsep(&rest, "\n");
		const char *step;

		text[strcspn(text, "\r")] = '\0';
		text += strspn(text, " \t");
		step = strsep(&text, " \t");
		if (!strcmp(step, "send") && acts)
			send_line(monitor, text ?: "");
		else if ((!strcmp(step, "expect") && text && *text) ||
			 (!strcmp(step, "expect-dump") && (!text || !text[strspn(text, " \t")])))
			is_fine = !acts || expect(monitor, strcmp(step, "expect") ? NULL : text);
		else if (*step && *step != '#' && strcmp(step, "send") != 0)
			die("%s:%u: a step is `send TEXT`, `expect TEXT` or `expect-dump`", path,
			    number);
	}
	g_free(copy);
	return is_fine;
}

static bool relay_keyboard(struct monitor *monitor)
{
	bool is_terminal = isatty(STDIN_FILENO);
	char keys[256];

	if (is_terminal)
		warn("connected to %s; Ctrl-] leaves", monitor->path);
	keyboard_make_raw();
	while (!monitor->is_closed) {
		ssize_t length;

		if (!wait_briefly(monitor, STDIN_FILENO, POLLIN))
			continue;
		length = read(STDIN_FILENO, keys, sizeof(keys));
		if (length <= 0)
			return await_quiet(monitor);
		if (is_terminal && memchr(keys, LEAVE, (size_t)length))
			return true;
		if (is_terminal && length <= LONGEST_KEY)
			send_bytes(monitor, keys, (size_t)length);
		else
			send_paced(monitor, keys, (size_t)length);
	}
	warn("%s has closed", monitor->path);
	return true;
}

/* `baud` is as it was typed, or NULL. */
static int open_port(const char *name, const char *baud)
{
	int port;

	if (!is_network_address(name))
		return serial_open(name,
				   baud ? (unsigned)parse_number("--baud", baud, 1, UINT32_MAX)
					: DEFAULT_BAUD);
	if (baud)
		die("--baud is for a serial port, and %s is a network address", name);
	port = socket_open(name);
	if (port < 0)
		die("cannot reach a console at %s: %s", name, strerror(errno));
	return port;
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
	const char *values[128] = { 0 }; /* by the option's letter */
	struct monitor *monitor = &(struct monitor){ .heard = g_string_new("") };
	const char *script = NULL;
	bool is_fine;

	for (int option; (option = next_option(argc, argv, "c:", options)) != -1;)
		values[option] = optarg;
	if (argc - optind == 2) {
		monitor->image = g_new0(struct image, 1);
		image_open(monitor->image, argv[optind++]);
	}
	monitor->path = operands(argc, argv, 1)[0];
	monitor->timeout_s =
		values['t'] ? (unsigned)parse_number("--timeout", values['t'], 1, UINT32_MAX)
			    : DEFAULT_TIMEOUT_S;
	if (values['s']) {
		script = (char *)read_file(values['s']).data;
		run_script(monitor, values['s'], script, false);
	}

	if (values['l'] && monitor->image)
		refuse_to_overwrite(values['l'], monitor->image->path);

	watch_begin(&monitor->watch);
	monitor->port = open_port(monitor->path, values['b']);
	if (values['l'] && !(monitor->log = fopen(values['l'], "ae")))
		die("cannot write %s: %s", values['l'], strerror(errno));

	is_fine = !script || run_script(monitor, values['s'], script, true);
	if (is_fine && values['c'])
		is_fine = run_commands(monitor, values['c'], values['u']);
	else if (is_fine && values['u'])
		is_fine = expect(monitor, values['u']);
	else if (!script)
		is_fine = relay_keyboard(monitor);
	watch_flush(&monitor->watch);
	show_output(monitor);
	if (monitor->watch.dumps_ended && !monitor->log)
		warn("the dump was not kept; --log FILE does that");
	if (!is_fine)
		return STATUS_CHECK_FAILED;
	return monitor->watch.missing ? STATUS_DAMAGED : STATUS_OK;
}
