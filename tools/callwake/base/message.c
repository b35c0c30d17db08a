/* message.c: diagnostics and the progress line, which share standard error. */
#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/message.h"

#define QUIET_MS  300
#define REDRAW_MS 100

static int64_t next_redraw;
static bool progress_is_shown;

void progress_disable(void)
{
	progress_end();
	next_redraw = INT64_MAX;
}

void progress(const char *doing, uint64_t done, uint64_t total)
{
	if (!next_redraw)
		next_redraw = isatty(STDERR_FILENO) ? now_ms() + QUIET_MS : INT64_MAX;
	if (next_redraw == INT64_MAX || now_ms() < next_redraw)
		return;
	next_redraw = now_ms() + REDRAW_MS;
	progress_is_shown = true;
	fprintf(stderr, "\r%s: %.0f%%\033[K", doing,
		total ? 100.0 * (double)done / (double)total : 0);
}

void progress_end(void)
{
	if (progress_is_shown)
		fputs("\r\033[K", stderr);
	progress_is_shown = false;
}

static void say(const char *format, va_list arguments)
{
	progress_end();
	fflush(stdout);
	fputs("callwake: ", stderr);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
}

void warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

void die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	exit(STATUS_UNUSABLE);
}

static void die_of_glib(const char *domain, GLogLevelFlags level, const char *message, void *unused)
{
	(void)domain;
	(void)level;
	(void)unused;
	die("%s", message);
}

void catch_glib_errors(void)
{
	/* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags */
	g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, die_of_glib, NULL);
}
