/* printf.h: formatted text without libc. */
#ifndef CW_FORMAT_PRINTF_H
#define CW_FORMAT_PRINTF_H

#include <stdarg.h>

#include <callwake/base.h>

/*
 * Knows %c, %s, %ld, %u and %x, with '-', '0', width, precision, '*' and the sizes l and z.
 * Control characters in a %s come out as '?'. Truncates to fit; returns the length written.
 */
size_t cw_vformat(char *buffer, size_t size, const char *format, va_list arguments);
size_t cw_format(char *buffer, size_t size, const char *format, ...) CW_PRINTF(3);

#endif
