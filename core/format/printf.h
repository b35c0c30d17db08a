/* printf.h: formatted text without libc. */
#ifndef CW_FORMAT_PRINTF_H
#define CW_FORMAT_PRINTF_H

#include <stdarg.h>

#include <callwake/base.h>

/* As in <inttypes.h>, which a freestanding compiler lacks. Addresses print with %zx. */
#ifdef __LP64__
#define CW_PRId64 "ld"
#define CW_PRIu64 "lu"
#define CW_PRIx64 "lx"
#else
#define CW_PRId64 "lld"
#define CW_PRIu64 "llu"
#define CW_PRIx64 "llx"
#endif

static inline bool cw_is_control(char c)
{
	return (unsigned char)c < ' ' || c == '\x7f';
}

/*
 * Knows %c, %s, %d, %u and %x, with '-', '0', width, precision, '*' and the sizes l, ll and z.
 * Control characters in a %s come out as '?'. Truncates to fit; returns the length written.
 */
size_t cw_vformat(char *buffer, size_t size, const char *format, va_list arguments);
size_t cw_format(char *buffer, size_t size, const char *format, ...) CW_PRINTF(3);

#endif
