/* print.c: lines for the console. */
#include "base/turnstile.h"
#include "base/print.h"
#include "base/system.h"
#include "base/wait.h"
#include "format/printf.h"

#define LINE_SIZE    320
#define LINE_WAIT_MS 100 /* a line of a dump takes 85 ms at 115200 baud */

static struct cw_turnstile console;

static cw_writer *polled_writer(void)
{
	return cw_system.port->write_polled ?: cw_system.port->write;
}

static void write_through(cw_writer *write, const char *text, size_t length)
{
	if (!CW_SMP) {
		write(text, length);
	} else if (cw_turnstile_enter(&console)) {
		write(text, length);
		cw_turnstile_leave(&console);
	}
}

void cw_write(const char *text, size_t length)
{
	write_through(cw_system.port->write, text, length);
}

void cw_write_polled(const char *text, size_t length)
{
	write_through(polled_writer(), text, length);
}

/* Lets another CPU finish its line. That CPU may have been stopped, so this cannot insist. */
cw_writer *cw_console_take(void)
{
	struct cw_wait wait;

	if (!CW_SMP)
		return polled_writer();
	wait = cw_wait_begin_ms(LINE_WAIT_MS);
	/* [console-taken] */
	cw_turnstile_close(&console);
	/* [line-awaited] */
	while (!cw_turnstile_is_empty(&console) && cw_wait_more(&wait))
		continue;
	return polled_writer();
}

bool cw_console_is_taken(void)
{
	return cw_turnstile_is_closed(&console);
}

void cw_print_line(const char *format, ...)
{
	char line[LINE_SIZE];
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	length = cw_vformat(line, sizeof(line), format, arguments);
	va_end(arguments);
	line[length++] = '\n';
	if (cw_system.port)
		cw_write(line, length);
}
