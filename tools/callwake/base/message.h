/* message.h: exit statuses, diagnostics and the progress line. */
#ifndef BASE_MESSAGE
#define BASE_MESSAGE

#include <stdint.h>

#include <callwake/base.h>

enum status {
	STATUS_OK,
	STATUS_CHECK_FAILED,
	STATUS_UNUSABLE,
	STATUS_DAMAGED,
};

/* Both print "callwake: ..." to standard error. die() exits with STATUS_UNUSABLE. */
void warn(const char *format, ...) CW_PRINTF(1);
_Noreturn void die(const char *format, ...) CW_PRINTF(1);

/* Makes GLib die() when memory runs out, where it would abort. */
void catch_glib_errors(void);

/* Draws a line on standard error, if that is a terminal and the work is taking a while. */
void progress(const char *doing, uint64_t done, uint64_t total);
void progress_end(void);
void progress_disable(void);

#endif
