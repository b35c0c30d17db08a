/* print.h: formatted text without libc. */
#ifndef CW_BASE_PRINT_H
#define CW_BASE_PRINT_H

#include <stdarg.h>

#include <callwake/base.h>

/*
 * Knows %c, %s, %ld, %u and %x, with '-', '0', width, precision, '*' and the sizes l and z.
 * Control characters in a %s come out as '?'. Truncates to fit; returns the length written.
 */
size_t cw_vformat(char *buffer, size_t size, const char *format, va_list arguments);
size_t cw_format(char *buffer, size_t size, const char *format, ...) CW_PRINTF(3);

/* Through port.write, or port.write_polled. Both drop the text once a crash has the console. */
void cw_write(const char *text, size_t length);
void cw_write_polled(const char *text, size_t length);

/* For a crash dump: takes the console for good, and returns the only writer that still works. */
typedef void cw_writer(const char *text, size_t length);

cw_writer *cw_console_take(void);
bool cw_console_is_taken(void);

/* Prints one line, adding the newline. */
void cw_print_line(const char *format, ...) CW_PRINTF(1);

/* Tells where in a command's line the last error lies. Returns `error`. */
int cw_blame(const char *place, int error);

#endif
