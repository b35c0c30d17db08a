/* error.c: each thread keeps the message of its last failed call. */
#include "base/error.h"
#include "base/system.h"
#include "format/printf.h"

static char *error_buffer(void)
{
	static char before_start[CW_ERROR_SIZE];

	if (!cw_system.port || !cw_this_thread())
		return before_start;
	return cw_this_thread()->error;
}

int(cw_fail)(int error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	cw_vformat(error_buffer(), CW_ERROR_SIZE, format, arguments);
	va_end(arguments);
	cw_blame(NULL, error);
	return error;
}

int cw_blame(const char *place, int error)
{
	if (cw_system.port && cw_this_thread())
		cw_this_thread()->error_place = place;
	return error;
}

const char *cw_last_error(void)
{
	return error_buffer();
}
