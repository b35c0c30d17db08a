/* tool.c: diagnostics, progress, cleaning up and memory. */
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/tool.h"

#define QUIET_MS  300
#define REDRAW_MS 100

static int64_t next_redraw;
static bool progress_is_shown;

int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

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

static void (*cleaners[4])(void);

static void clean_up(void)
{
	for (size_t i = 0; i < COUNT(cleaners) && cleaners[i]; i++)
		cleaners[i]();
}

static void clean_up_and_stop(int number)
{
	clean_up();
	signal(number, SIG_DFL);
	raise(number);
}

void on_stop(void (*cleaner)(void))
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };
	size_t place = 0;

	while (cleaners[place] && cleaners[place] != cleaner)
		place++;
	if (!cleaners[0])
		atexit(clean_up);
	cleaners[place] = cleaner;
	for (size_t i = 0; i < COUNT(signals); i++) {
		/* As under nohup. */
		if (signal(signals[i], clean_up_and_stop) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
}

void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count ?: 1, size);

	if (!memory)
		die("out of memory");
	return memory;
}

/* The capacity is implied: it is the count, rounded up to a power of two. */
void *make_room(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1))) {
		array = reallocarray(array, count ? 2 * count : 1, size);
		if (!array)
			die("out of memory");
	}
	memset((char *)array + count * size, 0, size);
	return array;
}

char *copy_text(const char *text, size_t length)
{
	return memcpy(allocate(length + 1, 1), text, length);
}

char *format_text(const char *format, ...)
{
	va_list arguments;
	size_t size;
	char *text;

	va_start(arguments, format);
	size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
	va_end(arguments);
	text = allocate(size, 1);
	va_start(arguments, format);
	vsnprintf(text, size, format, arguments);
	va_end(arguments);
	return text;
}
