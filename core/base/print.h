/* print.h: lines for the console. */
#ifndef CW_BASE_PRINT_H
#define CW_BASE_PRINT_H

#include <callwake/base.h>

/*
 * Through port.write, or port.write_polled. Both drop the text once a crash on another CPU has
 * taken the console.
 */
void cw_write(const char *text, size_t length);
void cw_write_polled(const char *text, size_t length);

/* For a crash dump: takes the console for good, and returns the only writer that still works. */
typedef void cw_writer(const char *text, size_t length);

cw_writer *cw_console_take(void);
bool cw_console_is_taken(void);

/* Prints one line, adding the newline. */
void cw_print_line(const char *format, ...) CW_PRINTF(1);

#endif
