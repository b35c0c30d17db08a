/* error.c: each thread keeps the message of its last failed call. */
#include "base/error.h"
#include "base/system.h"
#include "format/printf.h"

static struct cw_thread *failing_thread(void)
{
	return cw_system.port ? cw_this_thread() : NULL;
}

static char *error_buffer(void)
{
	static char before_start[CW_ERROR_SIZE];
	struct cw_thread *thread = failing_thread();

	return thread && !CW_MICROCONTROLLER ? thread->error : before_start;
}

int(cw_fail)(int error, const char *format, ...)
{
	va_list arguments;

	if (!CW_MESSAGES)
		return error;
	va_start(arguments, format);
	cw_vformat(error_buffer(), CW_ERROR_SIZE, format, arguments);
	va_end(arguments);
	return cw_blame(NULL, error);
}

#if CW_CONSOLE
int cw_blame(const char *place, int error)
{
	struct cw_thread *thread = failing_thread();

	if (thread)
		thread->error_place = place;
	return error;
}

int cw_reject_at(const char *place, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	cw_vformat(error_buffer(), CW_ERROR_SIZE, format, arguments);
	va_end(arguments);
	return cw_blame(place, CW_EINVAL);
}
#endif

const char *cw_last_error(void)
{
	return CW_MESSAGES ? error_buffer() : "this library was built without CW_MESSAGES";
}
